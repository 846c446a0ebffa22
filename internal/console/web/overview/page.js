// Overview: the statistics of all replicas.

/** @import {View} from "../lib/period.js" */
/** @import {Chart, Series} from "./chart.js" */
import { get, recordPage } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { counted, duration, language, moment, number, seconds, t } from "../lib/i18n.js";
import { periodReport, timestamp } from "../lib/period.js";
import { link } from "../lib/route.js";
import { emptyCard, failure, heading, notice } from "../lib/ui.js";
import { nameOf } from "../lib/words.js";
import { listUsers, partialCountNote, userRow } from "../users/list.js";
import { columnChart, rankChart } from "./chart.js";

const REFRESH_MS = 30_000;
const [TOP_RULES, TOP_USERS] = [8, 5];

/** @typedef {Exclude<keyof Counts, "hits" | "shadow_hits">} Figure */

/** @type {Names} */
const wouldHave = {
  block: "would have blocked",
  rewrite: "would have replaced",
  redact: "would have masked",
  pseudonymize: "would have masked",
  flag: "would have recorded",
};

/** @param {Record<string, string>} params @param {AbortSignal} left @returns {Promise<Child>} */
export async function overviewPage(params, left) {
  const { controls, body, reload } = await periodReport(params, left, report);
  const timer = setInterval(() => {
    if (left.aborted) clearInterval(timer);
    else if (!document.hidden) reload();
  }, REFRESH_MS);
  return [heading(t("Overview"), t("What all replicas decided."), controls), body];
}

/**
 * @param {View} view
 * @param {number} start
 * @returns {Promise<Stats & {steps: (key: Figure) => number[][]}>} A step has a figure for each rule set.
 */
async function statsFrom({ ruleSet, period: { step, steps }, signal }, start) {
  const range = { start_time: timestamp(start), end_time: timestamp(start + steps * step), step: `${step / 1000}s` };
  /** @type {Stats} */
  const stats = await get("v1/audit/stats", { rule_set: ruleSet, ...range }, signal);
  const byStep = Map.groupBy(stats.buckets, (bucket) => Math.round((Date.parse(bucket.start_time) - start) / step));
  return {
    ...stats,
    steps: (key) =>
      Array.from({ length: steps }, (_, i) => (byStep.get(i) ?? []).map(({ counts }) => Number.parseFloat(counts[key]))),
  };
}

/** @param {Phrase} name @param {string} tone @param {number[][]} steps @returns {Series} */
function sums(name, tone, steps) {
  return { name: t(name), tone, values: steps.map((all) => all.reduce((a, b) => a + b, 0)) };
}

/** Percentiles cannot be added up. @type {typeof sums} */
function highest(name, tone, steps) {
  return { name: t(name), tone, values: steps.map((all) => Math.max(0, ...all)) };
}

/** @param {View} view @returns {Promise<Child>} */
async function report(view) {
  const { ruleSet, period, start, signal } = view;
  const length = period.steps * period.step;
  const [stats, previous, users] = await Promise.all([
    statsFrom(view, start),
    statsFrom(view, start - length),
    worstUsers(view).catch(failure),
  ]);
  const { total, steps } = stats;
  if (stats.buckets.length === 0)
    return emptyCard(t("No checks in this period"), t("Charts appear once a bot, or the Try page, asks for a check."));

  const since = timestamp(start);
  /** @type {(filter: Filter, from?: number, until?: number) => string} */
  const records = (filter, from = start, until) =>
    link("audit", { rule_set: ruleSet, ...filter, start_time: timestamp(from), end_time: until ? timestamp(until) : "" });
  const labels = Array.from({ length: period.steps }, (_, i) => moment(start + i * period.step, period.parts));
  /** @type {(title: Phrase, note: Child, chart: Partial<Chart> & {series: Series[]}, filter?: Filter) => HTMLElement} */
  const chart = (title, note, details, filter = {}) => {
    /** @type {Chart["href"]} */
    const href = (i) => records(filter, start + i * period.step, start + (i + 1) * period.step);
    return panel(t(title), note, columnChart({ title: t(title), labels, href, format: number, layout: "stacked", ...details }));
  };

  const blocked = { verdict: "VERDICT_BLOCK" };
  const blocks = [sums("The period before", "earlier", previous.steps("blocked")), sums("Blocked", "block", steps("blocked"))];
  const blocksBefore = h(
    "a",
    { href: records(blocked, start - length, start), "data-key": "before" },
    t("{n} in the period before", { n: Number(previous.total.blocked) }),
  );
  const passed = [sums("Rewritten", "rewrite", steps("rewritten")), sums("Allowed", "allow", steps("allowed"))];
  const latency = [highest("Median", "accent", steps("latency_p50")), highest("99th percentile", "faint", steps("latency_p99"))];
  const tokens = [sums("Sent", "accent", steps("prompt_tokens")), sums("Received", "faint", steps("completion_tokens"))];
  const judged = { calls: Number(total.judge_calls), cached: Number(total.cached_judge_calls) };
  const [hits, shadowHits] = [topRules(stats, "hits", since), await withActions(topRules(stats, "shadow_hits", since), signal)];
  const errors = counted(Number(total.errors), "In 1 decision a check could not run.", "In {n} decisions a check could not run.");
  const noShadowHits = t("No shadow rule hit. Put a new rule in shadow to see its effect before it acts.");
  const allUsers = h(
    "a",
    { href: link("users", { rule_set: ruleSet, period: period.name }), "data-key": "users" },
    t("All users"),
  );
  return [
    tiles(total, records),
    Number(total.errors) > 0 && notice("warn", h("a", { href: records({}), "data-key": "errors" }, errors)),
    h(
      "div",
      "columns",
      chart("Blocks", blocksBefore, { series: blocks, layout: "grouped" }, blocked),
      chart("Messages that went on", "", { series: passed }),
      panel(t("Most blocked users"), allUsers, users),
      panel(t("Rules that fire most"), "", rankChart(hits, "accent") || none(t("No rule hit."))),
      panel(t("What shadow rules would have done"), "", rankChart(shadowHits, "shadow") || none(noShadowHits)),
      chart("Latency", ruleSet ? "" : t("of the slowest rule set"), { series: latency, format: duration, layout: "nested" }),
      judged.calls + judged.cached > 0 &&
        chart("Judge tokens", t("calls: {calls} · from the cache: {cached}", judged), { series: tokens }),
    ),
  ];
}

