// What the API's names and reasons are called on the page.

import { ApiError, reasonOf } from "./api.js";
import { categories as builtinCategories } from "./builtins.js";
import { t, worded } from "./i18n.js";
import { translate } from "./messages.js";

/** @type {Names} */
export const stages = { input: "User message", output: "Bot reply", tool_call: "Tool call", tool_result: "Tool result" };
/** @type {Names} */
export const verdicts = { allow: "Allowed", rewrite: "Rewritten", block: "Blocked" };
/** @type {Names} */
export const recordStages = { ...stages, erasure: "Erasure" };
/** @type {Names} */
export const actions = {
  block: "Block",
  rewrite: "Replace the message",
  redact: "Mask the hit",
  pseudonymize: "Mask, then restore",
  flag: "Record only",
};
/** @type {Names} */
export const severities = { high: "High", medium: "Medium", low: "Low" };
/** @type {Names} */
export const modes = { enforce: "Enforce", shadow: "Shadow", off: "Off" };
/** @type {Names} */
export const modeMeanings = {
  enforce: "Rules act on messages.",
  shadow: "Hits are recorded, and no message is changed.",
  off: "Nothing is checked.",
};
/** @type {Names} */
export const roles = { check: "check", audit: "audit", admin: "admin" };
/** The categories that the server gives, besides those of the builtins. A rule may name any other. @type {Names} */
const categories = {
  keyword: "Keywords",
  regex: "Regex",
  require: "Required pattern",
  similar: "Similar texts",
  judge: "Plain language",
  tool: "Tool rule",
  placeholder: "Typed placeholder",
  hate: "Hate",
  sexual_minors: "Sexual content with minors",
  political: "Politics",
  pornographic: "Pornography",
  verbal_abuse: "Verbal abuse",
  privacy: "Privacy",
  copyright: "Copyright",
  judge_error: "Judge failed",
  banned: "Banned user",
};

/** @returns {[string, string][]} */
export function categoryOptions() {
  return [...titlesOf(builtinCategories), ...optionsOf(categories)];
}

/** Names pii/phone by its first part. @param {string} category @returns {string} */
export function categoryName(category) {
  return new Map(categoryOptions()).get(category.split("/")[0] ?? "") ?? category;
}

/** @param {Choice[]} choices @returns {[string, string][]} */
export function titlesOf(choices) {
  return choices.map(({ value, title }) => [value, worded(title)]);
}

/**
 * Turns STAGE_TOOL_CALL into tool_call.
 * @param {string} value
 * @returns {string}
 */
export function enumWord(value) {
  return value.replace(/^[A-Z]+_/, "").toLowerCase();
}

/** @param {Names} names @param {string} value @returns {string} */
export function nameOf(names, value) {
  const word = enumWord(value);
  return Object.hasOwn(names, word) ? t(/** @type {Phrase} */ (names[word])) : word;
}

/** @param {Names} names @param {string} [prefix] That of the API's enum. @returns {[string, string][]} */
export function optionsOf(names, prefix) {
  return Object.entries(names).map(([word, phrase]) => [prefix ? prefix + word.toUpperCase() : word, t(phrase)]);
}

/** @type {Names} */
const errors = {
  UNREACHABLE: "The server cannot be reached. Nothing that you typed is lost; try again.",
  KEY_UNKNOWN: "This key is not known here. Paste the key itself, not its sha256.",
  STALE_ETAG: "Someone else has just changed this rule set, so nothing was done. Look at their change first.",
  RULE_SET_NOT_ALLOWED: "Your key may not use this rule set.",
  RECORD_NOT_FOUND: "There is no such record, or it is no longer kept.",
  NEEDS_YAML: "A form cannot change this part without changing more. Edit it on the YAML tab.",
};

/** @param {unknown} error @returns {string} */
export function explain(error) {
  const phrase = errors[reasonOf(error)];
  if (phrase) return t(phrase);
  if (error instanceof ApiError) return translate(error.explanation);
  return error instanceof Error ? error.message : String(error);
}
