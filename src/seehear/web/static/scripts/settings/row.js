// One setting: its label and help beside a control that saves on change.

import { sendWhileLeaving } from "../api.js";
import { fill, h } from "../dom.js";
import { explainFailure, t } from "../i18n.js";
import { iconButton } from "../widgets/buttons.js";
import { explanation, failureNotice, notice, toast, toastFailure } from "../widgets/notices.js";
import { makeControl, unitOf } from "./controls.js";

const SAYS_NOT_SAVED = ["bad_number", "bad_settings"];

export function settingRow(store, name, signal, onSaved) {
  const setting = store.get(name);
  const { element: control, show, read } = makeControl(setting);
  const problem = h(".stack.setting-extra");
  const stale = h(".stack.setting-extra");
  const reset = iconButton("undo", t("Reset to the default"), () => save(() => null).then(() => control.focus()));
  // While it holds something that is not stored, the control does not follow the file.
  let isEdited = false;
  let shownFault;

  function showValue() {
    const { value, fault } = store.get(name);
    if (fault?.message !== shownFault) fill(stale, fault && notice("warning", explanation(explainFailure(fault))));
    shownFault = fault?.message;
    const isDefault = JSON.stringify(value) === JSON.stringify(setting.default) && !store.problems()[name];
    if (!isEdited) show(value);
    reset.disabled = Boolean(setting.variable) || (isDefault && !control.ariaInvalid);
  }

  async function save(readValue) {
    const saved = await saveInto(store, setting.label, () => ({ [name]: readValue() }), problem);
    isEdited = !saved && control.type === "text";
    control.ariaInvalid = isEdited ? "true" : null;
    showValue();
    if (saved) onSaved?.(name);
  }

  reset.classList.add("reset");
  Object.assign(control, { id: `setting-${name}`, disabled: Boolean(setting.variable) });
  control.oninput = () => {
    isEdited = true;
    control.ariaInvalid = null;
  };
  control.onchange = () => save(read);
  store.watch(showValue);
  // A reload does not take the focus from a field, and so would not save it.
  function saveWhileLeaving() {
    try {
      if (isEdited && !control.ariaInvalid) sendWhileLeaving("PATCH", "settings", { changes: { [name]: read() } });
    } catch {
      // What is no value leaves the stored one in force.
    }
  }

  addEventListener("pagehide", saveWhileLeaving, { signal });
  const unit = unitOf(setting) && h("span.muted", { id: `unit-${name}` }, unitOf(setting));
  control.setAttribute("aria-describedby", unit ? `${unit.id} help-${name}` : `help-${name}`);
  const controls = h(".setting-control", null, reset, control, unit);
  return h(".setting", null, settingText(setting, control.id), controls, problem, stale);
}

/** Store what `readChanges` returns, and return whether that worked. If not, `problem` says why. */
export async function saveInto(store, label, readChanges, problem) {
  try {
    await store.save(readChanges(), (error) => fill(problem, failureNotice(error, t("Not saved yet. Trying again."))));
  } catch (error) {
    fill(problem, failureNotice(error, SAYS_NOT_SAVED.includes(error.code) ? "" : t("Not saved")));
    // A field is saved as it loses the focus, so the click that takes the focus may yet lead to another view.
    const sayElsewhere = () => toastFailure(error, label);
    if (problem.isConnected)
      addEventListener("hashchange", () => problem.hasChildNodes() && sayElsewhere(), { once: true });
    else sayElsewhere();
    return false;
  }
  fill(problem);
  toast(t("{label} is saved. It applies from the next call.", { label }));
  return true;
}

export function settingText({ name, label, help, variable }, controlId) {
  const withCode = help.split("`").map((part, index) => (index % 2 ? h("code", null, part) : part));
  return h(
    ".setting-text",
    null,
    controlId ? h("label", { htmlFor: controlId }, label) : h("strong", null, label),
    h("code.setting-name", null, name),
    h("p.muted", { id: `help-${name}` }, withCode),
    variable && h("p.overridden", null, t("Set by the environment variable {variable}.", { variable })),
  );
}
