// Words the exceptions for one hit.

import { placeholders } from "../lib/builtins.js";

/** @typedef {{key: "except" | "except_regex", entry: string}} Exception */

const JSON_STRING = /"(?:[^"\\]|\\.)*"/g;
/** A full stop ends a sentence only before a space, so not in an address or a number. */
const SENTENCE_END = /[!?。！？\n]+|\.+(?=\s|$)/g;
/** In a tool's JSON, a quote bounds a sentence too. */
const [OPENING, CLOSING] = [String.raw`(?:^|[.!?。！？\n"])\s*`, String.raw`\s*(?:$|[\n"])`];
/** What a record shows in place of a private value. */
const MASK = new RegExp(String.raw`\[(?:MASKED|${placeholders.join("|")})(?:_\d+)?\]`);
const LONGEST_PHRASE = 200;
/** Of a long or cut sentence, a side of the hit is pinned by so many characters. */
const [LEAST_CONTEXT, MOST_CONTEXT] = [20, 80];

/**
 * The narrowest exception: the hit's sentence, unless its builtin says otherwise.
 * @param {Builtin | undefined} builtin
 * @param {string} stage
 * @param {string} text
 * @param {Finding} finding
 * @returns {Exception | undefined} None if too little of the text is known.
 */
export function narrowException(builtin, stage, text, finding) {
  if (builtin?.excuse === "call") return MASK.test(text) ? undefined : { key: "except_regex", entry: wholeCall(text) };
  const [allBefore = "", hit = "", allAfter = ""] = around(stage, text, finding);
  if (builtin?.excuse === "value") return MASK.test(hit) ? undefined : { key: "except", entry: hit };

  const opened = [...`${allBefore}x`.matchAll(SENTENCE_END)].at(-1);
  const hitCloses = /[.!?。！？\n]$/.test(hit);
  const [closed] = allAfter.matchAll(SENTENCE_END);
  const before = [...allBefore.slice(opened ? opened.index + opened[0].length : 0).trimStart()];
  const ending = closed?.[0].split("\n")[0] ?? "";
  const after = hitCloses ? [] : [...allAfter.slice(0, closed?.index).trimEnd()];
  // A record's excerpt has … where it was cut.
  const [cutBefore, cutAfter] = [!opened && before[0] === "…", !closed && after.at(-1) === "…"];
  if ((cutBefore && before.length <= LEAST_CONTEXT) || (cutAfter && after.length <= LEAST_CONTEXT)) return undefined;
  const [left, right] = [
    before.slice(Number(cutBefore)).slice(-MOST_CONTEXT),
    after.slice(0, after.length - Number(cutAfter)).slice(0, MOST_CONTEXT),
  ];
  const sentence = left.join("") + hit + right.join("");
  if (MASK.test(sentence)) return undefined;
  const opening = left.length === before.length ? OPENING : "";
  let closing = "";
  if (right.length === after.length && !hitCloses) closing = ending ? literal(ending) : CLOSING;
  return { key: "except_regex", entry: opening + literal(sentence) + closing };
}

/**
 * The hit with a word on each side, but not past punctuation. It frees every message that holds it.
 * @param {string} stage
 * @param {string} text
 * @param {Finding} finding
 * @returns {Exception | undefined} None if that is the hit alone, which would switch its entry off.
 */
export function wideException(stage, text, finding) {
  const [before = "", hit = "", after = ""] = around(stage, text, finding);
  const [whole, start, end] = [before + hit + after, before.length, before.length + hit.length];
  const words = new Intl.Segmenter("zh", { granularity: "word" }).segment(whole);
  const first = words.containing(start - (whole[start - 1] === " " ? 2 : 1));
  const last = words.containing(end + (whole[end] === " " ? 1 : 0));
  const phrase = whole.slice(first?.isWordLike ? first.index : start, last?.isWordLike ? last.index + last.segment.length : end);
  return phrase !== hit && phrase.length <= LONGEST_PHRASE ? { key: "except", entry: phrase } : undefined;
}

/** Shows an excused sentence as it was said, and any other regex as it is. @param {string} pattern @returns {string} */
export function exceptionText(pattern) {
  const sentence = pattern.replace(OPENING, "").replace(CLOSING, "");
  const said = sentence.replace(/\\(.)/g, (_, sign) => (sign === "n" ? "\n" : sign));
  return literal(said) === sentence ? said : pattern;
}

/**
 * The hit and its two sides as a rule reads them: decoded, and in a call only as far as its argument goes.
 * @param {string} stage
 * @param {string} text
 * @param {Finding} finding
 * @returns {string[]}
 */
export function around(stage, text, { start, end }) {
  const characters = [...text];
  const [from = 0, to = 0] = [start, end].map((at) => characters.slice(0, at).join("").length);
  const [first, last] = stage === "tool_call" ? argumentAround(text, from) : [0, text.length];
  const parts = [text.slice(first, from), text.slice(from, to), text.slice(to, last)];
  return stage.startsWith("tool") ? parts.map(unescaped) : parts;
}

/** @param {string} text @returns {string} */
function literal(text) {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&").replaceAll("\n", "\\n");
}

/**
 * These exceptions read the JSON as it was sent, and models space it in different ways.
 * @param {string} json
 * @returns {string}
 */
function wholeCall(json) {
  const pattern = json.replace(new RegExp(`${JSON_STRING.source}|([:,])\\s*|[^]`, "g"), (token, mark) =>
    mark ? `${mark}\\s*` : literal(token),
  );
  return `^${pattern}$`;
}

/**
 * Makes whole JSON of an excerpt from the middle of a call: the list of what stands between its quotes.
 * @param {string} text
 * @returns {string}
 */
export function asArguments(text) {
  try {
    JSON.parse(text);
    return text;
  } catch {
    return JSON.stringify(text.match(/(?:[^"\\]|\\.)+/g)?.map(unescaped) ?? []);
  }
}

/** @param {string} json @param {number} offset @returns {[number, number]} */
function argumentAround(json, offset) {
  const token = [...json.matchAll(new RegExp(`${JSON_STRING.source}|[-+.\\w]+`, "g"))].findLast(({ index }) => index <= offset);
  if (!token) return [0, json.length];
  const quote = token[0].startsWith('"') ? 1 : 0;
  return [token.index + quote, token.index + token[0].length - quote];
}

/** @param {string} json Any part of it. @returns {string} */
function unescaped(json) {
  return json.replace(/\\(u[\da-fA-F]{4}|["\\/bfnrt])/g, (sequence) => JSON.parse(`"${sequence}"`));
}
