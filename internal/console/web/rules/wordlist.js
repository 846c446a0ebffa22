// The part of a rule's form that takes a word list, and shows how the server reads it.

/** @import {Control} from "./controls.js" */
import { call, latestOnly } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { listOf, t } from "../lib/i18n.js";
import { translate } from "../lib/messages.js";
import { choices, chosenIn, failure, field, input, notice, select } from "../lib/ui.js";
import { optionsOf } from "../lib/words.js";
import { textsOf } from "./catalog.js";
import { control } from "./controls.js";
import { wordsPreview } from "./keywords.js";

/** A request is at most 16 MiB in base64, and comparing sends two versions of a list. */
const MAX_LIST_BYTES = 5 << 20;

/** The server names keys of the YAML. For these messages, the form has a control to point at. @type {Names} */
const inForm = {
  NOT_UNICODE: "This is not Unicode text. Choose its encoding; from Chinese Windows, that is usually GBK.",
  WRONG_ENCODING: "The file is not in this encoding. Choose another.",
  LIST_TWO_SEPARATORS: "It is unclear what parts the words. Choose the separator.",
  LIST_SPACED_LINE: "It is unclear what parts the words. Choose the separator.",
  LIST_CROWDED_LINE: "It is unclear what parts the words. Choose the separator.",
  LIST_SEVERAL_COLUMNS: "Choose the columns that hold the words, or the separator if every part is a word.",
  LIST_UNCLEAR_COLUMN: "Choose the columns that hold the words.",
  LIST_SIDE_COLUMN: "Choose the columns that hold the words.",
  LIST_COLUMN_CHOSEN: "The other columns are left out.",
};
/** These offer the first column of a file that is no table. */
const ABOUT_FIRST_COLUMN = ["LIST_UNCLEAR_REMARK", "LIST_TAKEN_WHOLE", "LIST_UNCLEAR_HEADER"];

/** @param {Explanation} message @returns {string} */
function told(message) {
  const phrase = inForm[message.code ?? ""];
  return phrase ? t(phrase) : translate(message);
}

/**
 * @param {Outline} outline
 * @param {Rule} rule
 * @param {Content["files"]} known The files that there are.
 * @returns {{element: HTMLElement, controls: Control[], files: () => Promise<Content["files"]>}}
 */
export function wordListForm(outline, rule, known) {
  const oldNames = textsOf(rule, "keywords_file");
  /** @type {(key: string, options: [string, string][]) => HTMLSelectElement} */
  const oneOf = (key, options) => select(key, options, textsOf(rule, key)[0] ?? "");
  const encoding = oneOf("encoding", [
    ["", t("Automatic (UTF-8, UTF-16)")],
    ["gbk", t("GBK (Simplified Chinese)")],
    ["big5", t("Big5 (Traditional Chinese)")],
    ["windows-1252", t("Western European")],
  ]);
  const separator = oneOf(
    "separator",
    optionsOf({
      "": "Automatic",
      line: "Line breaks",
      comma: "Commas",
      semicolon: "Semicolons",
      bar: "Bars",
      tab: "Tabs",
      space: "Spaces",
    }),
  );
  let columns = textsOf(rule, "column");
  let [names, content] = [oldNames, Promise.resolve(known[oldNames[0] ?? ""])];

  const preview = h("div", { class: "stack tight", "aria-live": "polite" });
  const nextPreview = latestOnly();
  /** @returns {Promise<ListPreview | undefined>} */
  const read = async () => {
    const file = await content;
    if (file !== undefined)
      return call("POST", "console/word-list", { file, encoding: encoding.value, separator: separator.value, columns });
  };
  /** @param {ListPreview | undefined} list */
  const viewOf = (list) =>
    list && [
      columnPicker(list, columns, choose),
      list.refusal ? notice("warn", told(list.refusal)) : wordsPreview(list),
      ...list.notes.map((note) => h("p", "muted small", told(note))),
    ];
  const show = async () => {
    const signal = nextPreview();
    preview.ariaBusy = "true";
    const view = await read().then(viewOf, failure);
    if (signal.aborted) return;
    fill(preview, view);
    preview.ariaBusy = null;
  };
  /** @type {(chosen: string[]) => void} */
  const choose = (chosen) => {
    columns = chosen;
    show();
  };
  for (const box of [encoding, separator]) box.addEventListener("change", () => choose([]));

  const upload = input("file", "", { type: "file", required: oldNames.length === 0, autofocus: true });
  const chosenName = h("span", "grow", listOf(oldNames));
  upload.addEventListener("change", () => {
    const [file] = upload.files ?? [];
    if (!file) return;
    [names, content] = [[freeName(file.name, outline, rule)], base64Of(file)];
    fill(chosenName, file.name);
    // How the old file was read says nothing about this one.
    [encoding.value, separator.value] = ["", ""];
    choose([]);
  });
  show();

  const hint =
    oldNames.length > 0
      ? t("A new file takes the place of {name}.", { name: listOf(oldNames) })
      : t("Plain text, or a table saved as CSV.");
  const element = h(
    "div",
    "stack",
    field(t("File"), h("div", "upload row", upload, h("span", "button", t("Choose a file")), chosenName), hint),
    h("div", "form-grid", field(t("Encoding"), encoding), field(t("Separator"), separator)),
    preview,
  );
  /** @type {(values: string[]) => string | string[]} */
  const oneOrList = (values) => (values.length > 1 ? values : (values[0] ?? ""));
  return {
    element,
    controls: [
      control("keywords_file", element, () => oneOrList(names)),
      control("encoding", element, () => encoding.value),
      control("separator", element, () => separator.value),
      control("column", element, () => oneOrList(columns)),
    ],
    async files() {
      if (names === oldNames) return {};
      const refusal = (await read())?.refusal;
      if (refusal) throw new Error(told(refusal));
      return { [names[0] ?? ""]: (await content) ?? "" };
    },
  };
}

