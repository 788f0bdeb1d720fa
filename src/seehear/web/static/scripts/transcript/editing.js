// Naming a speaker, correcting a line and giving words to another speaker, and undoing any of these.

import { run } from "../calls.js";
import { fill, h } from "../dom.js";
import { clock, facts, languageName } from "../format.js";
import { explainMissingPart, t } from "../i18n.js";
import { button } from "../widgets/buttons.js";
import { ask } from "../widgets/dialog.js";
import { checkbox, field, segments, textInput } from "../widgets/fields.js";
import { explanation, toast } from "../widgets/notices.js";
import { findChanges } from "./changes.js";
import { openEditor } from "./editor.js";
import { askToReplaceEverywhere } from "./replacing.js";

/** Put a field for a speaker's name in the place of `element`, and return it. */
export function openName(medium, element, draft, reload) {
  const remember = checkbox(t("Recognise this voice in other files"));
  const save = async (name) => {
    if (name === draft.original && !remember.input.checked) return;
    await edit(medium, { action: "name", speaker: draft.original, name, remember: remember.input.checked });
  };
  return openEditor(element, draft, { label: t("Name of the speaker"), option: remember.element, save, reload });
}

/** Put a field for a line's text in the place of `element`, and return it. */
export function openText(medium, element, draft, reload) {
  const everywhere = checkbox(t("Change these words everywhere"));
  const save = async (text) => {
    const changes = findChanges(draft.line, text, everywhere.input.checked);
    if (!changes.length) return;
    if (everywhere.input.checked) return askToReplaceEverywhere(medium, changes);
    await edit(medium, { action: "correct", changes });
  };
  return openEditor(element, draft, { label: t("Text of the line"), option: everywhere.element, save, reload });
}

/** Ask who really says the selected words: one of `speakers`, or someone new. */
export async function askToAssign(medium, selection, speakers, reload) {
  // Another voice at the same time stays whose it is.
  const old = selection.speakers.length === 1 ? selection.speakers[0] : null;
  const others = speakers.filter((speaker) => speaker !== old);
  const all = checkbox(t("Also all else that {speaker} says", { speaker: old }));
  const name = textInput({ value: others[0], required: true, pattern: ".*\\S.*" });
  const options = others.map((speaker) => ({ value: speaker, label: speaker }));
  const choices = segments(t("Speakers"), options, others[0], (value) => Object.assign(name, { value }));
  const content = [
    h("blockquote.prose", null, selection.text),
    others.length > 1 && choices,
    field(t("Who says this?"), name, t("One of the speakers, or a new name.")),
    old && all.element,
  ];
  name.oninput = () => {
    for (const radio of choices.querySelectorAll("input")) radio.checked = radio.value === name.value;
  };
  const onAgree = () => {
    const range = !all.input.checked && { start: selection.start, end: selection.end };
    return edit(medium, { action: "assign", speaker: name.value.trim(), old, ...range });
  };
  if (await ask({ title: t("Change the speaker"), content, action: t("Save"), onAgree })) await reload();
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
        h(
          "p.prose",
          null,
          stored.old && [h("del", null, stored.old), " → "],
          h("ins", null, stored.kind === "translation" ? languageName(stored.new) : stored.new),
        ),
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
  await ask({ title: t("Edits"), content: list });
}

function describeEdit({ kind, at, count }) {
  const names = {
    name: t("Name"),
    assignment: facts(t("Speaker"), at > 0 && clock(at)),
    translation: t("Translation"),
    outline: t("Summary and chapters"),
  };
  if (names[kind]) return facts(names[kind], !count && t("not in effect"));
  return facts(at === null ? t("Everywhere") : clock(at), count ? t("Places: {count}", { count }) : t("not in effect"));
}

/** Call `transcript_edit` on the medium, and return its data. */
export async function edit(medium, values) {
  const { data } = await run("transcript_edit", { path: medium.location, ...values });
  for (const part of data.missing ?? []) toast(explanation(explainMissingPart(part), medium.title), "warning");
  return data;
}
