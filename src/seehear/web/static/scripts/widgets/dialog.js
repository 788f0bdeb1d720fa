// Questions that need an answer before anything else.

import { fill, h } from "../dom.js";
import { t } from "../i18n.js";
import { button, iconButton } from "./buttons.js";
import { field, textInput } from "./fields.js";
import { failureNotice } from "./notices.js";

const MAX_TITLE_CHARACTERS = 200;

/**
 * Ask a question and return whether the user agreed. `onAgree` runs while the dialog is still open, and a failure is
 * shown in it. Where the action destroys something, the keyboard starts on Cancel. With no `action`, it can only be
 * closed.
 * @param {{ title: string, content: unknown, action?: string, destroys?: boolean, onAgree?: () => unknown }} question
 * @returns {Promise<boolean>}
 */
export function ask({ title, content, action, destroys, onAgree }) {
  const problem = h(".stack");
  const agree = h(`button.button.${destroys ? "danger" : "primary"}`, { hidden: !action }, action);
  const cancel = button(action ? t("Cancel") : t("Close"), () => dialog.close(), { autofocus: destroys });
  const form = h("form.stack", null, h("h2", null, title), content, problem, h("footer.row", null, cancel, agree));
  const dialog = h("dialog", { ariaLabel: title }, form);
  form.onsubmit = async (event) => {
    event.preventDefault();
    if (agree.ariaDisabled) return;
    agree.ariaDisabled = "true";
    try {
      // It returns false to keep the dialog open.
      if ((await onAgree?.()) !== false) dialog.close("agreed");
    } catch (error) {
      fill(problem, failureNotice(error));
    }
    agree.ariaDisabled = null;
  };
  return showModal(dialog);
}

/** Ask for a new title, which `save` stores. Return whether it was saved. */
export function askToRename(title, save) {
  const input = textInput({ value: title, required: true, pattern: ".*\\S.*", maxLength: MAX_TITLE_CHARACTERS });
  const content = field(t("Name"), input);
  const answer = ask({ title: t("Rename"), content, action: t("Save"), onAgree: () => save(input.value.trim()) });
  input.select();
  return answer;
}

/** Show a picture as large as the window allows, above whatever is said about it. */
export function enlarge(src, title, ...content) {
  const close = iconButton("close", t("Close"), () => dialog.close());
  const head = h("header.row", null, h("h2.grow", null, title), close);
  const dialog = h(
    "dialog.lightbox",
    { ariaLabel: title },
    h(".stack", null, head, h("img", { src, alt: title }), content),
  );
  dialog.onclick = (event) => {
    if (event.target === dialog) dialog.close();
  };
  return showModal(dialog);
}

function showModal(dialog) {
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    const leave = () => dialog.close();
    addEventListener("hashchange", leave);
    dialog.onclose = () => {
      removeEventListener("hashchange", leave);
      dialog.remove();
      resolve(dialog.returnValue === "agreed");
    };
  });
}
