// Who is signed in. The key stays with this tab, and is never a cookie, so no other site can spend it.

/** All tabs share this count. A key, a page or an address from before the latest sign-out is stale. @returns {string} */
export function signOuts() {
  return localStorage.getItem("sign-outs") ?? "0";
}

if (sessionStorage.getItem("sign-outs") !== signOuts() && sessionStorage.getItem("key")) {
  sessionStorage.removeItem("key");
  // A sign-out in another tab cannot ask about this tab's drafts, so they wait for their author.
  sessionStorage.setItem("drafts-of", sessionStorage.getItem("key-name") ?? "");
}
sessionStorage.setItem("sign-outs", signOuts());

export const session = {
  /** @type {Caller | undefined} */
  caller: undefined,
  key: sessionStorage.getItem("key") ?? "",
  signOuts: signOuts(),
};

/** @param {string} key @returns {void} */
export function setKey(key) {
  session.key = key;
  session.caller = undefined;
  sessionStorage.setItem("key", key);
}

/**
 * This only chooses what to show: the server decides.
 * @param {string} role
 * @returns {boolean}
 */
export function may(role) {
  return [`ROLE_${role.toUpperCase()}`, "ROLE_ADMIN"].includes(session.caller?.role ?? "");
}
