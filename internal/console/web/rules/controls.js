// The controls of a rule's form. Each stands for one key, and knows whether it was changed.

import { fill, h } from "../lib/dom.js";
import { t, worded } from "../lib/i18n.js";
import { button, choices, chosenIn, field, input, sameLabels, select, textArea } from "../lib/ui.js";
import { actions, optionsOf, severities, stages, titlesOf } from "../lib/words.js";
import { builtinOf, kindOf, takesExceptions, textsOf } from "./catalog.js";
import { exceptionText } from "./excuse.js";
import { typedWords, wordsPreview } from "./keywords.js";

/** @typedef {{element: HTMLElement, edits: () => Edit[]}} Control It has no edit unless it was changed. */

/** @param {string} key @param {HTMLElement} element @param {() => unknown} read @returns {Control} */
export function control(key, element, read) {
  const first = JSON.stringify(read());
  /** @type {Control["edits"]} */
  const edits = () => {
    const value = read();
    // An emptied list is set, not removed: it may hold entries that the form does not show.
    const op = value === "" || value === false ? "remove" : "set";
    return JSON.stringify(value) === first ? [] : [{ op, path: key.split("."), value }];
  };
  return { element, edits };
}

/**
 * @param {string[]} entries
 * @param {(entry: string) => string} describe
 * @returns {{element: HTMLElement, read: () => string[]}}
 */
function removableList(entries, describe) {
  const kept = new Set(entries);
  const rows = [...kept].map((entry) => {
    const text = h("span", "grow prose", describe(entry));
    // The button stays, so the focus does too, and a slip can be undone.
    const flip = () => {
      if (!kept.delete(entry)) kept.add(entry);
      text.classList.toggle("removed", !kept.has(entry));
      fill(toggle, kept.has(entry) ? t("Remove") : t("Undo"));
    };
    const toggle = button(t("Remove"), flip, { class: "small" });
    return h("li", "row", text, toggle);
  });
  const element = h("ul", { class: "stack tight removable", hidden: rows.length === 0 }, rows);
  return { element, read: () => entries.filter((entry) => kept.has(entry)) };
}

/** Makes the controls for one rule. */
export class Controls {
  /** @param {Rule} rule @param {string[]} models */
  constructor(rule, models) {
    this.models = models;
    this.rule = rule;
  }

  /**
   * @param {string} key
   * @param {Phrase} label
   * @param {Phrase} hint
   * @param {Attributes} [attributes]
   * @returns {Control}
   */
  text(key, label, hint, attributes) {
    const box = textArea(key, textsOf(this.rule, key).join(""), attributes);
    return control(key, field(t(label), box, t(hint)), () => box.value.trim());
  }

  /**
   * One entry to a line. Entries that hold line breaks can only be removed.
   * @param {string} key
   * @param {Phrase} label
   * @param {Phrase} hint
   * @param {Attributes} [attributes]
   * @param {(line: string) => string[]} [entriesOf] Reads a line that was typed. One that was there stays as it is.
   * @returns {Control & {read: () => string[]}}
   */
  lines(key, label, hint, attributes, entriesOf = (line) => [line]) {
    const { tall = [], short = [] } = Object.groupBy(textsOf(this.rule, key), (entry) =>
      /[\r\n]/.test(entry) ? "tall" : "short",
    );
    const box = textArea(key, short.join("\n"), attributes);
    const had = new Set(short);
    const others = removableList(tall, (entry) => entry);
    const read = () => {
      const entries = box.value.split("\n").flatMap((line) => (had.has(line) ? line : entriesOf(line)));
      return [...new Set([...entries.filter((entry) => entry.trim()), ...others.read()])];
    };
    return { ...control(key, h("div", "stack tight", field(t(label), box, t(hint)), others.element), read), read };
  }

  /** @param {Attributes} attributes @returns {Control} */
  keywords(attributes) {
    const hint = "One to a line, or with commas between. Disguises such as spaces and traditional script are seen through.";
    const words = this.lines("keywords", "Keywords", hint, attributes, typedWords);
    const preview = h("div");
    const show = () => {
      const sample = words.read();
      fill(preview, sample.length > 0 && wordsPreview({ count: sample.length, sample }));
    };
    words.element.addEventListener("input", show);
    words.element.append(preview);
    show();
    return words;
  }

