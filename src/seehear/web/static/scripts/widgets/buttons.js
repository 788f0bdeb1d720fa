// Buttons that start work.

import { h } from "../dom.js";
import { t } from "../i18n.js";
import { icon } from "../icons.js";
import { toast } from "./notices.js";

/**
 * Make a button that ignores clicks until its work is done.
 * @param {string} label
 * @param {() => unknown} work
 * @param {{ icon?: string, look?: "primary" | "danger" | "quiet" } & Partial<HTMLButtonElement>} [options]
 */
export function button(label, work, { icon: iconName, look, ...properties } = {}) {
  const element = h("button.button", { type: "button", ...properties }, iconName && icon(iconName), label);
  if (look) element.classList.add(look);
  element.onclick = async () => {
    if (element.ariaDisabled) return;
    // The `disabled` attribute would drop the keyboard's focus.
    element.ariaDisabled = "true";
    try {
      await work();
    } finally {
      element.ariaDisabled = null;
    }
  };
  return element;
}

export function iconButton(iconName, label, work) {
  return button("", work, { icon: iconName, look: "quiet", ariaLabel: label, title: label });
}

/**
 * Make a button that opens the file chooser and hands on the chosen files.
 * @param {string} label
 * @param {(files: File[]) => unknown} onFiles
 * @param {{ icon?: string } & Partial<HTMLInputElement>} [options]
 */
export function fileButton(label, onFiles, { icon: iconName = "upload", ...properties } = {}) {
  const chooser = h("input", { type: "file", hidden: true, ...properties });
  chooser.onchange = () => {
    const files = [...chooser.files];
    chooser.value = "";
    if (files.length) onFiles(files);
  };
  return [button(label, () => chooser.click(), { icon: iconName }), chooser];
}

export function copyButton(label, text) {
  return button(label, () => navigator.clipboard.writeText(text()).then(() => toast(t("Copied."))), { icon: "copy" });
}
