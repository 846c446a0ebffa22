// A draft as a list of rules and a panel of builtins.

/** @import {Editor} from "./page.js" */
import { builtins } from "../lib/builtins.js";
import { h } from "../lib/dom.js";
import { actionBadge } from "../lib/findings.js";
import { dotted, t, worded } from "../lib/i18n.js";
import { link } from "../lib/route.js";
import { andMore, button, empty, emptyCard, listCard } from "../lib/ui.js";
import { nameOf, stages } from "../lib/words.js";
import { kindOf, kinds, textsOf } from "./catalog.js";
import { exceptionText } from "./excuse.js";
import { editRule, newRule } from "./form.js";
import { switchEdits } from "./override.js";
import { problemList } from "./problems.js";
import { settingsCard } from "./settings.js";

const SHOWN_ENTRIES = 8;
const formKinds = ["keywords", "list", "regex", "judge"];

/** @param {Editor} editor @returns {Child} */
export function listView(editor) {
  const { draft, outline } = editor;
  const problems = problemList(draft.name, [...outline.problems, ...draft.failures]);
  if (!outline.readable)
    return [
      problems,
      emptyCard(t("The forms cannot read this draft"), t("Mend the problem on the YAML tab, and they come back.")),
    ];

  const { own = [], inherited = [] } = Object.groupBy(
    outline.rules.filter((rule) => !rule.builtin),
    (rule) => (rule.from ? "inherited" : "own"),
  );
  /** @type {(rule: Rule) => HTMLElement} */
  const row = (rule) => ruleRow(editor, rule);
  const adders = formKinds.map((kind) =>
    button(nameOf(kinds, kind), () => newRule(editor, kind), { class: "add", "data-key": `add-${kind}` }),
  );
  const yours = h(
    "section",
    "card flush",
    h(
      "div",
      "row card-head",
      h("h2", "grow", t("Your rules")),
      h("div", { class: "row", role: "group", "aria-label": t("Add a rule") }, adders),
    ),
    own.length > 0
      ? h("ul", "rules", own.map(row))
      : empty(
          t("No rules of your own yet"),
          t("Add words to block, upload a list, or say in plain language what is not allowed."),
        ),
  );
  const switches = builtins.map((builtin) => builtinRow(editor, builtin));
  const builtIn = listCard("", t("Built-in checks"), switches);
  const shared = listCard("inherited", t("Inherited rules"), inherited.map(row));
  return [problems, h("div", "columns wide-left", h("div", "stack", settingsCard(editor), yours, shared), builtIn)];
}

/** @param {string} label @param {string} key @param {boolean} on @param {() => unknown} flip @returns {HTMLElement} */
function switchButton(label, key, on, flip) {
  return button(null, flip, {
    class: "switch",
    role: "switch",
    "aria-checked": String(on),
    "aria-label": label,
    "data-key": key,
  });
}

/** @param {Outline} outline @param {Rule} rule @returns {string} */
function originOf(outline, rule) {
  if (rule.from) return t("From {name}", { name: rule.from });
  return rule.overrides ? t("In place of the rule from {name}", { name: outline.extends }) : "";
}

/** @param {Rule} rule @returns {HTMLElement} */
function ruleBadge(rule) {
  return rule.enabled ? actionBadge(rule) : h("span", "badge off", t("Off"));
}

/** @param {Rule} rule @returns {string} */
function scopeOf(rule) {
  return rule.scope.map((stage) => nameOf(stages, stage)).join(" · ");
}

/** @param {Editor} editor @param {Rule} rule @returns {HTMLElement} */
function ruleRow(editor, rule) {
  const { keywords } = rule;
  const kind = kindOf(rule);
  const places = [
    "regex",
    "require",
    "judge.prompt",
    "judge.dimension",
    "similar.to",
    "similar.to_file",
    "tool.name",
    "tool.allow",
  ];
  const entries = keywords.count > 0 ? keywords.sample : places.flatMap((key) => textsOf(rule, key));
  const more = Math.max(keywords.count, entries.length) - SHOWN_ENTRIES;
  const exceptions = [...textsOf(rule, "except"), ...textsOf(rule, "except_regex").map(exceptionText)];
  const line = link("rules", { set: rule.from || editor.draft.name, tab: "yaml", line: String(rule.line) });
  const edit = [...formKinds, "similar"].includes(kind)
    ? button(t("Edit"), () => editRule(editor, rule), {
        class: "quiet",
        "aria-label": t("Edit {name}", { name: rule.id }),
        "data-key": `edit-${rule.id}`,
      })
    : h("a", { class: "button quiet", href: line }, t("Edit in YAML"));
  const facts = [nameOf(kinds, kind), ...textsOf(rule, "keywords_file"), scopeOf(rule), originOf(editor.outline, rule)];
  return h(
    "li",
    {},
    h(
      "div",
      "stack tight grow",
      h("div", "row", h("strong", {}, rule.id), ruleBadge(rule)),
      h(
        "div",
        "row entries",
        entries.slice(0, SHOWN_ENTRIES).map((entry) => h("span", `entry ${kind}`, entry)),
        andMore(more),
      ),
      h("small", "muted", dotted(facts)),
      exceptions.length > 0 && h("small", "muted clip", t("Except: {words}", { words: exceptions.join(" · ") })),
    ),
    (rule.enabled || !rule.from) && !rule.locked && edit,
    switchButton(rule.id, `switch-rule-${rule.id}`, rule.enabled, () => editor.apply(switchEdits([rule], !rule.enabled))),
  );
}

/** @param {Editor} editor @param {Builtin} builtin @returns {HTMLElement} */
function builtinRow(editor, { name, title, about, options }) {
  const { outline } = editor;
  const rules = outline.rules.filter((rule) => rule.builtin === name);
  const on = rules.some((rule) => rule.enabled);
  const flip = () => {
    if (rules.length === 0) return editor.apply([{ op: "append", path: ["rules"], value: { builtin: name } }]);
    // A rule that was off by itself stays off when the others come back.
    const { wereOn } = editor.draft;
    if (on)
      wereOn.set(
        name,
        rules.filter((rule) => rule.enabled).map((rule) => rule.id),
      );
    const remembered = rules.filter((rule) => wereOn.get(name)?.includes(rule.id));
    return editor.apply(switchEdits(remembered.length > 0 ? remembered : rules, !on));
  };
  const settings = (on ? rules : []).map((rule) => {
    const chosen = (options ?? []).flatMap(({ key, kind, choices }) =>
      (choices ?? []).filter(({ value }) => kind === "some_of" && textsOf(rule, key).includes(value)),
    );
    const types = chosen.map((choice) => worded(choice.title));
    const facts = [types.join(" · ") || scopeOf(rule), originOf(outline, rule)];
    const label = [ruleBadge(rule), h("small", "muted", dotted(facts))];
    // Of several rules of one builtin, one may be off by itself.
    if (!rule.enabled)
      return h(
        "div",
        "row",
        label,
        button(t("Switch on"), () => editor.apply(switchEdits([rule], true)), { class: "small" }),
      );
    return button(label, () => editRule(editor, rule), {
      class: "plain setting",
      disabled: rule.locked,
      title: t("Edit {name}", { name: worded(title) }),
      "data-key": `edit-${rule.id}`,
    });
  });
  return h(
    "li",
    {},
    h("div", "stack tight grow", h("div", {}, h("strong", {}, worded(title)), h("p", "muted small", worded(about))), settings),
    switchButton(worded(title), `switch-${name}`, on, flip),
  );
}
