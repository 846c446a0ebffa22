// Shows a decision's hits, for Try and for Audit.

import { h } from "./dom.js";
import { dotted, language, t } from "./i18n.js";
import { errorTexts, reasonText } from "./messages.js";
import { andMore, notice } from "./ui.js";
import { actions, categoryName, enumWord, nameOf, verdicts } from "./words.js";

const strongestFirst = ["block", "rewrite", "redact", "pseudonymize", "flag", "shadow"];

/** @param {{action: string, shadow: boolean}} hitOrRule @returns {string} */
function toneOf({ action, shadow }) {
  return shadow ? "shadow" : enumWord(action);
}

/** The reasons of the hits whose entry the rule's author wrote. A category cannot tell, since a rule may name any. */
const AUTHORS_ENTRY = /^(LISTED_KEYWORD|FORBIDDEN_PATTERN|REQUIRED_PATTERN|CLOSE_COPY|TOOL_|ARGUMENT|$)/;

/** Any other entry may be an English label, which its reason repeats in Chinese. @param {Finding} finding @returns {boolean} */
function showsEntry({ entry, reason_code }) {
  return entry !== "" && (language() === "en" || AUTHORS_ENTRY.test(reason_code) || /[^ -~]/.test(entry));
}

/** @param {{action: string, shadow: boolean}} hitOrRule @returns {HTMLElement} */
export function actionBadge(hitOrRule) {
  const action = nameOf(actions, hitOrRule.action);
  return h("span", `badge ${toneOf(hitOrRule)}`, hitOrRule.shadow ? t("Shadow: {action}", { action }) : action);
}

/** @param {string} verdict @returns {HTMLElement} */
export function verdictBadge(verdict) {
  return h("span", `badge verdict ${enumWord(verdict)}`, nameOf(verdicts, verdict));
}

/**
 * Spans count code points, and may overlap. A mark ends with the numbers of the hits that end there.
 * @param {string} text
 * @param {Finding[]} findings With their spans in this text.
 * @returns {Child}
 */
export function markedText(text, findings) {
  const characters = [...text];
  const edges = [...new Set([0, characters.length, ...findings.flatMap((f) => [f.start, f.end])])].sort((a, b) => a - b);
  return edges.slice(1).map((end, i) => {
    const start = edges[i] ?? 0;
    const part = characters.slice(start, end).join("");
    const over = findings.filter((f) => f.start <= start && end <= f.end);
    if (over.length === 0) return part;
    const attributes = {
      class: strongestFirst.find((tone) => over.some((f) => toneOf(f) === tone)),
      title: over.map((f) => `${f.rule_id}: ${reasonText(f)}`).join("\n"),
      "data-hits": over.flatMap((f) => (f.end === end ? findings.indexOf(f) + 1 : [])).join(","),
    };
    return h("mark", attributes, part);
  });
}

/** @param {Outcome} outcome @param {(finding: Finding) => Child} toolsFor @returns {Child} */
export function findingList(outcome, toolsFor) {
  const items = outcome.findings.map((f, i) => {
    const details = [categoryName(f.category), f.path, f.score > 0 && f.score < 1 && t("score {n}", { n: f.score.toFixed(2) })];
    return h(
      "li",
      {},
      h("span", `hit-number ${toneOf(f)}`, String(i + 1)),
      h(
        "div",
        "grow",
        h("div", "row", h("strong", {}, f.rule_id), actionBadge(f)),
        h("p", "reason", reasonText(f)),
        h("p", "muted small", showsEntry(f) && h("code", "entry", f.entry), " ", dotted(details)),
      ),
      outcome.findings.findIndex((other) => other.rule_id === f.rule_id) === i && toolsFor(f),
    );
  });
  return [
    items.length > 0 && h("ol", "findings", items),
    andMore(outcome.findings_omitted),
    ...errorTexts(outcome).map((error) => notice("warn", t("A check could not run: {error}", { error }))),
  ];
}
