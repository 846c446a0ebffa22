// The address after # names the page and its settings, so that any view can be linked to.

import { session, signOuts } from "./session.js";

/**
 * The browser's history outlives a sign-out, and its addresses can name users.
 * Each entry is stamped with the count of sign-outs, and a stale one loses its settings.
 * @returns {{page: string, params: Record<string, string>}}
 */
export function route() {
  const [page = "", query] = location.hash.slice(2).split("?");
  const stale = history.state !== null && history.state !== signOuts();
  return { page, params: stale ? {} : Object.fromEntries(new URLSearchParams(query)) };
}

/** @param {string} page @param {Record<string, string>} params @returns {void} */
export function setAddress(page, params) {
  history.replaceState(session.signOuts, "", link(page, params));
}

/** @param {string} page @param {Record<string, string>} [params] @returns {string} */
export function link(page, params = {}) {
  const query = queryOf(params);
  return `#/${page}${query && `?${query}`}`;
}

/** @param {Record<string, string>} params @returns {string} */
export function queryOf(params) {
  return String(new URLSearchParams(Object.entries(params).filter(([, value]) => value)));
}

/**
 * Notes settings without drawing the page again.
 * @param {Record<string, string>} params
 * @returns {void}
 */
export function remember(params) {
  const now = route();
  setAddress(now.page, { ...now.params, ...params });
}

/** @param {string} page @param {Record<string, string>} [params] @returns {void} */
export function go(page, params) {
  if (link(page, params) !== location.hash) history.pushState(null, "", link(page, params));
  redraw();
}

/** @returns {void} */
export function redraw() {
  dispatchEvent(new Event("hashchange"));
}
