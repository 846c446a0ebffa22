// Users: who was blocked most, and who is banned.

/** @import {View} from "../lib/period.js" */
import { h } from "../lib/dom.js";
import { t } from "../lib/i18n.js";
import { periodReport } from "../lib/period.js";
import { remember } from "../lib/route.js";
import { button, empty, heading } from "../lib/ui.js";
import { banButton, eraseButton } from "./actions.js";
import { listUsers, partialCountNote, userRow } from "./list.js";

const PAGE_SIZE = 50;

/** @param {Record<string, string>} params @param {AbortSignal} left @returns {Promise<Child>} */
export async function usersPage(params, left) {
  const bannedOnly = h("input", { type: "checkbox", name: "banned_only", checked: params.banned_only === "true" });
  const { controls, body, reload } = await periodReport(params, left, (view) => ranking(view, bannedOnly.checked));
  bannedOnly.addEventListener("change", () => {
    remember({ banned_only: bannedOnly.checked ? "true" : "" });
    reload();
  });
  const filter = h("div", "checks apart", h("label", {}, bannedOnly, t("Only banned users")));
  return [
    heading(t("Users"), t("Who was blocked most, and who is banned."), controls),
    h("div", "row", filter, h("div", "row", banButton("", [], reload), eraseButton("", reload))),
    body,
  ];
}

/** @param {View} view @param {boolean} bannedOnly @returns {Promise<Child>} */
async function ranking(view, bannedOnly) {
  const list = h("ul", "rules users");
  let token = "";
  const load = async () => {
    const page = await listUsers(view, { banned_only: String(bannedOnly), page_size: String(PAGE_SIZE), page_token: token });
    list.append(...page.users.map((user) => userRow(user, view, true)));
    token = page.next_page_token;
    more.hidden = !token;
    return page;
  };
  const more = button(t("Show more"), load);
  const first = await load();
  const nobody = bannedOnly ? t("Nobody is banned") : t("Nobody was blocked in this period");
  return [
    partialCountNote(first),
    h(
      "section",
      "card flush",
      list.firstChild ? list : empty(nobody, t("Users are told apart by the id that your bot sends with each check.")),
    ),
    h("div", "row", more),
  ];
}
