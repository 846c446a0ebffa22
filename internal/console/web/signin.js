// Signing in and out.

import { call } from "./lib/api.js";
import { fill, h } from "./lib/dom.js";
import { t } from "./lib/i18n.js";
import { redraw } from "./lib/route.js";
import { session, setKey, signOuts } from "./lib/session.js";
import { confirmThen, dialog, failure, field, form, input, notice } from "./lib/ui.js";
import { draftNames, dropDrafts } from "./rules/draft.js";

/** @returns {{element: HTMLElement, signIn: () => Promise<void>}} */
function keyField() {
  const key = input("key", "", {
    type: "password",
    required: true,
    autofocus: true,
    pattern: "\\s*[!-~]+\\s*",
    autocomplete: "current-password",
    "data-key": "key",
  });
  const signIn = async () => {
    setKey(key.value.trim());
    try {
      session.caller = await call("GET", "v1/caller");
    } catch (refusal) {
      setKey("");
      throw refusal;
    }
    const name = session.caller?.name ?? "";
    sessionStorage.setItem("key-name", name);
    if ((sessionStorage.getItem("drafts-of") ?? name) !== name) dropDrafts();
    sessionStorage.removeItem("drafts-of");
  };
  return {
    element: field(t("API key"), key, t("Ask whoever runs this server. The key is forgotten when you close this tab.")),
    signIn,
  };
}

/** @returns {HTMLElement} */
export function signInPage() {
  const { element, signIn } = keyField();
  const error = h("div");
  const submit = () => signIn().then(redraw, (refusal) => fill(error, failure(refusal)));
  return form("card stack sign-in", submit, h("h1", {}, t("Sign in")), element, error, h("button", "primary", t("Sign in")));
}

/** A form that is being filled in stays open underneath. @returns {void} */
export function signInAgain() {
  setKey("");
  if (!document.querySelector("dialog[open] :is(textarea, input)")) {
    redraw();
    return;
  }
  const { element, signIn } = keyField();
  const panel = dialog(t("Sign in"), "narrow");
  const why = notice("warn", t("Your key is no longer accepted. Sign in again; what you typed is still there."));
  panel.element.addEventListener("close", () => session.caller || redraw());
  panel.show([why, element], h("button", "primary", t("Sign in")), () => signIn().then(panel.close));
}

/** Signs out every tab. @returns {void} */
export function signOut() {
  const leave = () => {
    dropDrafts();
    localStorage.setItem("sign-outs", String(Number(signOuts()) + 1));
    leaveIfSignedOut();
  };
  const names = draftNames().join(", ");
  if (names)
    confirmThen(t("Sign out"), t("Your unpublished drafts will be discarded: {names}.", { names }), t("Sign out"), leave);
  else leave();
}

/** Reloading leaves nothing in memory for the next person. @returns {void} */
export function leaveIfSignedOut() {
  if (session.signOuts === signOuts()) return;
  session.key = "";
  document.body.hidden = true;
  location.reload();
}
