// The last look before publishing.

/** @import {Draft} from "./draft.js" */
import { call, getRuleSet, reasonOf, ruleSetNames, ruleSetPath } from "../lib/api.js";
import { builtins } from "../lib/builtins.js";
import { h } from "../lib/dom.js";
import { language, t, worded } from "../lib/i18n.js";
import { translate } from "../lib/messages.js";
import { redraw } from "../lib/route.js";
import { button, dialog, failure, notice, section } from "../lib/ui.js";
import { showConflict } from "./conflict.js";
import { newRuleSet } from "./create.js";
import { diffView } from "./diff.js";
import { outlineOf } from "./draft.js";
import { announce, inForceText } from "./history.js";
import { lineLink, problemList } from "./problems.js";

/** @typedef {ReturnType<typeof dialog>} Dialog */

/** @param {Draft} draft @returns {Promise<void>} */
export async function review(draft) {
  const panel = dialog(t("Publish {name}", { name: draft.name }), "wide");
  const back = button(t("Keep editing"), panel.close);
  panel.element.addEventListener("close", redraw);
  panel.show(h("p", { class: "muted", role: "status" }, t("Trying the examples…")), back);
  await showReview(panel, draft).catch((error) => panel.show(failure(error), back));
}

/** @param {Dialog} panel @param {Draft} draft @returns {Promise<void>} */
async function showReview(panel, draft) {
  const reviewed = draft.content;
  const [latest, outline] = await Promise.all([getRuleSet(draft.name), outlineOf(draft.name, reviewed)]);
  if (latest.etag !== draft.base.etag && outline.readable)
    return showConflict(panel, draft, latest, () => showReview(panel, draft));
  if (await renames(draft, outline)) return refuseRename(panel, draft, outline.name);

  const { problems, notes, files: named } = outline;
  const files = Object.entries(reviewed.files).filter(([name]) => problems.length > 0 || named.includes(name));
  const content = { source: reviewed.source, files: Object.fromEntries(files) };
  /** @type {ExampleResult[]} */
  const examples = problems.length > 0 ? [] : await call("POST", "console/examples", { name: draft.name, ...content });
  draft.failures = examples.filter((example) => example.message);

  const publish = async () => {
    try {
      /** @type {{rule_set: RuleSet, unsaved: string}} */
      const { rule_set, unsaved } = await call("PUT", ruleSetPath(draft.name), { ...content, etag: draft.base.etag });
      // The dialog may have been closed, and the draft changed, while this was on its way.
      draft.rebase({ ...rule_set, ...content }, draft.content === reviewed ? content : draft.content);
      panel.close();
      announce(inForceText(rule_set), unsaved);
    } catch (error) {
      if (reasonOf(error) === "STALE_ETAG") return showReview(panel, draft);
      throw error;
    }
  };
  const changes = section(t("Changes"), await diffView(draft.base, content));
  const results = problems.length === 0 && exampleResults(draft.name, examples);
  const passed = examples.filter((example) => resultOf(example) === "ok").length;
  panel.show(
    [
      problemList(draft.name, problems),
      // Below a long diff, nobody would see that a word blocks ordinary talk.
      ...notes.filter(firesOnTalk).map((note) => notice("warn", noteText(note))),
      ...(draft.failures.length > 0 ? [results, changes] : [changes, results]),
      problems.length === 0 && warnings(outline),
    ],
    [
      examples.length > 0 &&
        h("small", "muted apart", t("Examples: {passed} of {all} as expected", { passed, all: examples.length })),
      button(t("Keep editing"), panel.close),
      h("button", { class: "primary", disabled: problems.length + draft.failures.length > 0 }, t("Publish")),
    ],
    publish,
  );
}

/** A name key that was published as it is may stay. @param {Draft} draft @param {Outline} outline @returns {Promise<boolean>} */
async function renames({ name, base }, outline) {
  return outline.name !== "" && outline.name !== name && outline.name !== (await outlineOf(name, base)).name;
}

/** @param {Dialog} panel @param {Draft} draft @param {string} wanted @returns {void} */
function refuseRename(panel, draft, wanted) {
  const names = { name: draft.name, wanted };
  const why = t(
    "The YAML says that this is {wanted}, but it is {name}. Put the name back, or make a copy under the new name.",
    names,
  );
  panel.show(
    notice("bad", h("strong", {}, t("A rule set cannot be renamed")), h("p", {}, why)),
    [button(t("Keep editing"), panel.close), h("button", "primary", t("Make a copy"))],
    async () => newRuleSet(await ruleSetNames(), wanted, draft.name),
  );
}

/** @param {Problem} note @returns {boolean} */
function firesOnTalk(note) {
  return note.message?.code === "COMMON_KEYWORDS";
}

/** @param {Problem} note @returns {string} */
function noteText({ rule, message }) {
  return rule ? `${rule}: ${translate(message)}` : translate(message);
}

/** @param {Outline} outline @returns {HTMLElement | false} */
function warnings({ notes, rules }) {
  // The server's note on missing builtins speaks of YAML, so it is told here by the names of the switches.
  const lines = notes.filter((note) => note.message?.code !== "MISSING_BUILTINS" && !firesOnTalk(note)).map(noteText);
  const off = builtins
    .filter(({ name }) => !rules.some((rule) => rule.builtin === name && rule.enabled))
    .map(({ title }) => worded(title));
  if (off.length > 0)
    lines.push(t("These built-in checks are off: {names}.", { names: new Intl.ListFormat(language()).format(off) }));
  const notices = lines.map((line) => notice("warn", line));
  return notices.length > 0 && section(t("Worth knowing"), notices);
}

/** @param {ExampleResult} example @returns {"failed" | "skipped" | "ok"} */
function resultOf({ message, skipped }) {
  return message ? "failed" : skipped ? "skipped" : "ok";
}

/** @param {string} ruleSet @param {ExampleResult[]} examples @returns {HTMLElement} */
function exampleResults(ruleSet, examples) {
  /** @type {(example: ExampleResult, tone: string, result: string, why?: string) => HTMLElement} */
  const row = ({ rule, line, text, match }, tone, result, why) => {
    const expectation = h("p", "muted small", `${rule} · ${match ? t("must hit") : t("must pass")}`);
    const cause = why && h("p", "small", lineLink(ruleSet, line), " ", why);
    return h("li", {}, h("span", `badge ${tone}`, result), h("div", "grow", h("p", "prose", text), expectation, cause));
  };
  const { failed = [], skipped = [], ok = [] } = Object.groupBy(examples, resultOf);
  const rows = [
    ...failed.map((example) => row(example, "block", t("Failed"), translate(example.message))),
    ...skipped.map((example) => row(example, "rewrite", t("Not tried"), t("Its model did not answer."))),
    ...ok.map((example) => row(example, "allow", t("OK"))),
  ];
  return section(
    t("Examples"),
    rows.length > 0
      ? h("ul", "findings", rows)
      : h("p", "muted", t("No rule has examples. They catch a mistake before it is published.")),
  );
}
