// What holds for a whole rule set: its mode, its base, its notice and its strikes.

/** @import {Control} from "./controls.js" */
/** @import {Editor} from "./page.js" */
import { ruleSetNames } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { language, t } from "../lib/i18n.js";
import { translate } from "../lib/messages.js";
import { button, choices, chosenIn, dialog, field, input, sameLabels, select, textArea } from "../lib/ui.js";
import { modeMeanings, modes, nameOf, optionsOf } from "../lib/words.js";
import { control } from "./controls.js";
import { edited, outlineOf } from "./draft.js";

/** Largest first, each with its seconds and its suffix in a rule set. @type {[string, number, string][]} */
const units = [
  ["day", 86_400, "d"],
  ["hour", 3600, "h"],
  ["minute", 60, "m"],
  ["second", 1, "s"],
];

/** @param {Editor} editor @returns {HTMLElement} */
export function settingsCard(editor) {
  const { outline } = editor;
  const mode = choices("radio", "mode", t("Mode"), optionsOf(modes), [outline.mode]);
  mode.addEventListener("change", () => editor.apply([{ op: "set", path: ["mode"], value: chosenIn(mode)[0] }]));
  /** @type {(key: string, name: string, value: string, setting: (editor: Editor) => Control | Promise<Control>) => HTMLElement} */
  const row = (key, name, value, setting) => {
    const open = async () => editSetting(editor, key, name, await setting(editor));
    const edit = button(t("Edit"), open, {
      class: "quiet",
      "aria-label": t("Edit {name}", { name }),
      "data-key": `setting-${key}`,
    });
    return h("li", {}, h("div", "grow", h("strong", {}, name), h("p", "muted small prose", value)), edit);
  };
  return h(
    "section",
    "card flush",
    h("div", `row mode ${outline.mode === "enforce" ? "" : "warn"}`, mode, h("p", "muted", nameOf(modeMeanings, outline.mode))),
    h(
      "ul",
      "rules settings",
      row(
        "notice",
        t("Notice for blocked messages"),
        outline.notice || t("The usual one, in the message's language"),
        noticeSetting,
      ),
      row("strikes", t("Strikes"), strikesText(outline.strikes), strikesSetting),
      row("extends", t("Extends"), outline.extends || t("No other rule set"), baseSetting),
    ),
  );
}

/** @param {Editor} editor @param {string} key @param {string} name @param {Control} setting @returns {void} */
function editSetting({ draft, outline, keep }, key, name, { element, edits }) {
  const { show, close } = dialog(name, "narrow");
  show(element, [button(t("Cancel"), close), h("button", "primary", t("Save to draft"))], async () => {
    if (edits().length === 0) return close();
    const content = await edited(outline.content, edits());
    const known = outline.problems.map(({ message }) => message?.text);
    const problems = (await outlineOf(draft.name, content)).problems.filter(
      ({ rule, message }) => !rule && !known.includes(message?.text),
    );
    if (problems.length > 0) throw new Error(problems.map(({ message }) => translate(message)).join("\n"));
    await keep(content, close, `setting-${key}`);
  });
}

/** @param {Editor} editor @returns {Control} */
function noticeSetting({ outline }) {
  const box = textArea("notice", outline.notice, { rows: 3, autofocus: true });
  const hint = t("It stands in for every message or reply that is blocked or replaced, unless the rule has a text of its own.");
  return control("notice", field(t("What the user sees"), box, hint), () => box.value.trim());
}

/** @param {Editor} editor @returns {Promise<Control>} */
async function baseSetting({ draft, outline }) {
  const names = ["default", ...(await ruleSetNames())].filter((name) => name !== draft.name);
  const box = select("extends", [["", t("No other rule set")], ...sameLabels(names)], outline.extends, { autofocus: true });
  const hint = t("Its rules come first, and its changes reach this rule set at once.");
  return control("extends", field(t("Rule set"), box, hint), () => box.value);
}

/** @param {number} seconds @returns {{count: number, unit: string, written: string}} */
function inLargestUnit(seconds) {
  const [unit, size, suffix] = units.find(([, length]) => seconds % length === 0) ?? ["second", 1, "s"];
  return { count: seconds / size, unit, written: `${seconds / size}${suffix}` };
}

/** @param {number} seconds @returns {string} */
function periodText(seconds) {
  const { count, unit } = inLargestUnit(seconds);
  return seconds ? count.toLocaleString(language(), { style: "unit", unit, unitDisplay: "long" }) : t("For good");
}

/** @param {Strikes} strikes @returns {string} */
function strikesText({ limit, within, ban }) {
  if (limit === 0) return t("Nobody is banned automatically");
  return t("Blocked messages: {limit} within {within}. Ban: {ban}.", { limit, within: periodText(within), ban: periodText(ban) });
}

/** @param {Editor} editor @returns {Control} */
function strikesSetting({ outline }) {
  const strikes = outline.strikes.limit > 0 ? outline.strikes : { limit: 3, within: 3600, ban: 86_400 };
  /** @type {(name: string, chosen: number, usual: number[]) => HTMLSelectElement} */
  const period = (name, chosen, usual) => {
    /** @type {(seconds: number) => string} */
    const written = (seconds) => (seconds ? inLargestUnit(seconds).written : "forever");
    return select(
      name,
      [...new Set([...usual, chosen])].map((seconds) => [written(seconds), periodText(seconds)]),
      written(chosen),
    );
  };
  const on = h("input", { type: "checkbox", name: "strikes", checked: outline.strikes.limit > 0 });
  const limit = input("limit", String(strikes.limit), { type: "number", min: 1, max: 1000, required: true });
  const within = period("within", strikes.within, [60, 600, 3600, 86_400, 604_800]);
  const ban = period("ban", strikes.ban, [600, 3600, 86_400, 604_800, 2_592_000, 0]);
  const details = h(
    "div",
    "stack",
    field(t("Blocked messages"), limit),
    field(t("Within"), within),
    field(t("How long the ban lasts"), ban),
  );
  on.addEventListener("change", () => {
    details.hidden = !on.checked;
  });
  details.hidden = !on.checked;
  // With no key of its own, a rule set has the strikes of the one that it extends.
  const off = outline.extends ? { limit: 0 } : "";
  const exempt = h("p", "muted small", t("Trusted users, and messages with no user id, earn no strikes."));
  const element = h("div", "stack", h("div", "checks", h("label", {}, on, t("Ban repeat offenders"))), details, exempt);
  return control("strikes", element, () =>
    on.checked ? { limit: Number(limit.value), within: within.value, ban: ban.value } : off,
  );
}
