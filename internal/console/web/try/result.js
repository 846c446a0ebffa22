// What became of a tried message.

/** @import {Sample} from "../rules/exception.js" */
import { h } from "../lib/dom.js";
import { findingList, markedText, verdictBadge } from "../lib/findings.js";
import { duration, t } from "../lib/i18n.js";
import { notice, section } from "../lib/ui.js";
import { enumWord, modeMeanings, modes, nameOf, verdicts } from "../lib/words.js";
import { exceptionButton } from "../rules/exception.js";

/** @typedef {CheckResponse & Omit<Sample, "findings"> & {mode: string, roundTrip: number, latency?: number}} Trial */

/** @type {Names} */
const destinations = {
  input: "What the model would get",
  output: "What the user would see",
  tool_call: "What the tool would get",
  tool_result: "What the model would get",
};

/** @param {Trial} trial @returns {Child} */
export function resultView(trial) {
  const { decision, text } = trial;
  const verdict = enumWord(decision.verdict);
  const roundTrip = { time: duration(trial.roundTrip) };
  const times = [
    trial.latency !== undefined && h("span", {}, t("Decided in {time}", { time: duration(trial.latency) })),
    h("span", {}, decision.id ? t("Round trip {time}", roundTrip) : t("Round trip {time}, with compiling the draft", roundTrip)),
  ];
  const calls = (trial.tool_calls ?? []).map((call) =>
    h("div", "row", verdictBadge(call.decision.verdict), h("strong", {}, call.name), h("code", "prose", call.arguments)),
  );
  const pseudonyms = Object.entries(decision.pseudonyms).flatMap(([name, value]) => [h("dt", {}, name), h("dd", "prose", value)]);
  const mode = nameOf(modes, trial.mode);
  const name = decision.id ? trial.ruleSet : t("{name} (your draft)", { name: trial.ruleSet });
  return [
    h("div", `row outcome ${verdict}`, h("h2", `verdict ${verdict}`, nameOf(verdicts, verdict)), h("div", "times", times)),
    h(
      "div",
      "stack",
      h("p", "small checked-by", t("Rule set: {name} · Mode: {mode}", { name, mode })),
      trial.mode !== "enforce" && notice("warn", nameOf(modeMeanings, trial.mode)),
      decision.findings.length > 0
        ? section(t("Hits"), h("p", "message checked", markedText(text, decision.findings)))
        : trial.mode !== "off" && h("p", "muted", t("No rule hit.")),
      findingList(decision, (finding) => exceptionButton({ ...trial, findings: [] }, finding)),
      section(
        verdict === "block" ? t("The notice that is shown instead") : nameOf(destinations, trial.stage),
        decision.text ? h("p", "message sent", decision.text) : h("p", "message muted", t("Nothing")),
      ),
      pseudonyms.length > 0 && section(t("What is put back in replies and tool calls"), h("dl", "facts pseudonyms", pseudonyms)),
      calls.length > 0 && section(t("Tool calls in the reply"), calls),
    ),
  ];
}
