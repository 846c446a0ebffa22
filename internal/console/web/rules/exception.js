// Turns a false hit into an exception and a pass example, in the rule set's draft.

/** @import {Exception} from "./excuse.js" */
import { check, recordPage } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { listOf, t } from "../lib/i18n.js";
import { go } from "../lib/route.js";
import { may } from "../lib/session.js";
import { andMore, button, dialog, field, notice, radioCard, textArea } from "../lib/ui.js";
import { builtinOf, takesExceptions, textsOf } from "./catalog.js";
import { edited, openDraft, outlineOf } from "./draft.js";
import { around, asArguments, exceptionText, narrowException, wideException } from "./excuse.js";
import { withOwn } from "./override.js";

/**
 * A message that was hit, as far as it is known. If masked, its text has a mask in place of some of it.
 * The findings are those of the whole message.
 * @typedef {Message & {ruleSet: string, masked?: boolean, findings: Finding[]}} Sample
 */

/** More would be no exception but another rule. */
const MOST_PHRASES = 10;
const SHOWN_FREED = 5;

/** @param {Sample} sample @param {Finding} finding @returns {Child} */
export function exceptionButton(sample, { rule_id: ruleId, category }) {
  // A ban is no rule.
  if (ruleId === "banned-user" && category === "banned") return null;
  const draftIt = async () => (await draftException(sample, ruleId)) || askForText(sample, ruleId);
  return may("admin") && button(t("False hit?"), draftIt, { class: "small", title: t("Draft an exception with a pass example") });
}

/**
 * @param {Sample} sample
 * @param {string} ruleId
 * @returns {Promise<boolean>} Whether the sample was enough to go on.
 */
async function draftException(sample, ruleId) {
  const { ruleSet, stage, tool, prompt } = sample;
  const draft = await openDraft(ruleSet);
  const { rules, problems } = await outlineOf(ruleSet, draft.content);
  if (problems.length > 0) throw new Error(t("Your draft of {name} has problems. Mend or discard it first.", { name: ruleSet }));
  const rule = rules.find(({ id, enabled }) => id === ruleId && enabled);
  if (!rule) throw new Error(t("{name} no longer has this rule.", { name: ruleSet }));
  const isJudge = rule.matcher === "judge";
  if (!takesExceptions(rule) && !isJudge) throw new Error(t("This kind of rule takes no exceptions. Change the rule itself."));
  const builtin = builtinOf(rule);
  if (builtin?.needs_prompt && !prompt)
    throw new Error(t("Records do not keep the system prompt. Check the reply with it on the Try page, and excuse it there."));

  const text = stage === "tool_call" ? asArguments(sample.text) : sample.text;
  const readsCall = builtin?.excuse === "call";
  if (!sample.text || sample.masked || (readsCall && text !== sample.text)) return false;
  /** A record's spans do not fit its excerpt, so the text is tried again. @type {(content: Content) => Promise<Finding[]>} */
  const hitsOf = async (content) =>
    (await check({ ...sample, text }, { draft: content })).decision.findings.filter((f) => f.rule_id === ruleId);
  // A judge has no exceptions. Its example fails until the prompt is mended, and so points the way.
  const hits = isJudge ? [] : await hitsOf(draft.content);
  if (!isJudge && hits.length < Math.max(1, sample.findings.filter((f) => f.rule_id === ruleId).length)) return false;
  const excused = hits.slice(0, MOST_PHRASES);
  const narrow = excused.flatMap((hit) => narrowException(builtin, stage, text, hit) ?? []);
  if (narrow.length < excused.length) return false;
  const wide = builtin?.excuse ? [] : excused.flatMap((hit) => wideException(stage, text, hit) ?? []);
  /** @type {unknown[]} */
  let examples = [text];
  if (readsCall) examples = [{ name: tool, arguments: text }];
  else if (builtin?.needs_prompt) examples = [{ text, system_prompt: prompt }];
  // An argument alone reads the same at any stage.
  else if (stage === "tool_call" && excused.length > 0) examples = excused.map((hit) => around(stage, text, hit).join(""));

  /** @param {Exception[]} exceptions */
  const add = async (exceptions) => {
    const own = await withOwn(draft.content, rules, rule);
    /** @type {(value: unknown, ...path: string[]) => Edit} */
    const append = (value, ...path) => ({ op: "append", path: ["rules", own.index, ...path], value });
    const edits = [
      ...exceptions.map(({ key, entry }) => append(entry, key)),
      ...examples.map((value) => append(value, "examples", "pass")),
    ];
    const content = await edited(own.content, edits);
    // An example is tried only at its rule's first stage, which need not be this one.
    if (!isJudge && (await hitsOf(content)).length > 0)
      throw new Error(t("No exception could be drafted for this text. Change the rule itself."));
    draft.set(content);
    go("rules", { set: ruleSet, review: "now" });
  };
  if (wide.length === 0 || wide.length < narrow.length) await add(narrow);
  else {
    const known = [...textsOf(rule, "examples.match"), ...(await recentHits(ruleSet, ruleId))];
    askHowWide(
      narrow,
      wide,
      known.filter((other) => other !== sample.text),
      add,
    );
  }
  return true;
}

