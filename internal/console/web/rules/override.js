// Changing a rule that may be inherited. The draft then gets its own copy, which takes the inherited one's place.

import { ApiError, getRuleSet } from "../lib/api.js";
import { t } from "../lib/i18n.js";
import { edited } from "./draft.js";

/**
 * Returns the content with the whole rule in it, and the rule's place.
 * @param {Content} content
 * @param {Rule[]} rules All of the outline's.
 * @param {Rule} rule
 * @returns {Promise<{content: Content, index: number}>}
 */
export async function withOwn(content, rules, rule) {
  if (!rule.from) return { content, index: rule.index };
  if (rule.locked)
    throw new Error(
      t("This rule comes from {name}, which your key may not read. You can only switch it off.", { name: rule.from }),
    );
  const offered = rule.has_files ? (await getRuleSet(rule.from)).files : {};
  const files = { ...content.files };
  const copy = JSON.parse(JSON.stringify(rule.written), (key, value) => {
    // What a YAML anchor of the other document holds is not known here.
    if (value === null) throw new ApiError({ details: [{ reason: "NEEDS_YAML" }] });
    if (typeof value !== "string" || key === "id" || !Object.hasOwn(offered, value)) return value;
    const name = value in files && files[value] !== offered[value] ? `${rule.from}/${value}` : value;
    files[name] = offered[value] ?? "";
    return name;
  });
  /** @type {Edit} */
  const edit = { op: "append", path: ["rules"], value: copy.builtin === rule.id ? copy : { id: rule.id, ...copy } };
  return { content: await edited({ ...content, files }, [edit]), index: nextIndex(rules) };
}

/** @param {Rule[]} rules @returns {number} The place that a new rule gets. */
export function nextIndex(rules) {
  return Math.max(-1, ...rules.map(({ index }) => index)) + 1;
}

/**
 * Switches rules on or off, and keeps their settings.
 * @param {Rule[]} rules
 * @param {boolean} on
 * @returns {Edit[]}
 */
export function switchEdits(rules, on) {
  // A removal moves the rules after it, so the last go first.
  const changing = rules.filter((rule) => rule.enabled !== on).sort((a, b) => b.index - a.index);
  return changing.map(({ id, index, from }) => {
    if (on) return { op: "remove", path: from ? ["rules", index] : ["rules", index, "enabled"] };
    if (from) return { op: "append", path: ["rules"], value: { id, enabled: false } };
    return { op: "set", path: ["rules", index, "enabled"], value: false };
  });
}
