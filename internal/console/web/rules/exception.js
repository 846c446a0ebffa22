// Turns a false hit into an exception and a pass example, in the rule set's draft.

/** @import {Child} from "../lib/dom.js" */
/** @import {Content, Edit, Finding} from "../lib/types.js" */
import { check } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { t } from "../lib/i18n.js";
import { go } from "../lib/route.js";
import { may } from "../lib/session.js";
import { button, dialog, field, notice, textArea } from "../lib/ui.js";
import { builtinOf, takesExceptions } from "./catalog.js";
import { edited, openDraft, outlineOf } from "./draft.js";
import { around, asArguments, excuse, PLACEHOLDER } from "./excuse.js";

/**
 * @typedef {object} Sample A message that was hit, as far as it is known.
 * @property {string} ruleSet
 * @property {string} stage
 * @property {string} text
 * @property {string} tool
 * @property {string} prompt
 * @property {Finding[]} findings Those of the whole message.
 */

/** More would be no exception but another rule. */
const MOST_PHRASES = 10;

/** @param {Sample} sample @param {string} ruleId @returns {Child} */
export function exceptionButton(sample, ruleId) {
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
  const outline = await outlineOf(draft.content);
  const { rules, problems } = outline;
  if (problems.length > 0) throw new Error(t("Your draft of {name} has problems. Mend or discard it first.", { name: ruleSet }));
  const index = rules.findIndex(({ id }) => id === ruleId);
  const rule = rules[index];
  if (!rule) throw new Error(t("{name} no longer has this rule.", { name: ruleSet }));
  const isJudge = rule.matcher === "judge";
  if (!takesExceptions(outline, rule) && !isJudge)
    throw new Error(t("This kind of rule takes no exceptions. Change the rule itself."));
  const needsPrompt = builtinOf(outline, rule)?.needs_prompt;
  if (needsPrompt && !prompt)
    throw new Error(t("Records do not keep the system prompt. Check the reply with it on the Try page, and excuse it there."));

  const text = stage === "tool_call" ? asArguments(sample.text) : sample.text;
  const readsCall = rule.scope.join() === "tool_call" && builtinOf(outline, rule)?.fixed_scope;
  if (readsCall && text !== sample.text) return false;
  /** A record's spans do not fit its excerpt, so the text is tried again. @type {(content: Content) => Promise<Finding[]>} */
  const hitsOf = async (content) => {
    const fields = { draft: content, system_prompt: prompt, ...(stage.startsWith("tool") && { name: tool }) };
    return (await check(stage, text, fields)).decision.findings.filter((f) => f.rule_id === ruleId);
  };
  // A judge has no exceptions. Its example fails until the prompt is mended, and so points the way.
  const hits = isJudge ? [] : await hitsOf(draft.content);
  if (!isJudge && hits.length < Math.max(1, sample.findings.filter((f) => f.rule_id === ruleId).length)) return false;
  const excused = hits.slice(0, MOST_PHRASES);
  /** @type {Edit[]} */
  const edits = [];
  for (const hit of excused) {
    const exception = excuse(rule, stage, text, hit);
    if (!exception) return false;
    edits.push({ op: "append", path: ["rules", index, exception[0]], value: exception[1] });
  }
  /** @type {unknown[]} */
  let examples = [text];
  if (readsCall) examples = [{ name: tool, arguments: text }];
  else if (needsPrompt) examples = [{ text, system_prompt: prompt }];
  // An argument alone reads the same at any stage.
  else if (stage === "tool_call" && excused.length > 0) examples = excused.map((hit) => around(stage, text, hit).join(""));
  for (const value of examples) edits.push({ op: "append", path: ["rules", index, "examples", "pass"], value });
  const content = await edited(draft.content, edits);
  // An example is tried only at its rule's first stage, which need not be this one.
  if (!isJudge && (await hitsOf(content)).length > 0)
    throw new Error(t("No exception could be drafted for this text. Change the rule itself."));
  draft.set(content);
  go("rules", { set: ruleSet, review: "now" });
  return true;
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
      if (!(await draftException({ ...sample, text: text.value, findings: [] }, ruleId)))
        throw new Error(t("Something is still missing, or {name} does not hit this text.", { name: ruleId }));
    },
  );
  // Typing then replaces the mask.
  const mask = PLACEHOLDER.exec(text.value) ?? /\*+/.exec(text.value);
  if (mask) text.setSelectionRange(mask.index, mask.index + mask[0].length);
}