/** @param {string} rule_set @param {string} rule_id @returns {Promise<string[]>} None while the store is down. */
async function recentHits(rule_set, rule_id) {
  const { records } = await recordPage({ rule_set, rule_id, page_size: "1000" }).catch(() => ({ records: [] }));
  return records.map((record) => record.excerpt);
}

/**
 * @param {Exception[]} narrow
 * @param {Exception[]} wide
 * @param {string[]} known Other texts that the rule hits.
 * @param {(chosen: Exception[]) => Promise<void>} add
 * @returns {void}
 */
function askHowWide(narrow, wide, known, add) {
  const { show, close } = dialog(t("What should pass?"));
  /** @type {(text: string) => string} */
  const folded = (text) =>
    text
      .normalize("NFKC")
      .toLowerCase()
      .replace(/[^\p{L}\p{N}]/gu, "");
  const freed = [...new Set(known)].filter((text) => wide.some(({ entry }) => folded(text).includes(folded(entry))));
  const [only, any] = [
    h("input", { type: "radio", name: "width", checked: true, autofocus: true }),
    h("input", { type: "radio", name: "width" }),
  ];
  /** @type {(text: string) => HTMLElement} */
  const message = (text) => h("p", "message", text);
  const phrases = listOf([...new Set(wide.map(({ entry }) => `“${entry}”`))]);
  show(
    [
      radioCard(only, t("Only this sentence"), [...new Set(narrow.map(({ entry }) => exceptionText(entry)))].map(message)),
      radioCard(
        any,
        t("Any message with {phrases}", { phrases }),
        h("p", "muted small", t("The hit no longer counts inside these words, whatever else the message says.")),
        h(
          "p",
          "small",
          freed.length > 0 ? t("It would also free these known hits:") : t("None of this rule's other recent hits has them."),
        ),
        h("div", "stack tight freed", freed.slice(0, SHOWN_FREED).map(message)),
        andMore(freed.length - SHOWN_FREED),
      ),
    ],
    [button(t("Cancel"), close), h("button", "primary", t("Add to draft"))],
    () => add(any.checked ? wide : narrow),
  );
}

/** @param {Sample} sample @param {string} ruleId @returns {void} */
function askForText(sample, ruleId) {
  const { show, close } = dialog(t("Draft an exception with a pass example"));
  const text = textArea("example", sample.text, { rows: 3, required: true, autofocus: true });
  const why = notice(
    "info",
    t("Part of the message was masked or left out, or the rule has changed since. Put back what is missing."),
  );
  const hint = t("It is stored with the rules, so leave out real secrets and personal data.");
  show(
    [why, field(sample.stage === "tool_call" ? t("Arguments, as JSON") : t("Message"), text, hint)],
    [button(t("Cancel"), close), h("button", "primary", t("Add to draft"))],
    async () => {
      if (!(await draftException({ ...sample, text: text.value, findings: [], masked: false }, ruleId)))
        throw new Error(t("Something is still missing, or {name} does not hit this text.", { name: ruleId }));
    },
  );
  // Typing then replaces the mask.
  const mask = /\[[A-Z][A-Z_\d]+\]/.exec(text.value) ?? /\*+/.exec(text.value);
  if (mask) text.setSelectionRange(mask.index, mask.index + mask[0].length);
}
