// A record, as a row and in full.

/** @import {Sample} from "../rules/exception.js" */
import { h } from "../lib/dom.js";
import { findingList, markedText, verdictBadge } from "../lib/findings.js";
import { counted, duration, moment, seconds, t } from "../lib/i18n.js";
import { link, remember } from "../lib/route.js";
import { button, dialog, notice } from "../lib/ui.js";
import { categoryName, enumWord, nameOf, recordStages } from "../lib/words.js";
import { exceptionButton } from "../rules/exception.js";
import { banButton } from "../users/actions.js";

/** @param {AuditRecord} record @returns {Finding[]} Those that the excerpt shows, with their spans in it. */
function shownFindings({ findings, excerpt_spans }) {
  return excerpt_spans.flatMap(({ finding_index, start, end }) => {
    const finding = findings[finding_index];
    return finding ? { ...finding, start, end } : [];
  });
}

/** @param {AuditRecord} record @returns {Child} */
function excerptOf(record) {
  return markedText(record.excerpt, shownFindings(record));
}

/**
 * Puts back the listed words that a rule masked.
 * @param {AuditRecord} record
 * @returns {Sample}
 */
function sampleOf(record) {
  const characters = [...record.excerpt];
  let masked = false;
  for (const { entry, reason_code, action, start, end } of shownFindings(record)) {
    const word = [...entry];
    if (reason_code !== "FORBIDDEN_PATTERN" && characters.slice(start, end).join("") === "*".repeat(word.length))
      characters.splice(start, word.length, ...word);
    else masked ||= action === "ACTION_REDACT" || action === "ACTION_PSEUDONYMIZE";
  }
  const { rule_set, stage, tool_name, findings } = record;
  return { ruleSet: rule_set, stage: enumWord(stage), text: characters.join(""), tool: tool_name, prompt: "", findings, masked };
}

/** @param {{rule_set: string, revision: string}} version @returns {HTMLElement} */
function revisionOf({ rule_set, revision }) {
  return h("div", {}, rule_set, " ", h("code", "muted", revision));
}

/** @param {AuditRecord} record @returns {boolean} */
function isErasure(record) {
  return record.stage === "STAGE_ERASURE";
}

/** @param {AuditRecord} record @returns {string} */
function whyNoExcerpt(record) {
  if (isErasure(record))
    return counted(Number(record.erased_records), "A user was erased, with 1 record.", "A user was erased, with {n} records.");
  return record.findings.length > 0
    ? t("None of the text was kept: it was private, or no rule had to read it.")
    : t("No rule hit, so none of the text was kept.");
}

/** @param {HTMLElement} rows @returns {HTMLElement} */
export function recordTable(rows) {
  const titles = [t("Time"), t("Verdict"), t("Stage"), t("Rule"), t("Excerpt"), t("User id")];
  const headers = titles.map((title) => h("th", { scope: "col" }, title));
  return h("table", "records", h("thead", {}, h("tr", {}, headers)), rows);
}

/** @param {AuditRecord} record @param {boolean} [fresh] @returns {HTMLElement} */
export function recordRow(record, fresh = false) {
  const rules = [...new Set(record.findings.map((f) => f.rule_id))].join(", ");
  // The button is for the keyboard; its click reaches the row.
  return h(
    "tr",
    { class: fresh ? "fresh" : "", click: () => getSelection()?.type !== "Range" && openRecord(record) },
    h("td", "time", h("button", { class: "plain", type: "button" }, moment(record.time))),
    h("td", "verdict-cell", !isErasure(record) && verdictBadge(record.verdict)),
    h("td", "stage", nameOf(recordStages, record.stage)),
    h("td", "rule", h("div", "clip", h("span", "muted", record.rule_set, rules && " / "), rules)),
    h("td", "excerpt", record.excerpt && h("div", "clip", excerptOf(record)), isErasure(record) && whyNoExcerpt(record)),
    h("td", "user muted", record.user_id),
  );
}

/** @param {AuditRecord} record @returns {void} */
export function openRecord(record) {
  const { element, show, close } = dialog(t("Record"));
  /** @type {(name: string, value: string, label?: string) => HTMLElement | ""} */
  const only = (name, value, label = value) => value && h("a", { href: link("audit", { [name]: value }) }, label);
  const kinds = [...new Set(record.findings.map((f) => f.category))].map((kind) => only("category", kind, categoryName(kind)));
  const judges = record.judge_calls.map((call) =>
    h(
      "div",
      {},
      `${call.model} · `,
      call.cached ? t("from the cache") : t("{n} tokens", { n: call.prompt_tokens + call.completion_tokens }),
    ),
  );
  /** @type {[string, Child][]} */
  const facts = [
    [t("Rule set"), revisionOf(record)],
    [t("Extends"), record.bases.length > 0 && record.bases.map(revisionOf)],
    [t("Category"), kinds.length > 0 && h("div", "row", kinds)],
    [t("Tool name"), record.tool_name],
    [t("User id"), only("user_id", record.user_id)],
    [t("Conversation"), only("conversation_id", record.conversation_id)],
    [t("API key"), record.key_name],
    [t("Time taken"), !isErasure(record) && duration(seconds(record.latency))],
    [t("Judges"), judges.length > 0 && judges],
    [t("Server version"), record.version],
    [t("Record id"), h("code", {}, record.id)],
  ];
  const when = moment(record.time, { dateStyle: "medium", timeStyle: "medium" });
  const body = h(
    "div",
    "stack",
    h(
      "div",
      "row",
      !isErasure(record) && verdictBadge(record.verdict),
      nameOf(recordStages, record.stage),
      h("span", "muted", when),
    ),
    record.partial && notice("info", t("This reply was still being streamed, so the record covers only its start.")),
    record.excerpt ? h("p", "message", excerptOf(record)) : h("p", "muted", whyNoExcerpt(record)),
    findingList(record, (finding) => exceptionButton(sampleOf(record), finding)),
    h(
      "dl",
      "facts",
      facts.flatMap(([name, value]) => (value ? [h("dt", {}, name), h("dd", {}, value)] : [])),
    ),
  );
  show(body, [record.user_id && banButton(record.user_id, [record.rule_set], () => {}), button(t("Close"), close)]);
  remember({ record: record.id });
  element.addEventListener("close", () => remember({ record: "" }));
}
