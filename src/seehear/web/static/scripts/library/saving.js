// Saving a clip, subtitles or notes of a medium as a file.

import { startActivity } from "../activities/store.js";
import { fill, h } from "../dom.js";
import { exactClock, facts } from "../format.js";
import { formats } from "../formats.js";
import { t } from "../i18n.js";
import { isSpoken, nameTrack, nameWords } from "../transcript/tracks.js";
import { button, iconButton } from "../widgets/buttons.js";
import { ask } from "../widgets/dialog.js";
import { checkbox, field, segments, select, textInput, toOptions } from "../widgets/fields.js";
import { mediumRoute } from "./addresses.js";
import { makeStretch, readEditList } from "./edit-list.js";

const DEFAULT_CLIP_SECONDS = 10;

/** Ask what to save. `track` is the one that is being read, and a clip starts at `time`. */
export function askToSave(medium, track, time) {
  const range = { start: time, end: Math.min(time + DEFAULT_CLIP_SECONDS, medium.duration) };
  const forms = {
    subtitles: medium.tracks.some(isSpoken) && subtitlesForm(medium, track),
    notes: medium.path && notesForm(track),
    clip: medium.path && clipForm(medium, track, [makeStretch(medium, range)]),
  };
  const labels = { subtitles: t("Subtitles"), notes: t("Notes"), clip: t("Clip") };
  const options = toOptions(labels).filter(({ value }) => forms[value]);
  const place = h(".stack");
  let chosen;
  const choose = (name) => {
    chosen = forms[name];
    fill(place, chosen.elements);
  };
  choose(options[0]?.value);
  const content = [options.length > 1 && segments(t("What to save"), options, options[0].value, choose), place];
  return ask({
    title: t("Save from “{title}”", medium),
    content,
    action: t("Save"),
    onAgree: () => save(medium, chosen),
  });
}

/** Ask how to save the selected words as a clip. */
export function askToSaveClip(medium, track, selection) {
  const form = clipForm(medium, track, [makeStretch(medium, selection)], true);
  const content = [h("blockquote.prose", null, selection.text), form.elements];
  return ask({ title: t("Save as a clip"), content, action: t("Save"), onAgree: () => save(medium, form) });
}

/** Ask how to save the parts that were gathered, or else the whole medium, without what is struck out. */
export function askToSaveEdit(medium, track) {
  const { parts } = readEditList();
  const whole = makeStretch(medium, { start: 0, end: medium.duration });
  const form = clipForm(medium, track, parts.length ? parts : [whole], parts.length > 0);
  return ask({
    title: t("Save the edit"),
    content: form.elements,
    action: t("Save"),
    onAgree: () => save(medium, form),
  });
}

function save(medium, form) {
  return startActivity(mediumRoute(medium, "export"), { name: medium.title, ...form.values() });
}

function selectFormat(fits) {
  return select(Object.fromEntries(formats.exports.filter(fits).map(({ value, label }) => [value, t(label)])));
}

/** Make the fields for which languages are saved and, where subtitles can be styled, for their look. */
function subtitleFields(track) {
  const own = nameWords(track);
  const below = track?.below?.lines.length > 0 && track.below;
  const nameLanguage = (each) => nameTrack({ ...each, kind: "subtitles" });
  const choices = below ? [[below, track], [below], [track]] : [[track]];
  const names = below ? choices.map((tracks) => tracks.map(nameLanguage).join(" + ")) : [];
  const languages = select(names, "0");
  const size = textInput({ placeholder: t("Automatic"), inputMode: "numeric", pattern: "[0-9]{1,3}" });
  const position = select({ bottom: t("Bottom"), middle: t("Middle"), top: t("Top") });
  const choice = h("div", { hidden: !below }, field(t("Language"), languages));
  const style = h(".field-pair", null, field(t("Font size in pixels"), size), field(t("Position"), position));
  const listTracks = () => choices[Number(languages.value)];
  return {
    elements: [choice, style],
    show(hasWords, isStyled) {
      choice.hidden = !below || !hasWords;
      style.hidden = size.disabled = !isStyled;
    },
    suffix: () =>
      listTracks()
        .map((each) => (below || each?.kind === "subtitles") && each.label)
        .filter(Boolean)
        .join("-"),
    values: () => ({
      words: choice.hidden ? own : listTracks().map(nameWords).join(),
      ...(!style.hidden && { font_size: Number(size.value), position: position.value }),
    }),
  };
}

