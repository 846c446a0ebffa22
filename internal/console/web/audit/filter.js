// The filters of the audit log. Their names are the API's.

import { h } from "../lib/dom.js";
import { t } from "../lib/i18n.js";
import { remember } from "../lib/route.js";
import { field, input, ruleSetFilter, select, valuesOf } from "../lib/ui.js";
import { actions, categoryOptions, optionsOf, recordStages, verdicts } from "../lib/words.js";

/**
 * @param {string[]} ruleSets
 * @param {Filter} chosen
 * @param {() => void} changed
 * @returns {{element: HTMLElement, read: () => Filter}}
 */
export function filterForm(ruleSets, chosen, changed) {
  /** @type {(name: string, options: [string, string][]) => HTMLElement} */
  const oneOf = (name, options) => select(name, [["", t("All")], ...options], chosen[name] ?? "");
  /** @type {(name: string) => HTMLElement} */
  const text = (name) => input(name, chosen[name], { type: "search", placeholder: t("All") });
  const usual = [
    field(t("Rule set"), ruleSetFilter(ruleSets, chosen.rule_set ?? "")),
    field(t("Verdict"), oneOf("verdict", optionsOf(verdicts, "VERDICT_"))),
    field(t("Action"), oneOf("action", optionsOf(actions, "ACTION_"))),
    field(t("Category"), oneOf("category", categoryOptions())),
  ];
  const rare = [
    field(t("Stage"), oneOf("stage", optionsOf(recordStages, "STAGE_"))),
    field(t("Rule"), text("rule_id")),
    field(t("User id"), text("user_id")),
    field(t("Conversation"), text("conversation_id")),
    timeField(t("From"), "start", chosen.start_time),
    timeField(t("Until"), "end", chosen.end_time),
  ];
  const open = ["stage", "rule_id", "user_id", "conversation_id", "start_time", "end_time"].some((name) => chosen[name]);
  const filters = h(
    "form",
    "stack tight",
    h("div", "filters", usual),
    h("details", { open }, h("summary", {}, t("More filters")), h("div", "filters", rare)),
  );
  const read = () => {
    const { start_date, start_clock, end_date, end_clock, ...others } = valuesOf(filters);
    const trimmed = Object.fromEntries(Object.entries(others).map(([name, value]) => [name, value.trim()]));
    return { ...trimmed, start_time: instant("start", start_date, start_clock), end_time: instant("end", end_date, end_clock) };
  };
  filters.addEventListener("change", () => {
    remember(read());
    changed();
  });
  return { element: h("search", "card", filters), read };
}

/** @typedef {"start" | "end"} Edge */

/** @param {string} label @param {Edge} edge @param {string} [chosen] @returns {HTMLElement} */
function timeField(label, edge, chosen = "") {
  const [day, clock] = dayAndClock(chosen, edge);
  const date = input(`${edge}_date`, day, { type: "date", max: "9998-12-31", "aria-label": t("{label}: date", { label }) });
  const time = input(`${edge}_clock`, clock, { type: "time", "aria-label": t("{label}: time, if any", { label }) });
  return h("fieldset", "field moment", h("legend", {}, label), date, time);
}

/**
 * A date with no time takes in the whole of that day, and a time with no date is today's.
 * @type {(edge: Edge, day?: string, clock?: string) => string}
 */
function instant(edge, day, clock) {
  const at = new Date(`${day || localTime(new Date()).slice(0, 10)}T${clock || "00:00"}`);
  if (edge === "end" && !clock) at.setDate(at.getDate() + 1);
  return (day || clock) && !Number.isNaN(at.getTime()) ? at.toISOString() : "";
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
