// The draft as text, with each problem at its line.

/** @import {Draft} from "./draft.js" */
import { fill, h } from "../lib/dom.js";
import { t } from "../lib/i18n.js";
import { translate } from "../lib/messages.js";
import { failure, textArea } from "../lib/ui.js";
import { outlineOf } from "./draft.js";
import { problemList } from "./problems.js";

const PAUSE_MS = 400;

/**
 * @param {Draft} draft
 * @param {number} line Where to put the cursor, if anywhere.
 * @param {() => void} changed
 * @param {AbortSignal} left
 * @returns {Promise<Child>}
 */
export async function yamlView(draft, line, changed, left) {
  const box = textArea("source", "", { wrap: "off", "aria-label": "YAML", "aria-describedby": "yaml-status" });
  box.value = draft.content.source;
  const [numbers, bands] = [h("pre", { "aria-hidden": "true" }), h("div", { class: "bands", "aria-hidden": "true" })];
  const frame = h("div", "editor", numbers, h("div", "sheet", bands, box));
  const status = h("div", { id: "yaml-status" });
  // A text area turns every line break into \n.
  const newline = draft.content.source.includes("\r\n") ? "\r\n" : "\n";

  const number = () => {
    const count = box.value.split("\n").length;
    if (box.rows === count + 1 && numbers.firstChild) return;
    box.rows = count + 1;
    fill(numbers, Array.from({ length: count }, (_, i) => i + 1).join("\n"));
  };
  const inspect = async () => {
    const outline = await outlineOf(draft.name, draft.content);
    if (outline.content.source !== draft.content.source) return;
    const problems = [...outline.problems, ...draft.failures];
    const lines = box.value.split("\n");
    const marks = [...Map.groupBy(problems, (problem) => problem.line)].map(([at, same]) => {
      const band = h(
        "div",
        { class: "band", "data-line": at },
        h("span", {}, lines[at - 1]),
        h("small", {}, translate(same[0]?.message)),
      );
      band.style.top = `${at - 1}lh`;
      return at > 0 && band;
    });
    fill(bands, marks);
    box.ariaInvalid = String(problems.length > 0);
    fill(
      status,
      problemList(draft.name, problems) || h("p", "muted small", t("No problems found. The examples are tried when you review.")),
    );
  };

  let [timer, first] = [0, true];
  box.addEventListener("input", () => {
    // A whole sitting is one step for Undo; the text area has its own.
    draft.set({ ...draft.content, source: box.value.replaceAll("\n", newline) }, first);
    first = false;
    number();
    fill(bands);
    changed();
    clearTimeout(timer);
    timer = setTimeout(() => left.aborted || inspect().catch((error) => fill(status, failure(error))), PAUSE_MS);
  });
  box.addEventListener("scroll", () => {
    bands.style.translate = `${-box.scrollLeft}px`;
  });
  box.addEventListener("keydown", keepIndentation);
  number();
  await inspect().catch((error) => fill(status, failure(error)));
  if (line > 0) setTimeout(() => showLine(frame, box, line));
  return [frame, status];
}

/**
 * Tab is left to move the focus.
 * @this {HTMLTextAreaElement}
 * @param {KeyboardEvent} event
 * @returns {void}
 */
function keepIndentation(event) {
  if (event.key !== "Enter" || event.isComposing) return;
  const before = this.value.slice(0, this.selectionStart);
  const indent = /^ */.exec(before.slice(before.lastIndexOf("\n") + 1));
  // Unlike setRangeText, this keeps the browser's undo.
  if (document.execCommand("insertText", false, `\n${indent}`)) event.preventDefault();
}

/** @param {HTMLElement} frame @param {HTMLTextAreaElement} box @param {number} line @returns {void} */
function showLine(frame, box, line) {
  const end = box.value.split("\n", line).join("\n").length;
  box.focus({ preventScroll: true });
  box.setSelectionRange(end, end);
  frame.scrollTop = line * Number.parseFloat(getComputedStyle(box).lineHeight) - frame.clientHeight / 2;
}
