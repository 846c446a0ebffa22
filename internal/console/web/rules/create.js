// Starts the draft of a new rule set.

import { UNPUBLISHED } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { t } from "../lib/i18n.js";
import { go } from "../lib/route.js";
import { button, dialog, field, input, select } from "../lib/ui.js";
import { draftNames, edited, openDraft } from "./draft.js";

/**
 * @param {string[]} published The names that there are.
 * @param {string} suggestion
 * @param {string} [copied] The rule set to offer a copy of.
 * @returns {void}
 */
export function newRuleSet(published, suggestion, copied) {
  const { show, close } = dialog(t("New rule set"), "narrow");
  const name = input("name", suggestion, { required: true, autofocus: true });
  /** @type {[string, string][]} */
  const bases = [...new Set(["default", ...published])].map((other) => [`extends:${other}`, t("Extend {name}", { name: other })]);
  /** @type {[string, string][]} */
  const copies = [...new Set([...published, ...draftNames()])].map((other) => [
    `copy:${other}`,
    t("A copy of {name}", { name: other }),
  ]);
  const origin = select("origin", [...bases, ...copies, ["", t("No rules")]], copied ? `copy:${copied}` : "extends:default");
  const hint = copied
    ? t(
        "A rule set cannot be renamed, since bots ask for it by name. Publish a copy, move the bots to it, and then delete the old one.",
      )
    : t("Extending keeps the other's rules, and follows its changes. A copy does not follow them.");
  const fields = [field(t("Name"), name, t("Bots ask for it by this name.")), field(t("Start from"), origin, hint)];
  show(fields, [button(t("Cancel"), close), h("button", "primary", t("Create draft"))], async () => {
    const draft = await openDraft(name.value.trim());
    if (draft.changed || draft.base.etag !== UNPUBLISHED) throw new Error(t("There is a rule set of this name already."));
    const content = await edited(await startingPoint(origin.value), [{ op: "set", path: ["name"], value: draft.name }]);
    draft.rebase({ ...draft.base, origin: content }, content);
    go("rules", { set: draft.name });
  });
}

/** @param {string} origin @returns {Promise<Content>} */
async function startingPoint(origin) {
  const [how, other = ""] = origin.split(":");
  if (how === "copy") {
    const { base, content } = await openDraft(other);
    // The built-in rule set opens with a comment on itself.
    return { ...content, source: base.builtin ? content.source.replace(/^#.*\n/, "") : content.source };
  }
  if (!other) return { source: "name: new\nrules: []\n", files: {} };
  return edited({ source: "name: new\nextends: default\nrules: []\n", files: {} }, [
    { op: "set", path: ["extends"], value: other },
  ]);
}
