// Rules: one rule set's draft, as forms or as YAML, and its history.

/** @import {Draft} from "./draft.js" */
import { call, listRuleSets, UNPUBLISHED } from "../lib/api.js";
import { download, fill, focusKey, h } from "../lib/dom.js";
import { dotted, moment, t } from "../lib/i18n.js";
import { go, link, redraw, setAddress } from "../lib/route.js";
import { session } from "../lib/session.js";
import { button, confirmThen, emptyCard, field, heading, notice, run, sameLabels, select } from "../lib/ui.js";
import { newRuleSet } from "./create.js";
import { draftNames, edited, lastOpened, openDraft, outlineOf, setLastOpened } from "./draft.js";
import { historyView, inForceText } from "./history.js";
import { listView } from "./list.js";
import { review } from "./review.js";
import { yamlView } from "./yaml.js";

/**
 * What the forms work on. Edits name rules by their place, so each must be made on the outline's content, which is what is shown.
 * @typedef {object} Editor
 * @property {Draft} draft
 * @property {Outline} outline
 * @property {(edits: Edit[]) => Promise<void>} apply
 * @property {(content: Content, close: () => void, focus: string) => Promise<void>} keep Ends a form with its result.
 */

/** @param {Record<string, string>} params @param {AbortSignal} left @returns {Promise<Child>} */
export async function rulesPage(params, left) {
  const published = (await listRuleSets(false)).map((set) => set.name);
  const names = [...published, ...draftNames()];
  const name =
    params.set ?? (names.includes(lastOpened()) ? lastOpened() : (names[0] ?? session.caller?.rule_sets[0] ?? "default"));
  const draft = await openDraft(name);
  setLastOpened(name);

  const tab = ["yaml", "history"].includes(params.tab ?? "") ? params.tab : "";
  const [body, bar] = [h("div", "stack"), h("div", "card draft-bar")];
  const drawBar = () => fill(bar, draft.changed && draftTools(draft, tab === ""));
  if (tab === "history") fill(body, await historyView(draft));
  else if (!draft.changed && draft.base.etag === UNPUBLISHED) fill(body, unpublished(name, published));
  else if (tab === "yaml") fill(body, await yamlView(draft, Number(params.line), drawBar, left));
  else await drawForms(draft, body, drawBar, left);
  drawBar();

  const picker = select("set", sameLabels([...names, name].sort()), name, {
    "data-key": "set",
    change: () => go("rules", { set: picker.value }),
  });
  const tabs = [
    ["", t("Rules")],
    ["yaml", "YAML"],
    ["history", t("History")],
  ].map(([value = "", label]) =>
    h(
      "a",
      { href: link("rules", { set: name, tab: value }), "aria-current": value === tab && "page", "data-key": `tab-${value}` },
      label,
    ),
  );
  if (params.review && !left.aborted) {
    setAddress("rules", { set: name });
    run(bar, () => review(draft));
  }
  const outdated = draft.changed && draft.latest.etag !== draft.base.etag;
  return [
    heading(
      t("Rules"),
      t("Changes go into your draft. Nothing is in force until you publish it."),
      field(t("Rule set"), picker),
      button(t("New rule set"), () => newRuleSet(published, names.includes(name) ? "" : name)),
      names.includes(name) &&
        h(
          "div",
          "row",
          button(t("Copy or rename"), () => newRuleSet(published, "", name), { class: "quiet" }),
          button(t("Download"), () => downloadRuleSet(draft), { class: "quiet" }),
        ),
    ),
    h("div", "row tabs", h("nav", { "aria-label": t("Rule set") }, tabs), h("span", "muted small", publishedLine(draft))),
    outdated &&
      notice("warn", t("This rule set has changed since you began your draft. You can combine the two when you review.")),
    body,
    bar,
  ];
}

/** @param {Draft} draft @param {HTMLElement} body @param {() => void} drawn @param {AbortSignal} left @returns {Promise<void>} */
async function drawForms(draft, body, drawn, left) {
  /** @type {Outline} */
  let outline;
  const show = async () => {
    outline = await outlineOf(draft.name, draft.content);
    fill(body, listView({ draft, outline, apply, keep }));
    drawn();
  };
  // A form can outlive its page. The next page must learn of its change, or the next form would undo it.
  /** @type {() => Promise<void>} */
  const draw = async () => (left.aborted ? redraw() : show());
  /** @type {Editor["apply"]} */
  const apply = (edits) =>
    run(body, async () => {
      if (draft.content.source === outline.content.source) draft.set(await edited(draft.content, edits));
      await draw();
    });
  /** @type {Editor["keep"]} */
  const keep = async (content, close, focus) => {
    draft.set(content);
    await draw();
    close();
    focusKey(focus);
  };
  await show();
}

/** @param {Draft} draft @param {boolean} withUndo @returns {HTMLElement} */
function draftTools(draft, withUndo) {
  /** @type {(change: () => void) => () => void} */
  const andRedraw = (change) => () => {
    change();
    redraw();
  };
  const discard = () =>
    confirmThen(
      t("Discard"),
      t("Your unpublished drafts will be discarded: {names}.", { names: draft.name }),
      t("Discard"),
      andRedraw(() => draft.rebase(draft.latest)),
    );
  return h(
    "div",
    "row",
    h("strong", "grow", h("span", "dot"), t("Unpublished draft")),
    withUndo &&
      draft.earlier.length > 0 &&
      button(
        t("Undo"),
        andRedraw(() => draft.undo()),
        { class: "quiet", "data-key": "undo" },
      ),
    button(t("Discard"), discard, { class: "quiet" }),
    h("a", { class: "button", href: link("try", { set: `draft:${draft.name}` }) }, t("Try it")),
    button(t("Review and publish"), () => review(draft), { class: "primary", "data-key": "review" }),
  );
}

/** Saves what the page shows, so the draft if there is one. @param {Draft} draft @returns {Promise<void>} */
async function downloadRuleSet({ name, content }) {
  const { files: named, readable } = await outlineOf(name, content);
  const files = Object.entries(content.files).filter(([file]) => !readable || named.includes(file));
  if (files.length === 0) return download(`${name}.yaml`, new Blob([content.source], { type: "application/yaml" }));
  /** @type {string} */
  const packed = await call("POST", "console/archive", { name, source: content.source, files: Object.fromEntries(files) });
  download(`${name}.zip`, new Blob([Uint8Array.from(atob(packed), (byte) => byte.charCodeAt(0))], { type: "application/zip" }));
}

/** @param {Draft} draft @returns {string} */
function publishedLine({ latest }) {
  if (latest.builtin) return t("The built-in rule set is in force");
  if (!latest.update_time) return t("Not published");
  return dotted([inForceText(latest), latest.author, moment(latest.update_time)]);
}

/** @param {string} name @param {string[]} names @returns {HTMLElement} */
function unpublished(name, names) {
  const create = button(t("New rule set"), () => newRuleSet(names, name), { class: "primary" });
  return emptyCard(
    t("Not published"),
    t("No rule set of this name is in force. Create it, or bring it back from its history."),
    create,
  );
}
