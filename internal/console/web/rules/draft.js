// Drafts. They stay with this tab until they are published or discarded, also across a reload.

import { call, getRuleSet } from "../lib/api.js";
import { session, signOuts } from "../lib/session.js";

const PREFIX = "draft:";
const UNDO_STEPS = 50;

/** @type {Map<string, Draft>} */
const drafts = new Map();

export class Draft {
  /** @type {Content[]} */
  earlier = [];
  /** The examples that failed at the last review. @type {Problem[]} */
  failures = [];
  /** By builtin, the ids of the rules that its switch last turned off. @type {Map<string, string[]>} */
  wereOn = new Map();

  /** @param {string} name @param {RuleSet} base What it was made from. @param {Content} [content] */
  constructor(name, base, content = base) {
    this.name = name;
    this.base = base;
    /** What is published, as far as is known. */
    this.latest = base;
    this.content = contentOf(content);
  }

  /** @returns {boolean} */
  get changed() {
    return this.content.source !== this.base.source || Object.keys(changedFiles(this.content, this.base)).length > 0;
  }

  /** @param {Content} content @param {boolean} [undoable] @returns {void} */
  set(content, undoable = true) {
    if (undoable) this.earlier = [...this.earlier, this.content].slice(-UNDO_STEPS);
    this.content = contentOf(content);
    this.failures = [];
    this.save();
  }

  /** @returns {void} */
  undo() {
    this.set(this.earlier.pop() ?? this.content, false);
  }

  /** @param {RuleSet} base @param {Content} [content] @returns {void} */
  rebase(base, content = base) {
    [this.base, this.latest, this.earlier] = [base, base, []];
    this.set(content, false);
  }

  /** @returns {void} */
  save() {
    sessionStorage.removeItem(PREFIX + this.name);
    try {
      if (this.changed) sessionStorage.setItem(PREFIX + this.name, JSON.stringify({ base: this.base, content: this.content }));
    } catch {
      // Too large for the storage. It stays in memory, and leaving the page warns.
    }
  }
}

/** @param {Content} content @returns {Content} */
function contentOf({ source, files }) {
  return { source, files };
}

/**
 * A draft with no changes follows what is published.
 * @param {string} name
 * @returns {Promise<Draft>}
 */
export async function openDraft(name) {
  const latest = await getRuleSet(name);
  const draft = drafts.get(name) ?? new Draft(name, latest);
  drafts.set(name, draft);
  if (!draft.changed && draft.base.etag !== latest.etag) draft.rebase(latest);
  draft.latest = latest;
  return draft;
}

/** Asks the server nothing. @param {string} name @returns {Draft | undefined} */
export function changedDraft(name) {
  return drafts.get(name)?.changed ? drafts.get(name) : undefined;
}

/** @returns {void} */
export function dropDrafts() {
  for (const name of drafts.keys()) sessionStorage.removeItem(PREFIX + name);
  sessionStorage.removeItem("rule-set");
  drafts.clear();
}

/** The rule set that was last opened in this tab. @returns {string} */
export function lastOpened() {
  return sessionStorage.getItem("rule-set") ?? "default";
}

/** @param {string} name @returns {void} */
export function setLastOpened(name) {
  sessionStorage.setItem("rule-set", name);
}

/** @returns {string[]} */
export function draftNames() {
  return [...drafts.values()].filter((draft) => draft.changed).map((draft) => draft.name);
}

/** @param {Content} content @param {Edit[]} edits @returns {Promise<Content>} */
export async function edited(content, edits) {
  /** @type {Content} */
  const { source } = await call("POST", "console/edit", { source: content.source, edits });
  return { source, files: content.files };
}

/** @param {Content} content @param {Content} other @returns {Content["files"]} */
export function changedFiles(content, other) {
  return Object.fromEntries(Object.entries(content.files).filter(([name, bytes]) => other.files[name] !== bytes));
}

/** @param {string} name @param {Content} content @returns {Promise<Outline>} */
export async function outlineOf(name, content) {
  /** An empty list is left out. @type {Omit<Outline, "content">} */
  const outline = await call("POST", "console/outline", { name, ...contentOf(content) });
  const empty = { rules: [], problems: [], notes: [], files: [], models: [] };
  return Object.assign(empty, outline, { content });
}

for (const key of Object.keys(sessionStorage).filter((name) => name.startsWith(PREFIX))) {
  const { base, content } = JSON.parse(sessionStorage.getItem(key) ?? "");
  drafts.set(key.slice(PREFIX.length), new Draft(key.slice(PREFIX.length), base, content));
}

// Closing the tab loses its drafts, and a page cannot tell that from a reload.
addEventListener("beforeunload", (event) => {
  if (draftNames().length > 0 && session.signOuts === signOuts()) event.preventDefault();
});
