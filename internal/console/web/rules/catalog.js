// What each kind of rule is called and can do, and what a rule has written.

import { builtins } from "../lib/builtins.js";

/** @type {Names} */
export const kinds = {
  keywords: "Keywords",
  list: "Word list",
  regex: "Regex",
  judge: "Plain language",
  require: "Required pattern",
  similar: "Similar texts",
  tool: "Tool rule",
};

/** @param {Rule} rule @returns {string} */
export function kindOf(rule) {
  return rule.matcher === "keywords" && "keywords_file" in rule.written ? "list" : rule.matcher;
}

/** @param {Rule} rule @returns {Builtin | undefined} */
export function builtinOf(rule) {
  return builtins.find(({ name }) => name === rule.builtin);
}

/** @param {Rule} rule @returns {boolean} */
export function takesExceptions(rule) {
  return !["judge", "require", "tool"].includes(rule.matcher) && !builtinOf(rule)?.markup;
}

/**
 * Wherever a list is expected, one value will do.
 * @param {Rule} rule
 * @param {string} key With a dot before an inner key.
 * @returns {string[]}
 */
export function textsOf(rule, key) {
  const [outer = "", inner] = key.split(".");
  const value = inner ? Object(rule.written[outer])[inner] : rule.written[outer];
  return [value].flat().flatMap((item) => (item === undefined || item === "" || typeof item === "object" ? [] : String(item)));
}