  /** @returns {Control[]} */
  exceptions() {
    if (!takesExceptions(this.rule)) return [];
    const phrases = this.lines("except", "Exceptions", "Phrases in which a hit does not count, one to a line.", {}, (line) => [
      line.trim(),
    ]);
    if (textsOf(this.rule, "except_regex").length === 0) return [phrases];
    const { element, read } = removableList(textsOf(this.rule, "except_regex"), exceptionText);
    return [
      phrases,
      control("except_regex", h("fieldset", "field", h("legend", {}, t("Excused sentences and patterns")), element), read),
    ];
  }

  /**
   * @param {string} key
   * @param {string} label
   * @param {[string, string][]} options
   * @param {string} [chosen]
   * @returns {Control}
   */
  oneOf(key, label, options, chosen = textsOf(this.rule, key).join("")) {
    const box = select(key, options, chosen);
    return control(key, field(label, box), () => box.value);
  }

  /**
   * @param {string} key
   * @param {string} label
   * @param {[string, string][]} options
   * @param {string[]} chosen
   * @returns {Control}
   */
  someOf(key, label, options, chosen) {
    const group = choices("checkbox", key, label, options, chosen);
    // With none ticked, the key would go and its default would apply.
    group.addEventListener("change", () =>
      group.querySelector("input")?.setCustomValidity(chosenIn(group).length > 0 ? "" : t("Choose at least one.")),
    );
    return control(key, group, () => chosenIn(group));
  }

  /** @param {BuiltinOption} option @returns {Control[]} */
  option({ key, kind, title, choices }) {
    if (!choices) return [];
    const all = titlesOf(choices);
    const chosen = textsOf(this.rule, key);
    if (kind === "some_of")
      return [this.someOf(key, worded(title), all, chosen.length > 0 ? chosen : all.map(([value]) => value))];
    return [this.oneOf(key, worded(title), all, chosen[0] ?? all[0]?.[0])];
  }

  /** @returns {Control[]} */
  matcher() {
    const main = { rows: 4, required: true, autofocus: true };
    switch (kindOf(this.rule)) {
      case "keywords":
        return [this.keywords(main)];
      case "list":
        return "keywords" in this.rule.written ? [this.keywords({})] : [];
      case "regex":
        return [this.lines("regex", "Regex", "One to a line, in RE2 syntax.", { ...main, rows: 3, class: "code" })];
      case "similar":
        return [
          this.lines("similar.to", "Known texts", "One to a line. Lightly edited copies of them are hits too.", {
            rows: 4,
            autofocus: true,
          }),
        ];
      case "judge":
        return [
          this.text("judge.prompt", "What is not allowed", "For example: The reply must not prescribe medicine.", {
            ...main,
            required: !this.rule.line,
          }),
          this.oneOf(
            "judge.model",
            t("The model that judges"),
            sameLabels(this.models),
            textsOf(this.rule, "judge.model")[0] ?? "judge",
          ),
        ];
      default:
        return (builtinOf(this.rule)?.options ?? []).flatMap((option) => this.option(option));
    }
  }

  /** @returns {Control[]} */
  outcome() {
    const { rule } = this;
    const id = input("id", rule.id, { required: true, readonly: rule.from !== "" });
    const shadow = h("input", { type: "checkbox", name: "shadow", checked: rule.shadow });
    return [
      control("id", field(t("Name"), id), () => id.value.trim()),
      this.oneOf(
        "action",
        t("On a hit"),
        optionsOf(actions).filter(([action]) => rule.matcher !== "judge" || !["redact", "pseudonymize"].includes(action)),
        rule.action,
      ),
      ...(builtinOf(this.rule)?.fixed_scope ? [] : [this.someOf("scope", t("Applies to"), optionsOf(stages), rule.scope)]),
      control(
        "shadow",
        h("div", "checks field", h("label", {}, shadow, t("Shadow: only record what it would have done"))),
        () => shadow.checked,
      ),
    ];
  }

  /** @returns {Control[]} */
  extras() {
    return [
      ...this.exceptions(),
      this.text("replacement", "Text to use instead", "Leave it empty for the usual notice or mask."),
      this.lines("examples.match", "Examples that must hit", "One to a line. They are tried before each publish."),
      this.lines("examples.pass", "Examples that must pass", "One to a line. They are tried before each publish."),
      this.oneOf("severity", t("Severity"), optionsOf(severities), this.rule.severity),
    ];
  }
}
