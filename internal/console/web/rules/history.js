// A rule set's changes, and the way back to any of them.

/** @import {Draft} from "./draft.js" */
import { call, get, getRuleSet, listRuleSets, reasonOf, ruleSetPath, UNPUBLISHED } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { dateAndTime, dotted, listOf, t } from "../lib/i18n.js";
import { link, queryOf, redraw } from "../lib/route.js";
import { button, confirmThen, dialog, empty, listCard, toast } from "../lib/ui.js";
import { modes, nameOf } from "../lib/words.js";
import { diffView } from "./diff.js";

/** @type {Names} */
const changes = { publish: "Published", rollback: "Rolled back", delete: "Deleted" };

/** @param {string} text @param {string} unsaved Why the store could not save the change to disk, if so. @returns {void} */
export function announce(text, unsaved) {
  if (unsaved) toast(t("{change}. The store could not save it to disk, so a crash could undo it.", { change: text }), "warn");
  else toast(text);
}

/** @param {{sequence?: string, restored_sequence?: string}} version @returns {string} */
export function inForceText({ sequence = "", restored_sequence: restored }) {
  if (Number(restored) > 0)
    return t("Version {n} is in force, restoring version {restored}", { n: sequence, restored: restored ?? "" });
  return t("Version {n} is in force", { n: sequence });
}

/** @param {Draft} draft @returns {Promise<Child>} */
export async function historyView(draft) {
  const list = h("ul", "rules history");
  let token = "";
  const load = async () => {
    /** @type {{revisions: Revision[], next_page_token: string}} */
    const page = await get(`${ruleSetPath(draft.name)}/revisions`, { page_size: "30", page_token: token });
    list.append(...page.revisions.map((revision) => revisionRow(draft, revision)));
    token = page.next_page_token;
    older.hidden = !token;
  };
  const older = button(t("Older"), load, { hidden: true });
  await load().catch((error) => {
    if (reasonOf(error) !== "RULE_SET_NOT_FOUND") throw error;
  });
  const deleted = (await listRuleSets(true)).filter(({ name }) => name !== draft.name);
  const removable = !draft.latest.builtin && draft.latest.etag !== UNPUBLISHED;
  return [
    h(
      "section",
      "card flush",
      list.firstChild ? list : empty(t("No history yet"), t("Every publish is kept here, and one click brings it back.")),
    ),
    h("div", "row", older, h("span", "grow"), removable && deleteButton(draft)),
    listCard("deleted", t("Deleted rule sets"), deleted.map(deletedRow)),
  ];
}

/** @param {RuleSetSummary} set @returns {HTMLElement} */
function deletedRow({ name, author, update_time }) {
  const facts = [t("Deleted"), author, dateAndTime(update_time)];
  const history = h("a", { href: link("rules", { set: name, tab: "history" }) }, name);
  return h("li", {}, h("div", "grow", h("strong", {}, history), h("p", "muted small", dotted(facts))));
}

/** @param {Revision} revision @returns {string[]} */
function changeLines({ diff, restored_sequence }) {
  const restored = Number(restored_sequence) > 0 ? [t("Restores version {n}", { n: restored_sequence })] : [];
  if (!diff) return restored;
  const lines = [
    ...diff.rules.map(ruleChange),
    diff.rules_omitted > 0 && t("and {n} more", { n: diff.rules_omitted }),
    diff.mode && t("Mode: {mode}", { mode: nameOf(modes, diff.mode) }),
    diff.settings_changed && t("The rule set's settings changed"),
    diff.reordered && t("The rules are in another order"),
  ].flatMap((line) => line || []);
  return [...restored, ...(lines.length > 0 ? lines : [t("Only comments or layout changed")])];
}

/** @param {RuleDiff} diff @returns {string} */
function ruleChange(diff) {
  const rule = diff.rule_id;
  if (diff.kind !== "changed") return diff.kind === "added" ? t("Added {rule}", { rule }) : t("Removed {rule}", { rule });
  /** @type {(sign: string, count: number, samples: string[]) => string | false} */
  const entries = (sign, count, samples) =>
    count > 0 && `${sign}${count} ${listOf(samples)}${count > samples.length && samples.length > 0 ? "…" : ""}`;
  const parts = [
    entries("+", diff.added_count, diff.added_samples),
    entries("−", diff.removed_count, diff.removed_samples),
    diff.settings_changed && t("settings changed"),
  ];
  return `${rule}: ${dotted(parts)}`;
}

/** @param {Draft} draft @param {Revision} revision @returns {HTMLElement} */
function revisionRow({ name, latest }, revision) {
  const title = t("Version {n}", { n: revision.sequence });
  const rollBack = async () => {
    const request = { revision: revision.revision, etag: latest.etag };
    /** @type {{rule_set: RuleSet, unsaved: string}} */
    const { rule_set, unsaved } = await call("POST", `${ruleSetPath(name)}/rollback`, request).finally(redraw);
    announce(inForceText(rule_set), unsaved);
  };
  const compare = async () => {
    const diff = await diffView(latest, await getRuleSet(name, revision.revision));
    const { show, close } = dialog(title, "wide");
    show(
      [h("h3", {}, t("What rolling back would change")), diff],
      [button(t("Close"), close), h("button", "primary", t("Roll back"))],
      rollBack,
    );
  };
  const facts = [nameOf(changes, revision.kind), revision.author, dateAndTime(revision.create_time)];
  const inForce = revision.etag === latest.etag && revision.revision !== "";
  return h(
    "li",
    {},
    h(
      "div",
      "grow",
      h(
        "div",
        "row",
        h("strong", {}, title),
        h("code", "muted", revision.revision),
        inForce && h("span", "badge allow", t("In force")),
      ),
      changeLines(revision).map((line) => h("p", "small change", line)),
      h("p", "muted small", dotted(facts)),
    ),
    revision.revision &&
      revision.revision !== latest.revision &&
      h("div", "row", button(t("Compare"), compare, { class: "quiet" }), button(t("Roll back"), rollBack)),
  );
}

/** @param {Draft} draft @returns {HTMLElement} */
function deleteButton({ name, latest }) {
  const [label, warning] =
    name === "default"
      ? [t("Go back to the built-in rules"), t("The rules that ship with the server come into force. The history is kept.")]
      : [
          t("Delete rule set"),
          t("Checks that ask for {name} will fail. The history is kept, so you can bring it back.", { name }),
        ];
  const remove = async () => {
    /** @type {{unsaved: string}} */
    const { unsaved } = await call("DELETE", `${ruleSetPath(name)}?${queryOf({ etag: latest.etag })}`).catch((error) => {
      if (reasonOf(error) === "STALE_ETAG") redraw();
      throw error;
    });
    redraw();
    announce(t("{name} is deleted", { name }), unsaved);
  };
  return button(label, () => confirmThen(label, warning, label, remove), { class: "quiet danger" });
}
