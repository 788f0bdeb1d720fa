// A form in the place of some text. What is typed in it stays in this tab as a draft until it is saved or cancelled.

import { fill, h } from "../dom.js";
import { t } from "../i18n.js";
import { warnBeforeLeaving } from "../lifetime.js";
import { recallInTab, rememberInTab } from "../storage.js";
import { button } from "../widgets/buttons.js";
import { failureNotice, toastFailure } from "../widgets/notices.js";

/**
 * @typedef {object} Draft
 * @property {string} key The medium's.
 * @property {string} track
 * @property {"text" | "name" | "translation"} kind
 * @property {string} original The text as it stood.
 * @property {string} [text] The text as it was typed.
 * @property {any} [line] The line or the cue that it belongs to, as that was.
 * @property {string} [language] Of a translation.
 */

const events = new EventTarget();
// Another edit may redraw a line before its own is answered, and must not open that draft again.
const beingSaved = new Set();

warnBeforeLeaving(() => listDrafts().length > 0);

/** @returns {Draft[]} */
export function listDrafts() {
  return JSON.parse(recallInTab("drafts") ?? "[]");
}

export function onDrafts(listener, signal) {
  events.addEventListener("change", () => listener(), { signal });
}

/** Drop some drafts, and keep others in their place. */
export function replaceDrafts(isDropped, ...added) {
  rememberInTab("drafts", JSON.stringify([...listDrafts().filter((draft) => !isDropped(draft)), ...added]));
  events.dispatchEvent(new Event("change"));
}

/**
 * Show a draft's form in the place of `element`, unless it is there, and return its field. `save` gets the text, and
 * returns false to keep the form open. `reload` follows it.
 * @param {HTMLElement} element
 * @param {Draft} draft
 * @param {{ label: string, option?: unknown, save: (text: string) => Promise<unknown>, reload: () => unknown }} parts
 */
export function openEditor(element, draft, { label, option, save, reload }) {
  const listForms = () => [...element.parentElement.querySelectorAll(":scope > form")];
  const opened = listForms().find((form) => form.getAttribute("data-draft") === identify(draft));
  if (opened || beingSaved.has(identify(draft))) return opened?.querySelector("textarea");
  const opener = /** @type {HTMLElement} */ (document.activeElement);
  const input = h("textarea", { value: draft.text ?? draft.original, rows: 1, ariaLabel: label, dir: "auto" });
  const problem = h(".stack");
  const submit = h("button.button.primary", null, t("Save"));
  const actions = h(".row", null, submit, button(t("Cancel"), close, { look: "quiet" }));
  const form = h("form.stack.tight.editor", { "data-draft": identify(draft) }, input, option, problem, actions);
  const isThis = (other) => identify(other) === identify(draft);
  const forget = () => replaceDrafts(isThis);

  function close() {
    forget();
    const hadFocus = form.contains(document.activeElement);
    form.remove();
    element.hidden = listForms().length > 0;
    if (hadFocus)
      (opener.isConnected ? opener : element.parentElement.querySelector("button")).focus({ preventScroll: true });
  }

  input.oninput = () =>
    input.value === draft.original ? forget() : replaceDrafts(isThis, { ...draft, text: input.value });
  form.onkeydown = (event) => {
    if (event.isComposing) return;
    if (event.key === "Escape") close();
    if (event.key !== "Enter" || event.target !== input) return;
    event.preventDefault();
    form.requestSubmit();
  };
  form.onsubmit = async (event) => {
    event.preventDefault();
    if (input.readOnly) return;
    input.readOnly = true;
    submit.ariaDisabled = "true";
    beingSaved.add(identify(draft));
    try {
      if ((await save(input.value.trim())) !== false) {
        forget();
        await reload();
        close();
      }
    } catch (error) {
      if (form.isConnected) fill(problem, failureNotice(error));
      else toastFailure(error);
    }
    beingSaved.delete(identify(draft));
    input.readOnly = false;
    submit.ariaDisabled = null;
  };
  element.hidden = true;
  element.after(form);
  return input;
}

/** @param {Draft} draft */
function identify({ key, track, kind, original, line, language }) {
  return [key, track, kind, language ?? original, line?.start].join();
}