/**
 * A column is named by its header if that is clear, so that it is still found when columns move.
 * @param {ListPreview} list
 * @param {string[]} asked The columns that it was read with.
 * @param {(chosen: string[]) => void} choose
 * @returns {HTMLElement | false}
 */
function columnPicker({ columns: found, refusal, notes }, asked, choose) {
  const offered = asked.length > 0 || [refusal, ...notes].some((message) => ABOUT_FIRST_COLUMN.includes(message?.code ?? ""));
  if (found.length < 2 && !offered) return false;
  const columns = found.length > 0 ? found : [{ header: "", sample: [], chosen: asked.length > 0 }];
  /** @type {[string, string][]} */
  const options = columns.map(({ header, sample }, i) => {
    const clear = /\D/.test(header) && columns.filter((other) => other.header === header).length === 1;
    const title = header || t("Column {n}", { n: i + 1 });
    return [
      clear ? header : String(i + 1),
      sample.length > 0 ? t("{title}: {words}…", { title, words: listOf(sample.slice(0, 3)) }) : title,
    ];
  });
  const chosen = options.filter((_, i) => columns[i]?.chosen).map(([value]) => value);
  const group = choices("checkbox", "column", t("Which columns hold the words?"), options, chosen);
  group.addEventListener("change", () => choose(chosenIn(group)));
  return group;
}

/** Never takes the name of another rule's file. @param {string} wanted @param {Outline} outline @param {Rule} rule @returns {string} */
function freeName(wanted, outline, rule) {
  const taken = [...outline.files];
  const own = rule.from ? [] : textsOf(rule, "keywords_file");
  for (const name of own) if (taken.includes(name)) taken.splice(taken.indexOf(name), 1);
  let name = `lists/${wanted}`;
  for (let n = 2; taken.includes(name); n++) name = `lists/${n}-${wanted}`;
  return name;
}

/** The bytes go as they are, since the server knows how to read them. @param {File} file @returns {Promise<string>} */
async function base64Of(file) {
  if (file.size > MAX_LIST_BYTES) {
    const sizes = { size: file.size, limit: MAX_LIST_BYTES };
    throw new Error(t("The file is {size} bytes and the limit here is {limit}. Publish it with “moderatord rules put”.", sizes));
  }
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result).split(",")[1] ?? "");
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(file);
  });
}
