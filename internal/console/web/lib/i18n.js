// English texts are the keys of the Chinese ones, so the type checker finds any that lacks a translation.

import { zh } from "./zh.js";

/** @returns {"zh-CN" | "en"} */
export function language() {
  return (localStorage.getItem("language") ?? navigator.language).startsWith("zh") ? "zh-CN" : "en";
}

/** @param {Phrase} phrase @param {Record<string, string | number>} [values] @returns {string} */
export function t(phrase, values = {}) {
  return (language() === "en" ? phrase : zh[phrase]).replace(
    /\{(\w+)\}/g,
    (_, name) => values[name]?.toLocaleString(language()) ?? "",
  );
}

/** @param {Wording} wording @returns {string} */
export function worded(wording) {
  return language() === "en" ? wording.en : wording.zh;
}

/** @param {number} n @param {Phrase} one @param {Phrase} many @returns {string} */
export function counted(n, one, many) {
  return t(n === 1 ? one : many, { n });
}

/** @param {number} n @returns {string} */
export function number(n) {
  return n.toLocaleString(
    language(),
    n < 1e6 ? { maximumFractionDigits: 1 } : { notation: "compact", maximumSignificantDigits: 3 },
  );
}

/** @param {string | null} duration As the API writes it, such as "0.000120s". @returns {number} */
export function seconds(duration) {
  return Number.parseFloat(duration ?? "0");
}

/** @param {number} time In seconds. @returns {string} */
export function duration(time) {
  const [scale, unit] = time < 1e-3 ? [1e6, "microsecond"] : time < 1 ? [1e3, "millisecond"] : [1, "second"];
  return (time * scale).toLocaleString(language(), { style: "unit", unit, maximumSignificantDigits: 3 });
}

/** @param {string[]} items @returns {string} */
export function listOf(items) {
  return items.join(language() === "en" ? ", " : "、");
}

/** @param {unknown[]} facts The empty ones are left out. @returns {string} */
export function dotted(facts) {
  return facts.filter(Boolean).join(" · ");
}

/** @param {string} time @returns {string} */
export function dateAndTime(time) {
  return moment(time, { dateStyle: "medium", timeStyle: "short" });
}

/** @param {string | number} time @param {Intl.DateTimeFormatOptions} [parts] @returns {string} */
export function moment(time, parts = { month: "short", day: "numeric", hour: "2-digit", minute: "2-digit", second: "2-digit" }) {
  return new Date(time).toLocaleString(language(), { hourCycle: "h23", ...parts });
}
