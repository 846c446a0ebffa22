// The frame around the pages: the menu, language and theme.

import { auditPage } from "./audit/page.js";
import { call, latestOnly, reasonOf } from "./lib/api.js";
import { byId, fill, focusKey, h } from "./lib/dom.js";
import { language, t } from "./lib/i18n.js";
import { link, redraw, route, setAddress } from "./lib/route.js";
import { may, session } from "./lib/session.js";
import { button, emptyCard, failure } from "./lib/ui.js";
import { nameOf, roles } from "./lib/words.js";
import { overviewPage } from "./overview/page.js";
import { rulesPage } from "./rules/page.js";
import { leaveIfSignedOut, signInAgain, signInPage, signOut } from "./signin.js";
import { tryPage } from "./try/page.js";
import { usersPage } from "./users/page.js";

/**
 * @typedef {object} Page
 * @property {string} name
 * @property {Phrase} title
 * @property {string} role
 * @property {(params: Record<string, string>, left: AbortSignal) => Promise<Child>} draw
 */

/** @type {Page[]} */
const pages = [
  { name: "try", title: "Try", role: "check", draw: tryPage },
  { name: "rules", title: "Rules", role: "admin", draw: rulesPage },
  { name: "audit", title: "Audit", role: "audit", draw: auditPage },
  { name: "users", title: "Users", role: "audit", draw: usersPage },
  { name: "overview", title: "Overview", role: "audit", draw: overviewPage },
];

const nextVisit = latestOnly();

/** @returns {Promise<void>} */
async function draw() {
  const left = nextVisit();
  for (const open of document.querySelectorAll("dialog")) open.remove();
  setAddress(route().page, route().params);
  byId("page").ariaBusy = "true";
  const content = await drawPage(left).catch((error) => {
    drawHeader();
    return reasonOf(error).startsWith("KEY_") ? signInPage() : [failure(error), h("p", {}, button(t("Try again"), redraw))];
  });
  if (left.aborted) return;
  fill(byId("page"), content);
  byId("page").ariaBusy = null;
  focusKey("key");
}

/** @param {AbortSignal} left @returns {Promise<Child>} */
async function drawPage(left) {
  session.caller ??= await call("GET", "v1/caller", undefined, left);
  const page = pages.find(({ name }) => name === route().page) ?? pages.find(({ role }) => may(role));
  if (!page) return null;
  setAddress(page.name, route().params);
  drawHeader();
  document.title = `${t(page.title)} · moderatord`;
  if (may(page.role)) return page.draw(route().params, left);
  const values = {
    name: session.caller?.name ?? "",
    has: nameOf(roles, session.caller?.role ?? ""),
    needs: nameOf(roles, page.role),
  };
  const why = t("The key “{name}” has the role {has}, and this page needs {needs}.", values);
  return emptyCard(t("Your key cannot open this page"), why, button(t("Use another key"), signOut));
}

/** @returns {void} */
function drawHeader() {
  document.documentElement.lang = language();
  const { caller } = session;
  const tabs = pages.map(({ name, title, role }) => {
    const current = name === route().page && "page";
    return h(
      "a",
      { href: link(name), "aria-current": current, class: may(role) ? "" : "locked", "data-key": `nav-${name}` },
      t(title),
    );
  });
  const theme = document.documentElement.dataset.theme === "dark" ? t("Light theme") : t("Dark theme");
  fill(
    byId("top"),
    button(t("Skip to the page"), () => byId("page").focus(), { class: "skip" }),
    h("span", "row brand", h("img", { src: "console/icon.svg", alt: "", width: 24, height: 24 }), "moderatord"),
    caller && h("nav", {}, tabs),
    h(
      "div",
      "tools",
      caller?.name && h("span", "who muted small", `${caller.name} · ${nameOf(roles, caller.role)}`),
      caller?.name && button(t("Sign out"), signOut, { class: "quiet" }),
      button(language() === "en" ? "中文" : "English", switchLanguage, { class: "quiet", "data-key": "language" }),
      button(h("span", "theme-icon"), switchTheme, { class: "quiet", "aria-label": theme, title: theme, "data-key": "theme" }),
    ),
  );
}

/** @returns {void} */
function switchLanguage() {
  localStorage.setItem("language", language() === "en" ? "zh-CN" : "en");
  redraw();
}

const systemIsDark = matchMedia("(prefers-color-scheme: dark)");

/** Choosing what the system has goes back to following it. @returns {void} */
function switchTheme() {
  const dark = document.documentElement.dataset.theme !== "dark";
  if (dark === systemIsDark.matches) localStorage.removeItem("theme");
  else localStorage.setItem("theme", dark ? "dark" : "light");
  applyTheme();
}

/** @returns {void} */
function applyTheme() {
  document.documentElement.dataset.theme = localStorage.getItem("theme") ?? (systemIsDark.matches ? "dark" : "light");
  drawHeader();
}

systemIsDark.addEventListener("change", applyTheme);
addEventListener("hashchange", draw);
addEventListener("keyrefused", signInAgain);
addEventListener("storage", leaveIfSignedOut);
// A page in the back-forward cache hears no events, so it looks when it comes back.
addEventListener("pageshow", leaveIfSignedOut);
applyTheme();
draw();