/** @param {View} view @returns {Promise<Child>} */
async function worstUsers(view) {
  const page = await listUsers(view, { page_size: String(TOP_USERS) });
  const rows = page.users.filter((user) => user.last_block_time).map((user) => userRow(user, view, false));
  return [partialCountNote(page), rows.length > 0 ? h("ul", "rules users", rows) : none(t("Nobody was blocked in this period"))];
}

/** @param {string} title @param {Child} note @param {Child} content @returns {HTMLElement} */
function panel(title, note, content) {
  return h("section", "card stack", h("div", "row", h("h2", "grow", title), h("small", "muted", note)), content);
}

/** @param {string} text @returns {HTMLElement} */
function none(text) {
  return h("p", "empty", text);
}

/** @param {Counts} total @param {(filter: Filter) => string} records @returns {HTMLElement} */
function tiles(total, records) {
  const [allowed, rewritten, blocked] = [Number(total.allowed), Number(total.rewritten), Number(total.blocked)];
  const all = allowed + rewritten + blocked;
  /** @type {(part: number) => string} */
  const share = (part) =>
    t("{share} of checks", { share: (part / all).toLocaleString(language(), { style: "percent", maximumSignificantDigits: 2 }) });
  const figures = [
    [t("Checks"), number(all), t("{n} allowed", { n: allowed })],
    [t("Blocked"), number(blocked), share(blocked), "VERDICT_BLOCK"],
    [t("Rewritten"), number(rewritten), share(rewritten), "VERDICT_REWRITE"],
    [
      t("Median latency"),
      `≤ ${duration(seconds(total.latency_p50))}`,
      t("99% within {time}", { time: duration(seconds(total.latency_p99)) }),
    ],
  ];
  return h(
    "div",
    "tiles",
    figures.map(([name, value, note, verdict = ""], i) =>
      h(
        "a",
        { class: "card", href: records({ verdict }), "data-key": `tile-${i}` },
        h("span", "muted", name),
        h("b", {}, value),
        h("small", "muted", note),
      ),
    ),
  );
}

/** @typedef {{filter: Record<string, string>, label: HTMLElement[], value: number, shown: string, href: string}} Ranked */

/**
 * Two rule sets may each have a rule of one id, so they are counted apart.
 * @param {Stats} stats
 * @param {"hits" | "shadow_hits"} kind
 * @param {string} since
 * @returns {Ranked[]}
 */
function topRules(stats, kind, since) {
  const all = stats.buckets.flatMap(({ rule_set, counts }) =>
    Object.entries(counts[kind]).map(([rule_id, n]) => ({ rule_set, rule_id, n: Number(n) })),
  );
  const rows = [...Map.groupBy(all, (hit) => `${hit.rule_set}/${hit.rule_id}`).values()].map((same) => {
    const filter = { rule_set: same[0]?.rule_set ?? "", rule_id: same[0]?.rule_id ?? "", start_time: since };
    const value = same.reduce((sum, { n }) => sum + n, 0);
    const label = [h("span", {}, filter.rule_id), h("small", "muted", filter.rule_set)];
    return { filter, label, value, shown: number(value), href: link("audit", filter) };
  });
  return rows.sort((a, b) => b.value - a.value).slice(0, TOP_RULES);
}

/**
 * Statistics do not hold a rule's action, so it is taken from the rule's latest record.
 * @param {Ranked[]} rows
 * @param {AbortSignal} signal
 * @returns {Promise<Ranked[]>}
 */
async function withActions(rows, signal) {
  for (const { filter, label } of rows) {
    const page = await recordPage({ ...filter, page_size: "1" }, signal);
    const finding = page.records[0]?.findings.find((f) => f.shadow && f.rule_id === filter.rule_id);
    if (finding) label.push(h("span", "badge shadow", nameOf(wouldHave, finding.action)));
  }
  return rows;
}
