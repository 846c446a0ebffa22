// Drafts. They stay with this tab until they are published or discarded, also across a reload.

/** @import {Content, Edit, Outline, Problem, RuleSet} from "../lib/types.js" */
import { call, getRuleSet } from "../lib/api.js";

const PREFIX = "draft:";
const UNDO_STEPS = 50;

/** @type {Map<string, Draft>} */
const drafts = new Map();

export class Draft {
  /** @type {Content[]} */
  earlier = [];
  /** The examples that failed at the last review. @type {Problem[]} */
  failures = [];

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

/**
 * Combines two editors' changes. Of a file that both changed, it keeps yours and says so.
 * @param {Content} base
 * @param {Content} yours
 * @param {Content} theirs
 * @returns {Promise<{content: Content, contested: string[]}>}
 */
export async function combined(base, yours, theirs) {
  /** @type {Content} */
  const { source } = await call("POST", "console/merge", { base: base.source, yours: yours.source, theirs: theirs.source });
  const own = changedFiles(yours, base);
  const contested = Object.keys(changedFiles(theirs, base)).filter((name) => name in own && own[name] !== theirs.files[name]);
  return { content: { source, files: { ...yours.files, ...theirs.files, ...own } }, contested };
}

/** @param {Content} content @param {Content} other @returns {Content["files"]} */
export function changedFiles(content, other) {
  return Object.fromEntries(Object.entries(content.files).filter(([name, bytes]) => other.files[name] !== bytes));
}

/** @param {Content} content @returns {Promise<Outline>} */
export async function outlineOf(content) {
  /** @type {Partial<Outline>} */
  const outline = await call("POST", "console/outline", contentOf(content));
  return {
    source: content.source,
    readable: false,
    mode: "",
    rules: [],
    problems: [],
    notes: [],
    files: [],
    models: [],
    builtins: [],
    ...outline,
  };
}

/**
 * Wherever a list is expected, one value will do.
 * @param {unknown} value
 * @returns {string[]}
 */
export function textsOf(value) {
  return [value]
    .flat()
    .filter((item) => typeof item === "string" && item !== "")
    .map(String);
}

/** @param {unknown} value @param {string[]} path @returns {unknown} */
export function valueAt(value, path) {
  return path.reduce((inner, key) => (inner instanceof Object ? Reflect.get(inner, key) : undefined), value);
}

for (const key of Object.keys(sessionStorage).filter((name) => name.startsWith(PREFIX))) {
  const { base, content } = JSON.parse(sessionStorage.getItem(key) ?? "");
  drafts.set(key.slice(PREFIX.length), new Draft(key.slice(PREFIX.length), base, content));
}

// Closing the tab loses its drafts, and a page cannot tell that from a reload.
addEventListener("beforeunload", (event) => {
  if (draftNames().length > 0) event.preventDefault();
});
addEventListener("signout", () => drafts.clear());
