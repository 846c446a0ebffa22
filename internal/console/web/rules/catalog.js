// What each kind of rule is called and can do. The server describes the builtins.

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

/** @param {Outline} outline @param {Rule} rule @returns {Builtin | undefined} */
export function builtinOf(outline, rule) {
  return outline.builtins.find(({ name }) => name === rule.builtin);
}

/** @param {Outline} outline @param {Rule} rule @returns {boolean} */
export function takesExceptions(outline, rule) {
  return !["judge", "require", "tool"].includes(rule.matcher) && !builtinOf(outline, rule)?.markup;
}
