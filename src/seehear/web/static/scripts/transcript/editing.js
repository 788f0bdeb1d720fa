// Naming a speaker and correcting a line where they stand, and undoing either.

import { run } from "../calls.js";
import { fill, h } from "../dom.js";
import { clock, facts } from "../format.js";
import { explainMissingPart, t } from "../i18n.js";
import { warnBeforeLeaving } from "../lifetime.js";
import { button } from "../widgets/buttons.js";
import { ask } from "../widgets/dialog.js";
import { checkbox, textInput } from "../widgets/fields.js";
import { explanation, failureNotice, toast } from "../widgets/notices.js";
import { locateWords } from "./lines.js";

/** Put a field for the speaker's name in the place of `element`. */
export function renameInPlace(medium, speaker, element, reload) {
  const name = textInput({ value: speaker, required: true, ariaLabel: t("Name of the speaker") });
  const remember = checkbox(t("Recognise this voice in other files"));
  openEditor(element, name, remember.element, async () => {
    if (name.value.trim() === speaker && !remember.input.checked) return;
    await edit(medium, { action: "name", speaker, name: name.value.trim(), remember: remember.input.checked });
    await reload();
  });
  name.select();
}

/** Put a field with the line's text in its row. */
export function correctInPlace(medium, line, row, reload) {
  const text = h("textarea", { value: line.text, rows: 3, ariaLabel: t("Text of the line") });
  const everywhere = checkbox(t("Change these words everywhere"));
  text.onkeydown = (event) => {
    if (event.key !== "Enter" || event.isComposing) return;
    event.preventDefault();
    text.form.requestSubmit();
  };
  openEditor(row.querySelector(".prose"), text, everywhere.element, async () => {
    const change = findChange(line, text.value.trim());
    if (!change) return;
    await edit(medium, { action: "correct", ...change, at: everywhere.input.checked ? null : change.at });
    await reload();
  });
}

/** List the medium's names and corrections, each with a button that undoes it, or redoes it. */
export async function askToUndo(medium, reload) {
  const list = h("ul.card.rows.edits");
  const undone = new Map();
  const toggle = async (stored) => {
    const answer = await edit(medium, { action: undone.has(stored.id) ? "redo" : "undo", id: stored.id });
    if (!undone.delete(stored.id)) undone.set(stored.id, { ...stored, count: 0 });
    show(answer);
    await reload();
  };
  const editRow = (stored) =>
    h(
      "li.list-row",
      null,
      h(
        ".grow",
        null,
        h("p.prose", null, h("del", null, stored.old), " → ", h("ins", null, stored.new)),
        h("span.muted", null, describeEdit(stored)),
      ),
      button(undone.has(stored.id) ? t("Redo") : t("Undo"), () => toggle(stored)),
    );
  const nothing = h(
    "li.muted.padded",
    null,
    t("None yet. Click a speaker to name them, or the pencil beside a line to correct it."),
  );
  const show = ({ edits }) => {
    const all = [...edits, ...undone.values()].sort((one, other) => one.id - other.id);
    fill(list, all.length ? all.map(editRow) : nothing);
  };
  show(await edit(medium, { action: "list" }));
  await ask({ title: t("Names and corrections"), content: list });
}

function describeEdit({ kind, at, count }) {
  if (kind === "name") return facts(t("Name"), !count && t("not in effect"));
  return facts(at === null ? t("Everywhere") : clock(at), count ? t("Places: {count}", { count }) : t("not in effect"));
}

async function edit(medium, values) {
  const { data } = await run("transcript_edit", { path: medium.location, ...values });
  for (const part of data.missing ?? []) toast(explanation(explainMissingPart(part), medium.title), "warning");
  return data;
}

/** Return the fewest whole words that were changed, as `{ old, new, at }`, or null if none was. */
function findChange(line, text) {
  if (text === line.text) return null;
  const words = locateWords(line);
  let first = 0;
  let last = words.length - 1;
  // A word counts as unchanged only together with what parts it from its neighbour, and one word is always left.
  while (first < last && text.startsWith(line.text.slice(0, words[first + 1].from))) first++;
  const head = words[first]?.from ?? 0;
  while (first < last && text.slice(head).endsWith(line.text.slice(words[last - 1].to))) last--;
  const tail = line.text.length - (words[last]?.to ?? line.text.length);
  const [old, replacement] = [line.text, text].map((whole) => whole.slice(head, whole.length - tail).trim());
  return { ...dropSharedPunctuation(old, replacement), at: words[first]?.start ?? line.start };
}

// "Istio," must also change "Istio." when it is changed everywhere.
function dropSharedPunctuation(old, replacement) {
  const ending = old.match(/(?<=[\p{L}\p{N}])\p{P}+$/u)?.[0];
  if (!ending || !replacement.endsWith(ending)) return { old, new: replacement };
  return { old: old.slice(0, -ending.length), new: replacement.slice(0, -ending.length) };
}

/** Show a form in the place of `element` until it is saved or left. */
function openEditor(element, input, option, save) {
  if (element.hidden) return;
  const opener = /** @type {HTMLElement} */ (document.activeElement);
  const problem = h(".stack");
  const submit = h("button.button.primary", null, t("Save"));
  const original = input.value;
  const allowLeaving = warnBeforeLeaving(() => form.isConnected && input.value !== original);
  const close = () => {
    allowLeaving();
    form.remove();
    element.hidden = false;
    opener.focus();
  };
  const actions = h(".row", null, submit, button(t("Cancel"), close, { look: "quiet" }));
  const form = h("form.stack.tight.editor", null, input, option, problem, actions);
  form.onkeydown = (event) => {
    if (event.key === "Escape" && !event.isComposing) close();
  };
  form.onsubmit = async (event) => {
    event.preventDefault();
    if (submit.ariaDisabled) return;
    submit.ariaDisabled = "true";
    try {
      await save();
      allowLeaving();
      if (form.isConnected) close();
    } catch (error) {
      fill(problem, failureNotice(error));
    }
    submit.ariaDisabled = null;
  };
  element.hidden = true;
  element.after(form);
  input.focus();
  form.scrollIntoView({ block: "nearest" });
}
