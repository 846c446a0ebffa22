// The choice of a rule set and a period, for the pages that sum up records.

import { latestOnly, ruleSetNames } from "./api.js";
import { fill, h } from "./dom.js";
import { t } from "./i18n.js";
import { remember } from "./route.js";
import { choices, chosenIn, failure, field, isAbort, ruleSetFilter } from "./ui.js";

const [MINUTE, HOUR] = [60_000, 3_600_000];

/** @typedef {{name: string, label: Phrase, step: number, steps: number, parts: Intl.DateTimeFormatOptions}} Period */

/**
 * @typedef {object} View
 * @property {string} ruleSet Empty for all.
 * @property {Period} period
 * @property {number} start
 * @property {AbortSignal} signal
 * @property {() => Promise<void>} reload
 */

/** @type {[Period, Period, ...Period[]]} */
const periods = [
  { name: "hour", label: "Hour", step: MINUTE, steps: 60, parts: { hour: "2-digit", minute: "2-digit" } },
  { name: "day", label: "Day", step: HOUR, steps: 24, parts: { hour: "2-digit", minute: "2-digit" } },
  { name: "week", label: "Week", step: 4 * HOUR, steps: 42, parts: { weekday: "short", hour: "2-digit", minute: "2-digit" } },
  { name: "month", label: "30 days", step: 24 * HOUR, steps: 30, parts: { month: "short", day: "numeric" } },
];

/** @param {number} time @returns {string} */
export function timestamp(time) {
  return new Date(time).toISOString();
}

/**
 * Steps begin on local boundaries, as nearly as the server's whole hours allow.
 * @param {Period} period
 * @returns {number}
 */
function startOf({ step, steps }) {
  const offset = Math.trunc(new Date().getTimezoneOffset() / 60) * HOUR;
  return Math.floor((Date.now() - offset) / step) * step + offset - (steps - 1) * step;
}

/**
 * Draws a report, and again whenever the choice changes.
 * @param {Record<string, string>} params
 * @param {AbortSignal} left
 * @param {(view: View) => Promise<Child>} report
 * @returns {Promise<{controls: HTMLElement[], body: HTMLElement, reload: () => Promise<void>}>}
 */
export async function periodReport(params, left, report) {
  const ruleSet = ruleSetFilter(await ruleSetNames(), params.rule_set ?? "");
  /** @type {[string, string][]} */
  const options = periods.map(({ name, label }) => [name, t(label)]);
  const picker = choices("radio", "period", t("Period"), options, [params.period ?? "day"]);
  const body = h("div", "stack");
  const nextLoad = latestOnly(left);
  const reload = async () => {
    const signal = nextLoad();
    const period = periods.find(({ name }) => name === chosenIn(picker)[0]) ?? periods[1];
    try {
      fill(body, await report({ ruleSet: ruleSet.value.trim(), period, start: startOf(period), signal, reload }));
    } catch (error) {
      if (!isAbort(error)) fill(body, failure(error));
    }
  };
  for (const control of [ruleSet, picker]) {
    control.addEventListener("change", () => {
      remember({ rule_set: ruleSet.value.trim(), period: chosenIn(picker)[0] ?? "" });
      reload();
    });
  }
  await reload();
  return { controls: [field(t("Rule set"), ruleSet), picker], body, reload };
}
