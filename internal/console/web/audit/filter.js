// The filters of the audit log. Their names are the API's.

/** @import {Filter} from "../lib/types.js" */
import { h } from "../lib/dom.js";
import { t } from "../lib/i18n.js";
import { remember } from "../lib/route.js";
import { field, input, ruleSetFilter, sameLabels, select } from "../lib/ui.js";
import { actions, categoryOptions, optionsOf, recordStages, verdicts } from "../lib/words.js";

/**
 * @param {string[]} ruleSets
 * @param {Filter} chosen
 * @param {() => void} changed
 * @returns {{element: HTMLElement, read: () => Filter}}
 */
export function filterForm(ruleSets, chosen, changed) {
  /** @type {Record<string, () => string>} */
  const readers = {};
  /** @type {(control: HTMLInputElement | HTMLSelectElement) => HTMLElement} */
  const plain = (control) => {
    readers[control.name] = () => control.value.trim();
    return control;
  };
  /** An address may hold a value that is not on offer. @type {(name: string, options: [string, string][]) => HTMLElement} */
  const oneOf = (name, options) => {
    const value = chosen[name] ?? "";
    const others = options.some(([known]) => known === value) ? [] : sameLabels([value]);
    return plain(select(name, [["", t("All")], ...options, ...others], value));
  };
  /** @type {(name: string) => HTMLElement} */
  const text = (name) => plain(input(name, chosen[name], { type: "search", placeholder: t("All") }));
  /** @type {(label: string, edge: Edge) => HTMLElement} */
  const time = (label, edge) => {
    const { element, read } = timeField(label, edge, chosen[`${edge}_time`] ?? "");
    readers[`${edge}_time`] = read;
    return element;
  };
  const usual = [
    field(t("Rule set"), plain(ruleSetFilter(ruleSets, chosen.rule_set ?? ""))),
    field(t("Verdict"), oneOf("verdict", optionsOf(verdicts, "VERDICT_"))),
    field(t("Action"), oneOf("action", optionsOf(actions, "ACTION_"))),
    field(t("Category"), oneOf("category", categoryOptions())),
  ];
  const rare = [
    field(t("Stage"), oneOf("stage", optionsOf(recordStages, "STAGE_"))),
    field(t("Rule"), text("rule_id")),
    field(t("User id"), text("user_id")),
    field(t("Conversation"), text("conversation_id")),
    time(t("From"), "start"),
    time(t("Until"), "end"),
  ];
  const open = ["stage", "rule_id", "user_id", "conversation_id", "start_time", "end_time"].some((name) => chosen[name]);
  const element = h(
    "search",
    "card stack tight",
    h("div", "filters", usual),
    h("details", { open }, h("summary", {}, t("More filters")), h("div", "filters", rare)),
  );
  const read = () => Object.fromEntries(Object.entries(readers).map(([name, reader]) => [name, reader()]));
  element.addEventListener("change", () => {
    remember(read());
    changed();
  });
  return { element, read };
}

/** @typedef {"start" | "end"} Edge */

/**
 * A date with no time takes in the whole of that day, and a time with no date is today's.
 * @param {string} label
 * @param {Edge} edge
 * @param {string} chosen
 * @returns {{element: HTMLElement, read: () => string}}
 */
function timeField(label, edge, chosen) {
  const [day, clock] = dayAndClock(chosen, edge);
  const date = input(`${edge}_date`, day, { type: "date", max: "9998-12-31", "aria-label": t("{label}: date", { label }) });
  const time = input(`${edge}_clock`, clock, { type: "time", "aria-label": t("{label}: time, if any", { label }) });
  const read = () => {
    const at = new Date(`${date.value || localTime(new Date()).slice(0, 10)}T${time.value || "00:00"}`);
    if (edge === "end" && !time.value) at.setDate(at.getDate() + 1);
    return (date.value || time.value) && !Number.isNaN(at.getTime()) ? at.toISOString() : "";
  };
  return { element: h("fieldset", "field moment", h("legend", {}, label), date, time), read };
}

/** @param {string} chosen A time, or a date alone. @param {Edge} edge @returns {string[]} */
function dayAndClock(chosen, edge) {
  if (/^\d{4}-\d\d-\d\d$/.test(chosen)) return [chosen, ""];
  const at = new Date(chosen);
  if (Number.isNaN(at.getTime())) return ["", ""];
  if (!localTime(at).endsWith("T00:00")) return localTime(at).split("T");
  if (edge === "end") at.setDate(at.getDate() - 1);
  return [localTime(at).slice(0, 10), ""];
}

/** @param {Date} at @returns {string} */
function localTime(at) {
  return new Date(at.getTime() - at.getTimezoneOffset() * 60_000).toISOString().slice(0, 16);
}
