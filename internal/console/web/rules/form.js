// The form that adds or changes one rule. It writes only the keys that were changed.

/** @import {Content, Edit, Rule} from "../lib/types.js" */
/** @import {Control} from "./controls.js" */
/** @import {Editor} from "./list.js" */
import { focusKey, h } from "../lib/dom.js";
import { t } from "../lib/i18n.js";
import { translate } from "../lib/messages.js";
import { button, dialog, field, input, notice } from "../lib/ui.js";
import { nameOf } from "../lib/words.js";
import { kindOf, kinds } from "./catalog.js";
import { Controls } from "./controls.js";
import { edited, outlineOf, textsOf } from "./draft.js";

/** A request is at most 16 MiB in base64, and comparing sends two versions of a list. */
const MAX_LIST_BYTES = 5 << 20;

/** @param {Editor} editor @param {string} kind @returns {void} */
export function newRule(editor, kind) {
  let n = 1;
  while (editor.outline.rules.some(({ id }) => id === `${kind}-${n}`)) n++;
  editRule(editor, {
    id: `${kind}-${n}`,
    line: 0,
    matcher: kind === "list" ? "keywords" : kind,
    builtin: "",
    scope: ["input", "output"],
    action: "block",
    severity: "medium",
    shadow: false,
    keywords: { count: 0, sample: [] },
    written: kind === "list" ? { keywords_file: [] } : {},
  });
}

/** @param {Editor} editor @param {Rule} rule One that is not in the outline is added. @returns {void} */
export function editRule(editor, rule) {
  const { draft, outline } = editor;
  const index = outline.rules.indexOf(rule);
  const kind = kindOf(rule);
  const { show, close } = dialog(
    index < 0 ? t("New rule: {kind}", { kind: nameOf(kinds, kind) }) : t("Edit {name}", { name: rule.id }),
  );
  if (kind === "judge" && index < 0 && outline.models.length === 0) {
    const why = t(
      "A plain-language rule is judged by a model, and this server has none. Ask whoever runs it to add one under “models” in its config file.",
    );
    show(notice("info", why), button(t("Close"), close));
    return;
  }
  const make = new Controls(outline, rule);
  const [matcher, outcome, extras] = [make.matcher(), make.outcome(), make.extras()];
  const upload = input("file", "", { type: "file", required: index < 0, autofocus: true });
  const uploadHint =
    index < 0
      ? t("A text file with one word to a line, or with commas between.")
      : t("A new file takes the place of {name}.", { name: textsOf(rule.written.keywords_file).join(", ") });

  /** @param {Content} content @param {string} focus */
  const keep = async (content, focus) => {
    draft.set(content);
    await editor.draw();
    close();
    focusKey(focus);
  };
  const save = async () => {
    const controls = [...matcher, ...outcome, ...extras];
    const needed = ["id", "judge.model"];
    const values = controls.filter((c) => c.changed() || (index < 0 && needed.includes(c.path.join("."))));
    const files = { ...draft.content.files };
    const file = upload.files?.[0];
    if (file) {
      const name = listName(file.name, editor, rule);
      files[name] = await base64Of(file);
      values.push({
        path: ["keywords_file"],
        element: upload,
        changed: () => true,
        read: () => (Array.isArray(rule.written.keywords_file) && index >= 0 ? [name] : name),
      });
    }
    const content = await edited(
      { source: outline.source, files },
      index < 0 ? [addition(values)] : values.map((c) => change(index, c)),
    );
    const after = await outlineOf(content);
    const id = after.rules.at(index)?.id;
    const problems = after.problems.filter((problem) => problem.rule === id);
    if (problems.length > 0) throw new Error(problems.map(({ message }) => translate(message)).join("\n"));
    await keep(content, `edit-${id}`);
  };
  const remove = async () =>
    keep(await edited({ ...draft.content, source: outline.source }, [{ op: "remove", path: ["rules", index] }]), "undo");

  /** @type {(controls: Control[]) => HTMLElement} */
  const grid = (controls) =>
    h(
      "div",
      "form-grid",
      controls.map((c) => c.element),
    );
  const filled = ["except", "replacement", "examples"].some((key) => key in rule.written);
  show(
    [
      kind === "list" && field(t("File"), upload, uploadHint),
      matcher.length > 0 && grid(matcher),
      grid(outcome),
      h("details", { open: filled }, h("summary", {}, t("Exceptions, examples and more")), grid(extras)),
    ],
    [
      index >= 0 && button(t("Remove rule"), remove, { class: "quiet danger apart" }),
      button(t("Cancel"), close),
      h("button", "primary", index < 0 ? t("Add to draft") : t("Save to draft")),
    ],
    save,
  );
}

/** @param {Control[]} controls @returns {Edit} */
function addition(controls) {
  /** @type {Record<string, unknown>} */
  const rule = {};
  for (const {
    path: [key = "", inner],
    read,
  } of controls) {
    rule[key] = inner ? Object.assign({}, rule[key], { [inner]: read() }) : read();
  }
  return { op: "append", path: ["rules"], value: rule };
}

/** @param {number} index @param {Control} control @returns {Edit} */
function change(index, { path, read }) {
  const value = read();
  // An emptied list is set, not removed: it may hold entries that the form does not show.
  return { op: value === "" || value === false ? "remove" : "set", path: ["rules", index, ...path], value };
}

/**
 * Never takes the name of another rule's file.
 * @param {string} wanted
 * @param {Editor} editor
 * @param {Rule} rule
 * @returns {string}
 */
function listName(wanted, { outline }, rule) {
  const taken = [...outline.files];
  for (const own of textsOf(rule.written.keywords_file)) if (taken.includes(own)) taken.splice(taken.indexOf(own), 1);
  let name = `lists/${wanted}`;
  for (let n = 2; taken.includes(name); n++) name = `lists/${n}-${wanted}`;
  return name;
}

/**
 * The bytes go as they are, since the server knows how to read them.
 * @param {File} file
 * @returns {Promise<string>}
 */
function base64Of(file) {
  if (file.size > MAX_LIST_BYTES)
    throw new Error(
      t("The file is {size} bytes and the limit here is {limit}. Publish it with “moderatord rules put”.", {
        size: file.size,
        limit: MAX_LIST_BYTES,
      }),
    );
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result).split(",")[1] ?? "");
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(file);
  });
}
