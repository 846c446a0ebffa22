// The controls that the pages share.

import { byId, fill, h } from "./dom.js";
import { t } from "./i18n.js";
import { explain } from "./words.js";

/**
 * Runs one action at a time for a control, and shows its error in the open dialog or as a toast.
 * @param {HTMLElement} control
 * @param {() => unknown} action
 * @returns {Promise<void>}
 */
export async function run(control, action) {
  if (control.ariaBusy === "true") return;
  const slot = control.closest("dialog")?.querySelector(".dialog-error");
  control.ariaBusy = "true";
  slot?.replaceChildren();
  try {
    await action();
  } catch (error) {
    if (slot?.isConnected) fill(slot, failure(error));
    else if (!isAbort(error)) toast(explain(error), "bad");
  } finally {
    control.ariaBusy = null;
  }
}

/** @param {unknown} error @returns {boolean} */
export function isAbort(error) {
  return error instanceof DOMException && error.name === "AbortError";
}

/**
 * @param {Child} label
 * @param {() => unknown} action
 * @param {Attributes} [attributes]
 * @returns {HTMLButtonElement}
 */
export function button(label, action, attributes = {}) {
  /** @type {HTMLButtonElement} */
  const control = h("button", { type: "button", ...attributes, click: () => run(control, action) }, label);
  return control;
}

/**
 * @param {string} className
 * @param {() => unknown} action
 * @param {Child[]} children
 * @returns {HTMLFormElement}
 */
export function form(className, action, ...children) {
  const element = h("form", className, ...children);
  // The browser's own message would be in its language, not the page's.
  const missing = t("This is needed.");
  element.addEventListener(
    "invalid",
    ({ target }) => {
      const control = /** @type {HTMLInputElement} */ (target);
      if (!control.validity.valueMissing) return;
      control.setCustomValidity(missing);
      element.addEventListener("input", () => control.setCustomValidity(""), { once: true });
    },
    true,
  );
  element.addEventListener("submit", (event) => {
    event.preventDefault();
    run(element, action);
  });
  return element;
}

/** @param {string} label @param {HTMLElement} control @param {string} [hint] @returns {HTMLElement} */
export function field(label, control, hint) {
  return h("label", "field", h("span", {}, label), control, hint && h("small", {}, hint));
}

/**
 * @param {string} name
 * @param {string} [value]
 * @param {Attributes} [attributes]
 * @returns {HTMLInputElement}
 */
export function input(name, value = "", attributes = {}) {
  return h("input", { name, value, autocomplete: "off", autocapitalize: "off", spellcheck: "false", ...attributes });
}

/**
 * @param {string} name
 * @param {string} value
 * @param {Attributes} [attributes]
 * @returns {HTMLTextAreaElement}
 */
export function textArea(name, value, attributes = {}) {
  // A browser's spelling check can send the text to its maker.
  return h("textarea", { name, rows: 2, autocapitalize: "off", spellcheck: "false", ...attributes }, value);
}

/**
 * @param {string} name
 * @param {[string, string][]} options Each is a value and its label.
 * @param {string} chosen It is added if it is not among the options, since an address or the YAML may hold any value.
 * @param {Attributes} [attributes]
 * @returns {HTMLSelectElement}
 */
export function select(name, options, chosen, attributes = {}) {
  const all = options.some(([value]) => value === chosen) ? options : [...options, ...sameLabels([chosen])];
  const items = all.map(([value, label]) => h("option", { value, selected: value === chosen }, label));
  return h("select", { name, ...attributes }, items);
}

/**
 * @param {"radio" | "checkbox"} type
 * @param {string} name
 * @param {string} legend
 * @param {[string, string][]} options
 * @param {string[]} chosen
 * @returns {HTMLFieldSetElement}
 */
export function choices(type, name, legend, options, chosen) {
  const items = options.map(([value, label]) =>
    h("label", {}, h("input", { type, name, value, checked: chosen.includes(value), "data-key": `${name}-${value}` }), label),
  );
  return h("fieldset", "field", h("legend", {}, legend), h("div", type === "radio" ? "segments" : "checks", items));
}

/** @param {HTMLElement} radio @param {string} title @param {Child[]} details @returns {HTMLElement} */
export function radioCard(radio, title, ...details) {
  return h("label", "option", radio, h("div", "stack tight grow", h("strong", {}, title), ...details));
}

/** @param {HTMLFormElement} element @returns {Record<string, string>} */
export function valuesOf(element) {
  return Object.fromEntries([...new FormData(element)].map(([name, value]) => [name, String(value)]));
}

/** @param {HTMLElement} group @returns {string[]} */
export function chosenIn(group) {
  return [...group.querySelectorAll("input")].filter((box) => box.checked).map((box) => box.value);
}

/**
 * An empty value means all.
 * @param {string[]} names
 * @param {string} chosen
 * @returns {HTMLInputElement | HTMLSelectElement}
 */
