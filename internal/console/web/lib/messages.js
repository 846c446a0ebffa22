// Shows what the server says in the page's language. Each message comes with a code and arguments.

/** @import {Phrase} from "./i18n.js" */
/** @import {Explanation, Finding, Outcome} from "./types.js" */
import { language, t } from "./i18n.js";

/** @type {Record<string, string>} */
const chinese = await (await fetch("console/messages.json")).json();

/**
 * The server speaks to someone with the YAML open. For these, a form has a control to point at.
 * @type {Record<string, Phrase>}
 */
const inForms = {
  NOT_UNICODE: "This is not Unicode text. Choose its encoding; from Chinese Windows, that is usually GBK.",
  WRONG_ENCODING: "The file is not in this encoding. Choose another.",
};

/** @param {Explanation | null | undefined} message One with an unknown code stays in English. @returns {string} */
export function translate(message) {
  if (!message) return "";
  const { code = "", text, args = {}, parts = {} } = message;
  const phrase = inForms[code];
  if (phrase) return t(phrase, args);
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
