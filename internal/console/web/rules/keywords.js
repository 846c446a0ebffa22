// Reads the keywords that someone types, and shows how they were read.

import { h } from "../lib/dom.js";
import { counted } from "../lib/i18n.js";
import { andMore } from "../lib/ui.js";

const SHOWN_WORDS = 20;
const SPACE_BY_CHINESE = /(?<=\p{sc=Han})\s+|\s+(?=\p{sc=Han})/u;

/**
 * Chinese has no spaces inside a word, so there they part words. They do not where
 * they only pad a Latin word, as in 加 QQ 群, or spread one word out, as in 代 开 发 票.
 * @param {string} line
 * @returns {string[]}
 */
export function typedWords(line) {
  return line.split(/[,，、;；\t]/).flatMap((entry) => {
    const parts = entry.trim().split(SPACE_BY_CHINESE);
    const chineseWords = parts.filter((part) => /\p{sc=Han}/u.test(part) && [...part].length > 1);
    return chineseWords.length > 1 ? parts : entry.trim();
  });
}

/** @param {Words} words @returns {HTMLElement} */
export function wordsPreview({ count, sample }) {
  const shown = sample.slice(0, SHOWN_WORDS);
  return h(
    "div",
    "row entries preview",
    h("b", {}, counted(count, "1 word", "{n} words")),
    shown.map((word) => h("span", "entry", word)),
    andMore(count - shown.length),
  );
}