export function ruleSetFilter(names, chosen) {
  if (names.length === 0) return input("rule_set", chosen, { placeholder: t("All") });
  return select("rule_set", [["", t("All")], ...sameLabels(names)], chosen);
}

/** @param {string[]} values @returns {[string, string][]} */
export function sameLabels(values) {
  return [...new Set(values)].filter(Boolean).map((value) => [value, value]);
}

/** @param {"info" | "warn" | "bad" | "good"} tone @param {Child[]} children @returns {HTMLElement} */
export function notice(tone, ...children) {
  return h("div", { class: `notice ${tone}`, role: tone === "bad" ? "alert" : undefined }, ...children);
}

/** @param {unknown} error @returns {HTMLElement} */
export function failure(error) {
  return notice("bad", h("p", "prose", explain(error)));
}

/** @param {string} title @param {string} text @param {Child[]} more @returns {HTMLElement} */
export function empty(title, text, ...more) {
  return h("div", "empty", h("strong", {}, title), h("p", {}, text), ...more);
}

/** @type {typeof empty} */
export function emptyCard(title, text, ...more) {
  return h("div", "card", empty(title, text, ...more));
}

/** @param {string} title @param {Child[]} content @returns {HTMLElement} */
export function section(title, ...content) {
  return h("section", "stack tight", h("h3", {}, title), ...content);
}

/** @param {string} className @param {string} title @param {Child[]} rows @returns {HTMLElement | false} */
export function listCard(className, title, rows) {
  const head = h("div", "row card-head", h("h2", {}, title));
  return rows.length > 0 && h("section", `card flush ${className}`, head, h("ul", "rules", ...rows));
}

/** @param {number} n How many are left out. @returns {HTMLElement | false} */
export function andMore(n) {
  return n > 0 && h("small", "muted", t("and {n} more", { n }));
}

/** @param {string} title @param {string} text @param {Child[]} tools @returns {HTMLElement} */
export function heading(title, text, ...tools) {
  return h("div", "row heading", h("div", {}, h("h1", {}, title), h("p", "muted", text)), h("div", "row end", ...tools));
}

let toastTimer = 0;

/** @param {string} text @param {"good" | "warn" | "bad"} [tone] @returns {void} */
export function toast(text, tone = "good") {
  clearTimeout(toastTimer);
  fill(byId("toast"), notice(tone, text));
  toastTimer = setTimeout(() => fill(byId("toast")), tone === "good" ? 4000 : 12_000);
}

/**
 * Opens a modal dialog, whose content the caller gives to show. Esc and × ask before they drop what was typed.
 * @param {string} title
 * @param {string} [className]
 * @returns {{element: HTMLDialogElement, close: () => void, show: (body: Child, buttons: Child, submit?: () => unknown) => void}}
 */
export function dialog(title, className = "") {
  const element = h("dialog", { class: className, "aria-label": title });
  element.addEventListener("close", () => element.remove());
  const close = () => element.close();
  let typed = false;
  const dismiss = () =>
    typed
      ? confirmThen(t("Discard"), t("What you typed here has not been saved."), t("Discard"), close, t("Keep editing"))
      : close();
  element.addEventListener("input", ({ target }) => {
    typed ||= target instanceof Element && target.matches("textarea, input:not([type=radio], [type=checkbox])");
  });
  // The cancel event can be refused only once in a row, and may close two dialogs at once. So the key is caught first.
  element.addEventListener("keydown", (event) => {
    if (event.key !== "Escape" || event.isComposing) return;
    event.preventDefault();
    dismiss();
  });
  element.addEventListener("cancel", (event) => {
    // Closing a file picker sends this event too, from its input.
    if (event.target !== element || !event.cancelable) return;
    event.preventDefault();
    dismiss();
  });
  document.body.append(element);
  return {
    element,
    close,
    show(body, buttons, submit = close) {
      if (!element.isConnected) return;
      const cross = button("×", dismiss, { class: "quiet close", "aria-label": t("Close") });
      const content = h("div", { class: "dialog-body stack", tabindex: -1 }, body);
      const foot = h("footer", {}, h("div", "dialog-error"), h("div", "row end", buttons));
      fill(element, form("", submit, h("header", {}, h("h2", {}, title), cross), content, foot));
      if (!element.open) element.showModal();
      /** @type {HTMLElement} */ (content.querySelector("[autofocus]") ?? content).focus();
    },
  };
}

/**
 * @param {string} title
 * @param {string} text
 * @param {string} label
 * @param {() => unknown} action
 * @param {string} [refusal] The other button's label.
 * @returns {void}
 */
export function confirmThen(title, text, label, action, refusal = t("Cancel")) {
  const { show, close } = dialog(title, "narrow");
  show(h("p", {}, text), [button(refusal, close), h("button", "danger", label)], async () => {
    await action();
    close();
  });
}
