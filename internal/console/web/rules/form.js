// The form that adds or changes one rule. It writes only the keys that were changed.

/** @import {Control} from "./controls.js" */
/** @import {Editor} from "./page.js" */
import { call, getRuleSet } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { t } from "../lib/i18n.js";
import { translate } from "../lib/messages.js";
import { button, dialog, notice, toast } from "../lib/ui.js";
import { nameOf } from "../lib/words.js";
import { kindOf, kinds, textsOf } from "./catalog.js";
import { Controls } from "./controls.js";
import { edited, outlineOf } from "./draft.js";
import { switchEdits, withOwn } from "./override.js";
import { wordListForm } from "./wordlist.js";

/** @param {Editor} editor @param {string} kind @returns {Promise<void>} */
export function newRule(editor, kind) {
  let n = 1;
  while (editor.outline.rules.some(({ id }) => id === `${kind}-${n}`)) n++;
  const id = `${kind}-${n}`;
  /** @type {Record<string, object>} */
  const firstKeys = { list: { keywords_file: [] }, judge: { judge: { model: editor.outline.models[0] } } };
  return editRule(editor, {
    id,
    line: 0,
    matcher: kind === "list" ? "keywords" : kind,
    builtin: "",
    scope: ["input", "output"],
    action: "block",
    severity: "medium",
    shadow: false,
    keywords: { count: 0, sample: [] },
    written: { id, ...firstKeys[kind] },
    enabled: true,
    index: -1,
    from: "",
    overrides: false,
    has_files: false,
    locked: false,
  });
}

/** @param {Editor} editor @param {Rule} rule One that is not in the outline is added. @returns {Promise<void>} */
export async function editRule({ draft, outline, keep }, rule) {
  const isNew = !outline.rules.includes(rule);
  const files = rule.from && rule.has_files ? (await getRuleSet(rule.from)).files : draft.content.files;
  const kind = kindOf(rule);
  const { show, close } = dialog(
    isNew ? t("New rule: {kind}", { kind: nameOf(kinds, kind) }) : t("Edit {name}", { name: rule.id }),
  );
  if (kind === "judge" && isNew && outline.models.length === 0) {
    const why = t(
      "A plain-language rule is judged by a model, and this server has none. Ask whoever runs it to add one under “models” in its config file.",
    );
    show(notice("info", why), button(t("Close"), close));
    return;
  }
  const make = new Controls(rule, outline.models);
  const [matcher, outcome, extras] = [make.matcher(), make.outcome(), make.extras()];
  const list = kind === "list" ? wordListForm(outline, rule, files) : undefined;

  const save = async () => {
    const upload = (await list?.files()) ?? {};
    const changes = [...(list?.controls ?? []), ...matcher, ...outcome, ...extras].flatMap((c) => c.edits());
    if (!isNew && changes.length + Object.keys(upload).length === 0) return close();
    const own = await withOwn(outline.content, outline.rules, rule);
    const edits = changes.map((edit) => ({ ...edit, path: ["rules", own.index, ...edit.path] }));
    const content = await edited({ ...own.content, files: { ...own.content.files, ...upload } }, edits);
    const after = await outlineOf(draft.name, content);
    const saved = after.rules.find(({ index }) => index === own.index) ?? rule;
    const problems = after.problems.filter((problem) => problem.rule === saved.id);
    if (problems.length > 0) throw new Error(problems.map(({ message }) => translate(message)).join("\n"));
    const tidy = after.problems.length === 0 && lostExceptions(rule, saved);
    await keep(tidy ? await withoutFailingPasses(draft.name, content, saved) : content, close, `edit-${saved.id}`);
  };
  const switchOff = async () => keep(await edited(outline.content, switchEdits([rule], false)), close, "undo");
  const remove = async () => keep(await edited(outline.content, [{ op: "remove", path: ["rules", rule.index] }]), close, "undo");

  /** @type {(controls: Control[]) => HTMLElement} */
  const grid = (controls) =>
    h(
      "div",
      "form-grid",
      controls.map((c) => c.element),
    );
  const filled = ["except", "except_regex", "replacement", "examples"].some((key) => rule.written[key]);
  show(
    [
      rule.from &&
        notice(
          "info",
          t("This rule comes from {name}. Saving a change makes your own copy, which no longer follows it.", { name: rule.from }),
        ),
      list?.element,
      matcher.length > 0 && grid(matcher),
      grid(outcome),
      h("details", { open: filled }, h("summary", {}, t("Exceptions, examples and more")), grid(extras)),
    ],
    [
      !isNew &&
        !rule.from &&
        button(rule.overrides ? t("Use the inherited rule") : t("Remove rule"), remove, { class: "quiet danger apart" }),
      rule.from && button(t("Switch off"), switchOff, { class: "quiet danger apart" }),
      button(t("Cancel"), close),
      h("button", "primary", isNew ? t("Add to draft") : t("Save to draft")),
    ],
    save,
  );
}

/** @param {Rule} before @param {Rule} after @returns {boolean} */
function lostExceptions(before, after) {
  return ["except", "except_regex"].some((key) => textsOf(before, key).some((entry) => !textsOf(after, key).includes(entry)));
}

/**
 * A false hit leaves an exception and a pass example. Without the first, the second would stop every publish.
 * @param {string} name
 * @param {Content} content
 * @param {Rule} rule
 * @returns {Promise<Content>}
 */
async function withoutFailingPasses(name, content, rule) {
  /** @type {ExampleResult[]} */
  const results = await call("POST", "console/examples", { name, ...content });
  const passes = results.filter((example) => example.rule === rule.id && !example.match);
  const failing = passes.flatMap((example, i) => (example.message ? i : []));
  if (failing.length === 0) return content;
  const path = ["rules", rule.index, "examples", "pass"];
  const emptied = Object.keys(Object(rule.written.examples)).length === 1 ? path.slice(0, -1) : path;
  const paths = failing.length === passes.length ? [emptied] : failing.toReversed().map((i) => [...path, i]);
  const tidied = await edited(
    content,
    paths.map((at) => ({ op: "remove", path: at })),
  );
  toast(t("The examples that needed the exception were removed with it."));
  return tidied;
}
