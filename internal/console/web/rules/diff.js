// Shows how two versions of a rule set differ.

import { call } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { t } from "../lib/i18n.js";
import { andMore } from "../lib/ui.js";
import { changedFiles } from "./draft.js";

/** @type {Record<string, "ins" | "del">} */
const tags = { insert: "ins", delete: "del" };

/** @param {Content} before @param {Content} after @returns {Promise<HTMLElement>} */
export async function diffView(before, after) {
  const [gone, come] = [changedFiles(before, after), changedFiles(after, before)];
  const files = Object.keys({ ...gone, ...come }).sort();
  /** @type {Comparison} */
  const { hunks = [], lists = [] } = await call("POST", "console/compare", {
    before: { source: before.source, files: gone },
    after: { source: after.source, files: come },
  });
  if (hunks.length + files.length === 0) return h("p", "muted", t("No difference."));
  const blocks = hunks.map((lines) =>
    h(
      "div",
      "hunk",
      lines.map(({ kind, number, text }) => h(tags[kind] ?? "div", { "data-number": number || "" }, h("span", {}, text))),
    ),
  );
  /** @type {(tag: "ins" | "del", words: Words) => (HTMLElement | false)[]} */
  const listed = (tag, { count, sample }) => [...sample.map((word) => h(tag, "entry", word)), andMore(count - sample.length)];
  const words = lists.map(({ rule, added, removed }) =>
    h(
      "div",
      "row entries",
      h("b", {}, t("{rule}: {added} added, {removed} removed", { rule, added: added.count, removed: removed.count })),
      listed("ins", added),
      listed("del", removed),
    ),
  );
  return h(
    "div",
    "stack tight",
    blocks.length > 0 && h("div", "diff", blocks),
    files.length > 0 && h("p", "muted small", t("Files that differ: {names}", { names: files.join(", ") })),
    words,
  );
}
