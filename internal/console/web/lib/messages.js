// Shows what the server says in the page's language. Each message comes with a code and arguments.

import { language } from "./i18n.js";

/** @type {Record<string, string>} */
const chinese = await (await fetch("console/messages.json")).json();

/** @param {Explanation | null | undefined} message One with an unknown code stays in English. @returns {string} */
export function translate(message) {
  if (!message) return "";
  const { code = "", text, args = {}, parts = {} } = message;
  const template = language() === "en" ? undefined : chinese[code];
  if (template) return template.replace(/\{([a-z_]+)\}/g, (_, name) => translate(parts[name]) || (args[name] ?? ""));
  return Object.values(parts).reduce((whole, part) => whole.replace(part.text, () => translate(part)), text);
}

/** @param {Finding} finding @returns {string} */
export function reasonText(finding) {
  return translate({ code: finding.reason_code, text: finding.reason, args: finding.reason_args });
}

/** @param {Outcome} outcome @returns {string[]} */
export function errorTexts(outcome) {
  return outcome.errors.map((text, i) => translate(outcome.error_explanations[i] ?? { text }));
}