function subtitlesForm(medium, track) {
  const format = selectFormat(({ kind }) => kind === "subtitles" || kind === "transcript");
  const isNamed = ({ speaker }) => speaker && !/^S\d+$/.test(speaker);
  const labels = checkbox(t("Say who speaks"), { checked: track?.lines.some(isNamed) });
  const subtitles = subtitleFields(track);
  format.onchange = () => subtitles.show(true, format.value === "ass");
  format.dispatchEvent(new Event("change"));
  return {
    elements: [
      field(t("Format"), format),
      subtitles.elements,
      track?.lines.some(({ speaker }) => speaker) && labels.element,
    ],
    values: () => ({
      name: [medium.title, subtitles.suffix()].filter(Boolean).join("."),
      format: format.value,
      labels: labels.input.checked,
      ...subtitles.values(),
    }),
  };
}

function notesForm(track) {
  const format = selectFormat(({ kind }) => kind === "notes");
  const slides = checkbox(t("Include the slides"), { checked: true });
  return {
    elements: [
      field(t("Format"), format, t("Each slide or shot once, with its text and what was said while it was up.")),
      slides.element,
    ],
    values: () => ({ format: format.value, slides: slides.input.checked, words: nameWords(track) }),
  };
}

/** `areWords` says that the stretches were selected as words, which are cut in the pauses around them. */
function clipForm(medium, track, stretches, areWords = false) {
  const isAudio = document.querySelector(".stage.sound-only");
  const format = selectFormat(({ kind, video }) => (kind === "clip" && !(isAudio && video)) || kind === "subtitles");
  const parts = partFields(medium, stretches);
  const cut = readEditList().cut.filter(({ key }) => [medium, ...stretches].some((other) => other.key === key));
  const struck = checkbox(t("Leave out the words that are struck out"), { checked: true });
  const removals = { fillers: checkbox(t("Remove fillers, such as “um”")), pauses: checkbox(t("Shorten long pauses")) };
  const burn = checkbox(t("Show the words in the picture"));
  const subtitles = subtitleFields(track);
  const findFormat = () => formats.exports.find(({ value }) => value === format.value);
  const burns = () => burn.input.checked && findFormat().video;
  format.onchange = burn.input.onchange = () => {
    burn.element.hidden = !isSpoken(track) || !findFormat().video;
    subtitles.show(burns() || findFormat().kind === "subtitles", burns() || format.value === "ass");
  };
  format.dispatchEvent(new Event("change"));
  const options = [cut.length > 0 && struck, ...(isSpoken(track) ? Object.values(removals) : []), burn];
  return {
    elements: [
      parts.element,
      field(t("Format"), format),
      h(
        ".stack.tight",
        null,
        options.map((option) => option.element),
      ),
      subtitles.elements,
    ],
    values: () => ({
      name: `${medium.title} ${parts.values()[0].start.split(".")[0].replaceAll(":", "-")}`,
      format: format.value,
      parts: parts.values(),
      cut: struck.input.checked ? cut.map(({ key, location, start, end }) => ({ key, location, start, end })) : [],
      remove: Object.keys(removals).filter((name) => removals[name].input.checked),
      // Times that were typed are cut as they are.
      snap: areWords && !parts.wasTyped(),
      burn_subtitles: burns(),
      ...subtitles.values(),
    }),
  };
}

/** Make a list of ranges that can be typed over, added to, reordered and removed. */
function partFields(medium, stretches) {
  const list = h("ol.stack.tight.parts");
  const readers = new Map();

  function add({ key, location, title, start, end, text = "" }) {
    const [from, to] = [start, end].map((time) => textInput({ defaultValue: exactClock(time), required: true }));
    const moveUp = iconButton("expand", t("Move up"), () => row.after(row.previousElementSibling));
    const remove = iconButton("close", t("Remove this part"), () => {
      row.remove();
      more.focus();
    });
    const fields = h(".field-pair.grow", null, field(t("From"), from), field(t("To"), to));
    const about = facts(key !== medium.key && title, text);
    const row = h("li.row", null, about && h("span.muted.one-line", null, about), fields, moveUp, remove);
    readers.set(row, () => ({ key, location, start: from.value.trim(), end: to.value.trim() }));
    list.append(row);
    return from;
  }

  const more = button(t("Add a part"), () => add(makeStretch(medium, { start: 0, end: medium.duration })).select(), {
    icon: "plus",
    look: "quiet",
  });
  for (const stretch of stretches) add(stretch);
  return {
    element: h(".stack.tight", null, list, h(".row", null, more)),
    values: () => [...list.children].map((row) => readers.get(row)()),
    wasTyped: () => [...list.querySelectorAll("input")].some(({ value, defaultValue }) => value !== defaultValue),
  };
}
