// Exports records with the columns of `moderatord audit export --format csv`.

import { listRecords } from "../lib/api.js";
import { download, fill, h } from "../lib/dom.js";
import { counted, seconds, t } from "../lib/i18n.js";
import { button, dialog, toast } from "../lib/ui.js";
import { enumWord } from "../lib/words.js";

/** @type {Record<string, (record: AuditRecord) => string | undefined>} */
const columns = {
  time: (r) => r.time,
  id: (r) => r.id,
  stage: (r) => enumWord(r.stage),
  verdict: (r) => enumWord(r.verdict),
  rule_set: (r) => r.rule_set,
  revision: (r) => unrounded(r.revision),
  rules: (r) => [...new Set(r.findings.map((f) => (f.shadow ? `${f.rule_id}(shadow)` : f.rule_id)))].join(" "),
  category: (r) => r.findings[0]?.category,
  severity: (r) => enumWord(r.findings[0]?.severity ?? ""),
  reason: (r) => r.findings[0]?.reason || r.findings[0]?.entry,
  user_id: (r) => unrounded(r.user_id),
  conversation_id: (r) => unrounded(r.conversation_id),
  key_name: (r) => r.key_name,
  tool_name: (r) => r.tool_name,
  excerpt: (r) => r.excerpt,
  errors: (r) => r.errors.join(" | "),
  latency_us: (r) => String(Math.round(seconds(r.latency) * 1e6)),
  entry: (r) => unrounded(r.findings[0]?.entry ?? ""),
};

/**
 * A spreadsheet keeps 15 digits of a number and no leading zero, and a changed id is another user's.
 * @param {string} id
 * @returns {string}
 */
function unrounded(id) {
  return /^\d*\.?\d+(e[-+]?\d+)?$/i.test(id) && !/^(0|[1-9]\d{0,14})$/.test(id) ? `'${id}` : id;
}

/**
 * Some locales split a row at semicolons, so a formula could also start after one.
 * @param {string} text
 * @returns {string}
 */
function cell(text) {
  const printable = text.replace(/[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu, (c) =>
    c === "\n" ? "\\n" : c.replace(/[\s\S]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`),
  );
  return `"${printable.replace(/(^|;)([\p{Z}"]*[-=+@－＝＋＠])/gu, "$1'$2").replaceAll('"', '""')}"`;
}

/** @param {AuditRecord} record @returns {string} */
function row(record) {
  const cells = Object.values(columns).map((read) => cell(read(record) ?? ""));
  return `${cells.join(",")}\r\n`;
}

/**
 * Saves a file only once it has every record that matches.
 * @param {Filter} filter
 * @param {AbortSignal} left
 * @returns {Promise<void>}
 */
export async function exportRecords(filter, left) {
  const { element, show, close } = dialog(t("Export CSV"), "narrow");
  const progress = h("p", { role: "status" }, t("Reading records…"));
  const stop = new AbortController();
  element.addEventListener("close", () => stop.abort());
  show(progress, button(t("Cancel"), close));

  // Without a byte order mark, Excel garbles Chinese.
  const parts = [new Blob([`\uFEFF${Object.keys(columns).join(",")}\r\n`])];
  let [count, token] = [0, ""];
  try {
    do {
      const { records, next } = await listRecords(filter, 1000, token, AbortSignal.any([left, stop.signal]));
      parts.push(new Blob(records.map(row)));
      [count, token] = [count + records.length, next];
      fill(progress, `${t("Reading records…")} ${counted(count, "1 record", "{n} records")}`);
    } while (token);
  } finally {
    close();
  }
  download(`moderatord-audit-${new Date().toISOString().slice(0, 10)}.csv`, new Blob(parts, { type: "text/csv" }));
  toast(counted(count, "Exported 1 record.", "Exported {n} records."));
}
