// Audit: the records of all replicas.

/** @import {Status} from "./live.js" */
import { getRecord, latestOnly, listRecords, ruleSetNames } from "../lib/api.js";
import { fill, focusKey, h } from "../lib/dom.js";
import { counted, t } from "../lib/i18n.js";
import { go, remember } from "../lib/route.js";
import { button, empty, failure, heading, isAbort, run } from "../lib/ui.js";
import { exportRecords } from "./csv.js";
import { filterForm } from "./filter.js";
import { follow } from "./live.js";
import { openRecord, recordRow, recordTable } from "./record.js";

const PAGE_SIZE = 50;
const LIVE_ROWS = 200;
const BATCH_MS = 250;

/** @type {Record<Status, Phrase>} */
const statuses = {
  live: "Live",
  lost: "Reconnecting…",
  silent: "The server does not answer. Reconnecting…",
  store: "The store does not answer. Its records will follow.",
};

/** @param {Record<string, string>} params @param {AbortSignal} left @returns {Promise<Child>} */
export async function auditPage(params, left) {
  const list = h("section", "card flush");
  const status = h("span", { class: "small live-status", role: "status" });
  const { element: filters, read } = filterForm(await ruleSetNames(), params, () => restart());
  const nextView = latestOnly(left);

  const live = button(
    [h("span", "dot"), t("Follow live")],
    () => {
      live.ariaPressed = String(live.ariaPressed !== "true");
      restart();
    },
    { "aria-pressed": "false" },
  );

  /**
   * @param {string[]} [tokens] Those of the pages so far; the last is the one to show.
   * @returns {Promise<void>}
   */
  async function restart(tokens = [""]) {
    const signal = nextView();
    const filter = read();
    live.disabled = Boolean(filter.end_time);
    if (live.disabled) live.ariaPressed = "false";
    fill(status);
    list.ariaBusy = "true";
    try {
      await (live.ariaPressed === "true" ? showLive(filter, signal) : showPage(filter, tokens, signal));
    } catch (error) {
      if (isAbort(error)) return;
      live.ariaPressed = "false";
      list.ariaBusy = null;
      fill(status);
      fill(list, failure(error));
    }
  }

  /** @param {Filter} filter @param {string[]} tokens @param {AbortSignal} signal @returns {Promise<void>} */
  async function showPage(filter, tokens, signal) {
    const { records, next } = await listRecords(filter, PAGE_SIZE, tokens.at(-1) ?? "", signal);
    const place = `${t("Page {n}", { n: tokens.length })} · ${counted(records.length, "1 record", "{n} records")}`;
    // One stands above the rows, so that the keyboard need not pass them all.
    const pager = () =>
      h(
        "div",
        "row pager",
        h("span", "muted small grow", place),
        button(t("Newer"), () => turn(tokens.slice(0, -1), "newer", "older"), {
          disabled: tokens.length === 1,
          "data-key": "newer",
        }),
        button(t("Older"), () => turn([...tokens, next], "older", "newer"), { disabled: !next, "data-key": "older" }),
      );
    const rows = records.map((r) => recordRow(r));
    const paged = next !== "" || tokens.length > 1;
    fill(
      list,
      (paged || rows.length > 0) && pager(),
      rows.length > 0 ? recordTable(h("tbody", {}, rows)) : nothing(filter),
      paged && pager(),
    );
    list.ariaBusy = null;
  }

  /** At the last page its button is off, so the other takes the focus. @type {(tokens: string[], pressed: string, other: string) => Promise<void>} */
  const turn = async (tokens, pressed, other) => {
    await restart(tokens);
    focusKey(other);
    focusKey(pressed);
  };

  /** @param {Filter} filter @param {AbortSignal} signal @returns {Promise<void>} */
  function showLive(filter, signal) {
    const rows = h("tbody");
    /** @type {Set<string>} */
    const shown = new Set();
    /** Drawing in batches keeps the page alive under any traffic. Oldest first. @type {AuditRecord[]} */
    let waiting = [];
    /** @param {AuditRecord[]} records @param {boolean} fresh */
    const add = (records, fresh) => {
      for (const record of records) {
        if (!shown.has(record.id)) rows.prepend(recordRow(record, fresh));
        shown.add(record.id);
      }
      for (const id of [...shown].slice(0, -LIVE_ROWS)) {
        shown.delete(id);
        rows.lastElementChild?.remove();
      }
      if (list.contains(rows)) return;
      const quiet = empty(t("Waiting for the next check"), t("New records appear here as they are written."));
      fill(list, shown.size > 0 ? recordTable(rows) : quiet);
    };
    /** @type {"due" | "running" | "done"} */
    let listing = "due";
    // Listing once the watch is open leaves no gap between the two. After a failure, the next checkpoint lists again.
    const listEarlier = async () => {
      listing = "running";
      const page = await listRecords(filter, PAGE_SIZE, "", signal).catch(() => undefined);
      listing = page ? "done" : "due";
      if (page) add(page.records.reverse(), false);
    };
    const timer = setInterval(
      () => listing === "done" && waiting.length > 0 && !signal.aborted && add(waiting.splice(0), true),
      BATCH_MS,
    );
    list.ariaBusy = null;
    return follow(filter, signal, {
      received(record) {
        waiting.push(record);
        if (waiting.length > 2 * LIVE_ROWS) waiting = waiting.slice(-LIVE_ROWS);
      },
      status(now) {
        if (now === "live" && listing === "due") listEarlier();
        status.dataset.status = now;
        if (status.textContent !== t(statuses[now])) fill(status, t(statuses[now]));
      },
    }).finally(() => clearInterval(timer));
  }

  await restart();
  const id = params.record;
  if (id) run(list, async () => openRecord(await getRecord(id).finally(() => remember({ record: "" }))));
  const tools = [status, live, button(t("Export CSV"), () => exportRecords(read(), left))];
  return [
    heading(t("Audit"), t("Every decision, from all replicas. Secrets and personal numbers are masked."), tools),
    filters,
    list,
  ];
}

/** @param {Filter} filter @returns {HTMLElement} */
function nothing(filter) {
  if (!Object.values(filter).some(Boolean))
    return empty(t("No records yet"), t("Every check that a bot asks for leaves one here."));
  return empty(
    t("No record matches"),
    t("Widen the filters to see more."),
    button(t("Clear filters"), () => go("audit")),
  );
}
