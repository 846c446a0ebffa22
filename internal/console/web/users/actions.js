// Banning, unbanning and erasing. Only an admin is shown the buttons.

import { call, ruleSetNames } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { counted, listOf, t } from "../lib/i18n.js";
import { route } from "../lib/route.js";
import { may } from "../lib/session.js";
import { button, dialog, field, input, notice, sameLabels, select, toast } from "../lib/ui.js";
import { optionsOf } from "../lib/words.js";

/** By the API's duration. @type {Names} */
const lengths = { "3600s": "1 hour", "86400s": "1 day", "604800s": "7 days", "2592000s": "30 days", "": "For good" };

/**
 * An id from a record is sent as it is, spaces and all. One that is typed is trimmed.
 * @param {string} user Empty to ask for one.
 * @returns {{element: HTMLElement, read: () => string}}
 */
function userField(user) {
  if (user) return { element: h("p", "message", user), read: () => user };
  const box = input("user_id", "", { required: true, autofocus: true });
  return { element: field(t("User id"), box, t("As your bot sends it.")), read: () => box.value.trim() };
}

/**
 * @param {string} user Empty to ask for one.
 * @param {string[]} likely The rule sets to offer first. That of the page's filter comes next.
 * @param {() => unknown} done
 * @returns {HTMLElement | false}
 */
export function banButton(user, likely, done) {
  const ask = async () => {
    const names = sameLabels([...likely, route().params.rule_set ?? "", ...(await ruleSetNames())]);
    const { show, close } = dialog(t("Ban a user"), "narrow");
    const who = userField(user);
    const ruleSet = select("rule_set", names, "");
    const length = select("duration", optionsOf(lengths), "86400s");
    const reason = input("reason", "", { maxlength: 300 });
    const fields = [
      who.element,
      field(t("Rule set"), ruleSet, t("Their messages are blocked under this rule set only.")),
      field(t("How long"), length),
      field(t("Reason"), reason, t("For other moderators. The user never sees it.")),
    ];
    show(fields, [button(t("Cancel"), close), h("button", "danger", t("Ban"))], async () => {
      const ban = {
        user_id: who.read(),
        rule_set: ruleSet.value,
        duration: length.value || undefined,
        reason: reason.value.trim(),
      };
      await call("POST", "v1/users/ban", ban);
      close();
      toast(t("{user} is banned from {name}.", { user: ban.user_id, name: ban.rule_set }));
      await done();
    });
  };
  const attributes = user ? { "aria-label": t("Ban {user}", { user }), "data-key": `ban-${user}` } : {};
  return may("admin") && button(user ? t("Ban") : t("Ban a user"), ask, attributes);
}

/** @param {string} user @param {string} ruleSet @param {() => unknown} done @returns {HTMLElement | false} */
export function unbanButton(user, ruleSet, done) {
  const unban = async () => {
    await call("POST", "v1/users/unban", { user_id: user, rule_set: ruleSet });
    toast(t("{user} is no longer banned from {name}.", { user, name: ruleSet }));
    await done();
  };
  const label = t("Unban {user} from {name}", { user, name: ruleSet });
  return (
    may("admin") && button(t("Unban"), unban, { class: "small", "aria-label": label, "data-key": `unban-${ruleSet}/${user}` })
  );
}

/** @param {string} user Empty to ask for one. @param {() => unknown} done @returns {HTMLElement | false} */
export function eraseButton(user, done) {
  const ask = () => {
    const { show, close } = dialog(t("Erase a user"), "narrow");
    const who = userField(user);
    const text = [
      notice(
        "warn",
        t("This removes the user's records and strikes under every rule set that your key sees. It cannot be undone."),
      ),
      h("p", "muted small", t("It cannot reach logs, alerts, exports or backups that have left the server.")),
    ];
    show([who.element, ...text], [button(t("Cancel"), close), h("button", "danger", t("Erase"))], async () => {
      /** @type {{erased_records: string, banned_rule_sets: string[]}} */
      const { erased_records, banned_rule_sets } = await call("POST", "v1/users/erase", { user_id: who.read() });
      close();
      const erased = counted(Number(erased_records), "A user was erased, with 1 record.", "A user was erased, with {n} records.");
      const banned = banned_rule_sets.length > 0 ? t("The ban from {names} goes on.", { names: listOf(banned_rule_sets) }) : "";
      toast(`${erased} ${banned}`, banned ? "warn" : "good");
      await done();
    });
  };
  const attributes = user
    ? { class: "quiet danger", "aria-label": t("Erase {user}", { user }), "data-key": `erase-${user}` }
    : {};
  return may("admin") && button(user ? t("Erase") : t("Erase a user"), ask, attributes);
}
