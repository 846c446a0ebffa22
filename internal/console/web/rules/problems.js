// Lists a draft's problems, each with a link to its line.

import { h } from "../lib/dom.js";
import { counted, t } from "../lib/i18n.js";
import { translate } from "../lib/messages.js";
import { go } from "../lib/route.js";
import { button, notice } from "../lib/ui.js";

/** @param {string} ruleSet @param {number} line @returns {Child} */
export function lineLink(ruleSet, line) {
  return (
    line > 0 &&
    button(t("Line {n}", { n: String(line) }), () => go("rules", { set: ruleSet, tab: "yaml", line: String(line) }), {
      class: "plain link",
    })
  );
}

/** @param {string} ruleSet @param {Problem[]} problems @returns {HTMLElement | false} */
export function problemList(ruleSet, problems) {
  const items = problems.map(({ line, rule, message }) =>
    h("li", {}, lineLink(ruleSet, line), " ", rule && h("b", {}, `${rule}: `), translate(message)),
  );
  const title = counted(
    problems.length,
    "1 problem stops this draft from being published",
    "{n} problems stop this draft from being published",
  );
  return problems.length > 0 && notice("bad", h("strong", {}, title), h("ul", "problems", items));
}
