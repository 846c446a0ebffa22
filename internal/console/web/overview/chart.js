// Charts made of plain boxes, so that they fit any width and keep their text sharp.

import { fill, h } from "../lib/dom.js";
import { t } from "../lib/i18n.js";

/** @typedef {{name: string, tone: string, values: number[]}} Series */

/**
 * @typedef {object} Chart
 * @property {string} title
 * @property {string[]} labels One for each column.
 * @property {Series[]} series From the bottom up, or from the left.
 * @property {(value: number) => string} format
 * @property {(column: number) => string} href Where a column's records are.
 * @property {"stacked" | "nested" | "grouped"} layout Nested series each include the one before, as percentiles do.
 */

/**
 * Rounds up to a value whose half is round too.
 * @param {number} value
 * @returns {number}
 */
function roundTop(value) {
  const unit = 10 ** Math.floor(Math.log10(value || 1));
  return ([2, 4, 6, 8].find((step) => step * unit >= value) ?? 10) * unit;
}

/**
 * Pointing, or the arrow keys, put a column's figures in the legend. A click, or Enter, opens its records.
 * @param {Chart} chart
 * @returns {HTMLElement}
 */
export function columnChart({ title, labels, series, format, href, layout }) {
  const heights = labels.map((_, i) =>
    series.map((s, n) => (s.values[i] ?? 0) - (layout === "nested" ? (series[n - 1]?.values[i] ?? 0) : 0)),
  );
  const top = roundTop(Math.max(...heights.flatMap((parts) => (layout === "grouped" ? parts : parts.reduce((a, b) => a + b)))));
  const columns = heights.map((parts, i) => {
    const bars = parts.map((height, n) => {
      const bar = h("span", `fill ${series[n]?.tone}`);
      bar.style.height = `${(100 * height) / top}%`;
      return height > 0 && bar;
    });
    return h("a", { class: `column ${layout}`, href: href(i), tabindex: -1, pointerenter: () => point(i) }, bars);
  });
  const legend = h("div", { class: "row legend", "aria-live": "polite" });
  let at = -1;
  /** @param {number} index -1 for none. */
  const point = (index) => {
    columns[at]?.classList.remove("pointed");
    at = index;
    columns[at]?.classList.add("pointed");
    const keys = series.map((s) =>
      h("span", {}, h("i", `fill ${s.tone}`), s.name, at >= 0 && h("b", {}, format(s.values[at] ?? 0))),
    );
    fill(legend, keys, h("span", "when", labels[at]));
  };
  point(-1);

  const hint = t("{title}. The arrow keys read the figures, and Enter opens the records.", { title });
  const plot = h(
    "div",
    {
      class: "plot",
      tabindex: 0,
      role: "img",
      "data-key": `chart-${title}`,
      "aria-label": hint,
      focus: () => at < 0 && point(labels.length - 1),
      blur: () => point(-1),
    },
    columns,
  );
  plot.addEventListener("pointerleave", (event) => event.pointerType === "mouse" && point(-1));
  plot.addEventListener("keydown", ({ key }) => {
    if (key === "Enter") columns[at]?.click();
    if (key === "ArrowLeft") point(Math.max(at - 1, 0));
    if (key === "ArrowRight") point(Math.min(at + 1, labels.length - 1));
  });
  const scale = h(
    "div",
    "scale",
    [format(top), format(top / 2), "0"].map((label) => h("span", {}, label)),
  );
  const axis = h(
    "div",
    "axis",
    [0, labels.length >> 1, labels.length - 1].map((i) => h("span", {}, labels[i])),
  );
  return h("div", "stack tight", legend, h("div", "chart", scale, plot, axis));
}

/**
 * @param {{label: Child, value: number, shown: string, href: string}[]} rows Largest first.
 * @param {string} tone
 * @returns {HTMLElement | false}
 */
export function rankChart(rows, tone) {
  const items = rows.map(({ label, value, shown, href }, i) => {
    const bar = h("span", `fill ${tone}`);
    bar.style.width = `${(100 * value) / (rows[0]?.value ?? 1)}%`;
    return h(
      "li",
      {},
      h("a", { href, "data-key": `rank-${tone}-${i}` }, h("span", "row", label), h("b", {}, shown), h("span", "track", bar)),
    );
  });
  return items.length > 0 && h("ol", "ranking", items);
}
