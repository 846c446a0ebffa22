// What follows when someone else has published first.

/** @import {Draft} from "./draft.js" */
/** @import {Dialog} from "./review.js" */
import { call, UNPUBLISHED } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { listOf, t } from "../lib/i18n.js";
import { button, notice, radioCard, section } from "../lib/ui.js";
import { actions, modes, nameOf, severities, stages } from "../lib/words.js";
import { diffView } from "./diff.js";
import { changedFiles } from "./draft.js";

/** The keys that forms can set, as the forms call them. @type {Names} */
const keys = {
  mode: "Mode",
  notice: "Notice for blocked messages",
  strikes: "Strikes",
  limit: "Blocked messages",
  within: "Within",
  ban: "How long the ban lasts",
  extends: "Extends",
  id: "Name",
  keywords: "Keywords",
  keywords_file: "File",
  encoding: "Encoding",
  separator: "Separator",
  judge: "Plain language",
  prompt: "What is not allowed",
  model: "The model that judges",
  action: "On a hit",
  scope: "Applies to",
  severity: "Severity",
  replacement: "Text to use instead",
};
/** @type {Record<string, Names>} */
const values = { mode: modes, action: actions, scope: stages, severity: severities };

/** @param {Dialog} panel @param {Draft} draft @param {RuleSet} latest @param {() => Promise<void>} goOn @returns {Promise<void>} */
export async function showConflict(panel, draft, latest, goOn) {
  const base = draft.base.origin ?? draft.base;
  const back = button(t("Keep editing"), panel.close);
  /** @type {(content: Content) => Promise<void>} */
  const keep = (content) => {
    draft.rebase(latest, content);
    return goOn();
  };
  /** @type {(news: string) => HTMLElement} */
  const warning = (news) =>
    notice("warn", h("strong", {}, news), h("p", {}, t("Your draft is safe, and nothing was overwritten.")));
  if (latest.etag === UNPUBLISHED) {
    const buttons = [back, h("button", "primary", t("Go on with my draft"))];
    return panel.show(warning(t("This rule set was deleted while you were editing.")), buttons, () => keep(draft.content));
  }

  /** @type {Record<string, boolean>} */
  const keepTheirs = {};
  const { conflicts } = await combined(draft, base, latest, keepTheirs);
  panel.show(
    [
      warning(t("{name} changed this rule set while you were editing.", { name: latest.author || t("Someone") })),
      conflicts.length > 0 &&
        h(
          "section",
          "stack",
          h("h3", {}, t("You both changed these. Choose what to keep.")),
          conflicts.map((c) => question(c, keepTheirs)),
        ),
      section(t("Their changes"), await diffView(base, latest)),
    ],
    [back, h("button", "primary", t("Combine with my draft"))],
    async () => keep((await combined(draft, base, latest, keepTheirs)).content),
  );
}

/**
 * @param {Draft} draft
 * @param {Content} base
 * @param {Content} theirs
 * @param {Record<string, boolean>} keepTheirs By the conflicts' keys.
 * @returns {Promise<{content: Content, conflicts: Conflict[]}>}
 */
async function combined({ name: ruleSet, content: yours }, base, theirs, keepTheirs) {
  const sources = { base: base.source, yours: yours.source, theirs: theirs.source };
  /** @type {{source: string, conflicts: Conflict[]}} */
  const { source, conflicts } = await call("POST", "console/merge", { name: ruleSet, ...sources, keep_theirs: keepTheirs });
  const [own, others] = [changedFiles(yours, base), changedFiles(theirs, base)];
  const files = { ...yours.files, ...theirs.files, ...own };
  for (const [name, content] of Object.entries(others)) {
    if (!(name in own) || own[name] === content) continue;
    conflicts.push({ key: name, rule: name, path: [], yours: t("Your file"), theirs: t("Their file") });
    if (keepTheirs[name]) files[name] = content;
  }
  return { content: { source, files }, conflicts };
}

/** @param {Conflict} conflict @param {Record<string, boolean>} keepTheirs @returns {HTMLElement} */
function question({ key, rule, path, yours, theirs }, keepTheirs) {
  const title = [rule, ...path.map((step) => nameOf(keys, step))].filter(Boolean).join(" · ") || t("The whole rule set");
  /** @type {(label: string, value: unknown, isTheirs: boolean) => HTMLElement} */
  const option = (label, value, isTheirs) => {
    const change = () => {
      keepTheirs[key] = isTheirs;
    };
    const radio = h("input", { type: "radio", name: key, required: true, change });
    return radioCard(radio, label, h("p", "prose", described(path.at(-1) ?? "", value)));
  };
  return h(
    "fieldset",
    "field conflict",
    h("legend", {}, title),
    option(t("Keep mine"), yours, false),
    option(t("Keep theirs"), theirs, true),
  );
}

/** @param {string} key @param {unknown} value @returns {string} */
function described(key, value) {
  if (value === null) return t("Removed");
  if (typeof value === "boolean") return value ? t("On") : t("Off");
  if (Array.isArray(value)) return listOf(value.map((item) => described(key, item)));
  if (value instanceof Object)
    return Object.entries(value)
      .map(([inner, item]) => `${nameOf(keys, inner)}: ${described(inner, item)}`)
      .join("\n");
  const names = values[key];
  return names ? nameOf(names, String(value)) : String(value);
}
