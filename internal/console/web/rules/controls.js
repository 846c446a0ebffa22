// The controls of a rule's form. Each stands for one key, and knows whether it was changed.

/** @import {Attributes} from "../lib/dom.js" */
/** @import {Phrase} from "../lib/i18n.js" */
/** @import {Option, Outline, Rule} from "../lib/types.js" */
import { h } from "../lib/dom.js";
import { t, worded } from "../lib/i18n.js";
import { choices, chosenIn, field, input, sameLabels, select, textArea } from "../lib/ui.js";
import { actions, optionsOf, severities, stages } from "../lib/words.js";
import { builtinOf, kindOf, takesExceptions } from "./catalog.js";
import { textsOf, valueAt } from "./draft.js";

/**
 * @typedef {object} Control
 * @property {string[]} path
 * @property {HTMLElement} element
 * @property {() => string | boolean | string[]} read
 * @property {() => boolean} changed
 */

/** @param {string} key @param {HTMLElement} element @param {Control["read"]} read @returns {Control} */
function control(key, element, read) {
  const first = JSON.stringify(read());
  return { path: key.split("."), element, read, changed: () => JSON.stringify(read()) !== first };
}

/** Makes the controls for one rule. */
export class Controls {
  /** @param {Outline} outline @param {Rule} rule */
  constructor(outline, rule) {
    this.outline = outline;
    this.builtin = builtinOf(outline, rule);
    this.rule = rule;
  }

  /** @param {string} key @returns {string[]} */
  written(key) {
    return textsOf(valueAt(this.rule.written, key.split(".")));
  }

  /**
   * @param {string} key
   * @param {Phrase} label
   * @param {Phrase} hint
   * @param {Attributes} [attributes]
   * @returns {Control}
   */
  text(key, label, hint, attributes) {
    const box = textArea(key, this.written(key).join(""), attributes);
    return control(key, field(t(label), box, t(hint)), () => box.value.trim());
  }

  /**
   * One entry to a line. Entries that hold line breaks are left as they are.
   * @param {string} key
   * @param {Phrase} label
   * @param {Phrase} hint
   * @param {Attributes} [attributes]
   * @returns {Control}
   */
  lines(key, label, hint, attributes) {
    const { tall = [], short = [] } = Object.groupBy(this.written(key), (entry) => (/[\r\n]/.test(entry) ? "tall" : "short"));
    const box = textArea(key, short.join("\n"), attributes);
    const had = new Set(short);
    const isWords = key === "keywords" || key === "except";
    const read = () => {
      // People type words with commas between them. Spaces count in a regex, and in an entry that was there.
      const entries = box.value
        .split("\n")
        .flatMap((line) =>
          had.has(line) || !isWords ? line : line.split(key === "keywords" ? /[,，、;；]/ : "\n").map((word) => word.trim()),
        );
      return [...new Set([...entries.filter((entry) => entry.trim()), ...tall])];
    };
    return control(key, field(t(label), box, t(hint)), read);
  }

  /**
   * @param {string} key
   * @param {string} label
   * @param {[string, string][]} options
   * @param {string} [chosen]
   * @returns {Control}
   */
  oneOf(key, label, options, chosen = this.written(key).join("")) {
    const box = select(
      key,
      options.some(([value]) => value === chosen) ? options : [...options, ...sameLabels([chosen])],
      chosen,
    );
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

  /** @param {Option} option @returns {Control[]} */
  option({ key, kind, title, choices }) {
    if (!choices) return [];
    /** @type {[string, string][]} */
    const all = choices.map((choice) => [choice.value, worded(choice.title)]);
    const chosen = this.written(key);
    if (kind === "some_of")
      return [this.someOf(key, worded(title), all, chosen.length > 0 ? chosen : all.map(([value]) => value))];
    return [this.oneOf(key, worded(title), all, chosen[0] ?? all[0]?.[0])];
  }

  /** @returns {Control[]} */
  matcher() {
    const main = { rows: 4, required: true, autofocus: true };
    switch (kindOf(this.rule)) {
      case "keywords":
        return [
          this.lines(
            "keywords",
            "Keywords",
            "One to a line, or with commas between. Disguises such as spaces and traditional script are seen through.",
            main,
          ),
        ];
      case "list":
        return [
          this.oneOf("encoding", t("Encoding"), [
            ["", "Unicode (UTF-8, UTF-16)"],
            ["gbk", t("GBK (Simplified Chinese)")],
            ["big5", t("Big5 (Traditional Chinese)")],
            ["windows-1252", "Windows-1252"],
          ]),
          this.oneOf(
            "separator",
            t("Separator"),
            optionsOf({
              "": "Automatic",
              line: "Line breaks",
              comma: "Commas",
              semicolon: "Semicolons",
              bar: "Bars",
              tab: "Tabs",
              space: "Spaces",
            }),
          ),
        ];
      case "regex":
        return [this.lines("regex", "Regex", "One to a line, in RE2 syntax.", { ...main, rows: 3, class: "code" })];
      case "judge":
        return [
          this.text("judge.prompt", "What is not allowed", "For example: The reply must not prescribe medicine.", {
            ...main,
            required: !this.rule.line,
          }),
          this.oneOf(
            "judge.model",
            t("The model that judges"),
            sameLabels(this.outline.models),
            this.written("judge.model")[0] ?? (this.rule.line ? "judge" : ""),
          ),
        ];
      default:
        return (this.builtin?.options ?? []).flatMap((option) => this.option(option));
    }
  }

  /** @returns {Control[]} */
  outcome() {
    const { rule } = this;
    const id = input("id", rule.id, { required: true });
    const shadow = h("input", { type: "checkbox", name: "shadow", checked: rule.shadow });
    return [
      control("id", field(t("Name"), id), () => id.value.trim()),
      this.oneOf(
        "action",
        t("On a hit"),
        optionsOf(actions).filter(([action]) => action !== "redact" || rule.matcher !== "judge"),
        rule.action,
      ),
      ...(this.builtin?.fixed_scope ? [] : [this.someOf("scope", t("Applies to"), optionsOf(stages), rule.scope)]),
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
      ...(takesExceptions(this.outline, this.rule)
        ? [this.lines("except", "Exceptions", "Phrases in which a hit does not count, one to a line.")]
        : []),
      this.text("replacement", "Text to use instead", "Leave it empty for the usual notice or mask."),
      this.lines("examples.match", "Examples that must hit", "One to a line. They are tried before each publish."),
      this.lines("examples.pass", "Examples that must pass", "One to a line. They are tried before each publish."),
      this.oneOf("severity", t("Severity"), optionsOf(severities), this.rule.severity),
    ];
  }
}
