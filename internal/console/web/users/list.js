// Users as rows, worst first.

/** @import {View} from "../lib/period.js" */
import { get } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { counted, dateAndTime, dotted, listOf, t } from "../lib/i18n.js";
import { timestamp } from "../lib/period.js";
import { link } from "../lib/route.js";
import { banButton, eraseButton, unbanButton } from "./actions.js";

/** @param {View} view @param {Record<string, string>} more @returns {Promise<UserPage>} */
export function listUsers({ ruleSet, start, signal }, more) {
  return get("v1/users", { rule_set: ruleSet, start_time: timestamp(start), ...more }, signal);
}

/** @param {UserPage} page @returns {HTMLElement | null} */
export function partialCountNote({ counted_from_time }) {
  if (!counted_from_time) return null;
  const time = dateAndTime(counted_from_time);
  return h("p", "muted small", t("The period has too many records, so the counts begin at {time}.", { time }));
}

/** @param {User} user @param {View} view @param {boolean} erasable @returns {HTMLElement} */
export function userRow(user, { ruleSet, start, reload }, erasable) {
  const { user_id, bans, last_block_time } = user;
  const records = link("audit", { rule_set: ruleSet, user_id, verdict: "VERDICT_BLOCK", start_time: timestamp(start) });
  const blocks = counted(Number(user.blocked), "1 block", "{n} blocks");
  const facts = [listOf(user.rule_sets), last_block_time && t("last at {time}", { time: dateAndTime(last_block_time) })];
  const notBanned = user.rule_sets.filter((name) => !bans.some((ban) => ban.rule_set === name));
  const tools = [notBanned.length > 0 && banButton(user_id, notBanned, reload), erasable && eraseButton(user_id, reload)];
  return h(
    "li",
    {},
    h(
      "div",
      "stack tight grow",
      h("div", "row", h("strong", "prose", user_id), h("a", { href: records, "data-key": `user-${user_id}` }, blocks)),
      last_block_time && h("small", "muted", facts.join(" · ")),
      bans.map((ban) => h("div", "row", banText(ban), unbanButton(user_id, ban.rule_set, reload))),
    ),
    h("div", "row", tools),
  );
}

/** @param {Ban} ban @returns {HTMLElement[]} */
function banText({ rule_set, end_time, strikes, author, reason }) {
  const length = end_time ? t("until {time}", { time: dateAndTime(end_time) }) : t("For good");
  const facts = [rule_set, length, strikes > 0 ? counted(strikes, "after 1 strike", "after {n} strikes") : author, reason];
  return [h("span", "badge block", t("Banned")), h("small", {}, dotted(facts))];
}
