// A draft as a list of rules and a panel of builtins.

/** @import {Child} from "../lib/dom.js" */
/** @import {Edit, Outline, Rule} from "../lib/types.js" */
/** @import {Names} from "../lib/words.js" */
/** @import {Draft} from "./draft.js" */
import { h } from "../lib/dom.js";
import { t, worded } from "../lib/i18n.js";
import { link } from "../lib/route.js";
import { button, choices, chosenIn, empty } from "../lib/ui.js";
import { actions, nameOf, optionsOf, stages } from "../lib/words.js";
import { kindOf, kinds } from "./catalog.js";
import { outlineOf, textsOf, valueAt } from "./draft.js";
import { editRule, newRule } from "./form.js";
import { problemList } from "./problems.js";

/** @typedef {{draft: Draft, outline: Outline, apply: (edits: Edit[]) => Promise<void>, draw: () => Promise<void>}} Editor */

const SHOWN_ENTRIES = 8;
const formKinds = ["keywords", "list", "regex", "judge"];

/** @type {Names} */
const modes = { enforce: "Enforce", shadow: "Shadow", off: "Off" };
/** @type {Names} */
const modeMeanings = {
  enforce: "Rules act on messages.",
  shadow: "Hits are recorded, and no message is changed.",
  off: "Nothing is checked.",
};

/** @param {Editor} editor @returns {Child} */
export function listView(editor) {
  const { draft, outline } = editor;
  const problems = problemList(draft.name, [...outline.problems, ...draft.failures]);
  if (!outline.readable)
    return [
      problems,
      h("div", "card", empty(t("The forms cannot read this draft"), t("Mend the problem on the YAML tab, and they come back."))),
    ];

  const own = outline.rules.filter((rule) => !rule.builtin);
  const adders = formKinds.map((kind) =>
    button(nameOf(kinds, kind), () => newRule(editor, kind), { class: "add", "data-key": `add-${kind}` }),
  );
  const mode = choices("radio", "mode", t("Mode"), optionsOf(modes), [outline.mode]);
  mode.addEventListener("change", () => editor.apply([{ op: "set", path: ["mode"], value: chosenIn(mode)[0] }]));
  const yours = h(
    "section",
    "card flush",
    h(
      "div",
      "card-head",
      h("h2", "grow", t("Your rules")),
      h("div", { class: "row", role: "group", "aria-label": t("Add a rule") }, adders),
    ),
    own.length > 0
      ? h(
          "ul",
          "rules",
          own.map((rule) => ruleRow(editor, rule)),
        )
      : empty(
          t("No rules of your own yet"),
          t("Add words to block, upload a list, or say in plain language what is not allowed."),
        ),
  );
  const builtIn = h(
    "section",
    "card flush",
    h("div", "card-head", h("h2", {}, t("Built-in checks"))),
    h(
      "ul",
      "rules",
      outline.builtins.map((b) => builtinRow(editor, b)),
    ),
  );
  const modeCard = h(
    "section",
    `card mode ${outline.mode === "enforce" ? "" : "warn"}`,
    mode,
    h("p", "muted", nameOf(modeMeanings, outline.mode)),
  );
  return [problems, h("div", "columns wide-left", h("div", "stack", modeCard, yours), builtIn)];
}

/** @param {Rule} rule @returns {HTMLElement} */
function actionBadge(rule) {
  const action = nameOf(actions, rule.action);
  return h("span", `badge ${rule.shadow ? "shadow" : rule.action}`, rule.shadow ? t("Shadow: {action}", { action }) : action);
}

/** @param {Rule} rule @returns {string} */
function scopeOf(rule) {
  return rule.scope.map((stage) => nameOf(stages, stage)).join(" · ");
}

/** @param {Editor} editor @param {Rule} rule @returns {HTMLElement} */
function ruleRow(editor, rule) {
  const { written, keywords } = rule;
  const kind = kindOf(rule);
  const places = [
    ["regex"],
    ["require"],
    ["judge", "prompt"],
    ["judge", "dimension"],
    ["similar", "to"],
    ["tool", "name"],
    ["tool", "allow"],
  ];
  const entries = keywords.count > 0 ? keywords.sample : places.flatMap((path) => textsOf(valueAt(written, path)));
  const more = Math.max(keywords.count, entries.length) - SHOWN_ENTRIES;
  const exceptions = [...textsOf(written.except), ...textsOf(written.except_regex)];
  const edit = formKinds.includes(kind)
    ? button(t("Edit"), () => editRule(editor, rule), {
        class: "quiet",
        "aria-label": t("Edit {name}", { name: rule.id }),
        "data-key": `edit-${rule.id}`,
      })
    : h(
        "a",
        { class: "button quiet", href: link("rules", { set: editor.draft.name, tab: "yaml", line: String(rule.line) }) },
        t("Edit in YAML"),
      );
  return h(
    "li",
    {},
    h(
      "div",
      "stack tight grow",
      h("div", "row", h("strong", {}, rule.id), actionBadge(rule)),
      h(
        "div",
        "row entries",
        entries.slice(0, SHOWN_ENTRIES).map((entry) => h("span", `entry ${kind}`, entry)),
        more > 0 && h("small", "muted", t("and {n} more", { n: more })),
      ),
      h("small", "muted", [nameOf(kinds, kind), ...textsOf(written.keywords_file), scopeOf(rule)].join(" · ")),
      exceptions.length > 0 && h("small", "muted clip", t("Except: {words}", { words: exceptions.join(" · ") })),
    ),
    edit,
  );
}

/** @param {Editor} editor @param {import("../lib/types.js").Builtin} builtin @returns {HTMLElement} */
function builtinRow(editor, { name, title, about, options }) {
  const { draft, outline } = editor;
  const rules = outline.rules.filter((rule) => rule.builtin === name);
  const flip = async () => {
    if (rules.length > 0)
      return editor.apply(rules.toReversed().map((rule) => ({ op: "remove", path: ["rules", outline.rules.indexOf(rule)] })));
    // Switching off and on again brings back the published settings.
    const published = (await outlineOf(draft.base)).rules.filter((rule) => rule.builtin === name).map((rule) => rule.written);
    return editor.apply(
      (published.length > 0 ? published : [{ builtin: name }]).map((value) => ({ op: "append", path: ["rules"], value })),
    );
  };
  const settings = rules.map((rule) => {
    const chosen = (options ?? []).flatMap(({ key, kind, choices }) =>
      (choices ?? []).filter(({ value }) => kind === "some_of" && textsOf(rule.written[key]).includes(value)),
    );
    const types = chosen.map((choice) => worded(choice.title));
    const label = [actionBadge(rule), h("small", "muted", types.join(" · ") || scopeOf(rule))];
    return button(label, () => editRule(editor, rule), {
      class: "plain setting",
      title: t("Edit {name}", { name: rule.id }),
      "data-key": `edit-${rule.id}`,
    });
  });
  return h(
    "li",
    {},
    h("div", "stack tight grow", h("div", {}, h("strong", {}, worded(title)), h("p", "muted small", worded(about))), settings),
    button(null, flip, {
      class: "switch",
      role: "switch",
      "aria-checked": String(rules.length > 0),
      "aria-label": worded(title),
      "data-key": `switch-${name}`,
    }),
  );
}
