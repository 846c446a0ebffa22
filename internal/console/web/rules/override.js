// Changing a rule that the draft may lack: a new one, or an inherited one, whose place the draft's own copy takes.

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
  if (!rule.from && rule.index >= 0) return { content, index: rule.index };
  if (rule.locked)
    throw new Error(
      t("This rule comes from {name}, which your key may not read. You can only switch it off.", { name: rule.from }),
    );
  const offered = rule.has_files ? (await getRuleSet(rule.from)).files : {};
  const files = { ...content.files };
  const copy = JSON.parse(JSON.stringify(rule.written), (key, value) => {
    // What a YAML anchor of the other document holds is not known here.
    if (value === null) throw new ApiError({ details: [{ reason: "NEEDS_YAML" }] });
    // A key with no value reads as "", which a list would refuse. Only a text for the user is empty on purpose.
    if (value === "" && !["replacement", "error_text"].includes(key)) return undefined;
    if (typeof value !== "string" || key === "id" || !Object.hasOwn(offered, value)) return value;
    const name = value in files && files[value] !== offered[value] ? `${rule.from}/${value}` : value;
    files[name] = offered[value] ?? "";
    return name;
  });
  const index = Math.max(-1, ...rules.map((other) => other.index)) + 1;
  return { content: await edited({ ...content, files }, [{ op: "append", path: ["rules"], value: copy }]), index };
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
