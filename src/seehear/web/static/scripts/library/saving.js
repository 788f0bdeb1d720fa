// Saving a clip, subtitles or notes of a medium as a file.

import { startActivity } from "../activities/store.js";
import { fill, h } from "../dom.js";
import { exactClock } from "../format.js";
import { formats } from "../formats.js";
import { t } from "../i18n.js";
import { ask } from "../widgets/dialog.js";
import { checkbox, field, segments, select, textInput, toOptions } from "../widgets/fields.js";
import { mediumRoute } from "./addresses.js";

const DEFAULT_CLIP_SECONDS = 10;

/** Ask what to save. `track` is the one that is being read, and a clip starts at `time`. */
export function askToSave(medium, track, time) {
  const range = { start: time, end: Math.min(time + DEFAULT_CLIP_SECONDS, medium.duration) };
  const forms = {
    subtitles: medium.tracks.some(isSpoken) && subtitlesForm(medium, track),
    notes: medium.path && notesForm(track),
    clip: medium.path && clipForm(medium, track, range),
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
  const form = clipForm(medium, track, selection);
  const content = [h("blockquote.prose", null, selection.text), form.elements];
  return ask({ title: t("Save as a clip"), content, action: t("Save"), onAgree: () => save(medium, form) });
}

function save(medium, form) {
  return startActivity(mediumRoute(medium, "export"), { name: medium.title, ...form.values() });
}

export function isSpoken(track) {
  return track?.kind === "speech" || track?.kind === "subtitles";
}

/** Name a track as `video_export` does. */
function nameWords(track) {
  if (!isSpoken(track)) return null;
  if (track.label === "burnt-in") return track.label;
  return track.kind === "speech" ? "speech" : String(track.number + 1);
}

function selectFormat(fits) {
  return select(Object.fromEntries(formats.exports.filter(fits).map(({ value, label }) => [value, t(label)])));
}

function subtitlesForm(medium, track) {
  const format = selectFormat(({ kind }) => kind === "subtitles" || kind === "transcript");
  const labels = checkbox(t("Say who speaks"));
  const name = track?.kind === "subtitles" && track.label ? `${medium.title}.${track.label}` : medium.title;
  return {
    elements: [field(t("Format"), format), track?.lines.some(({ speaker }) => speaker) && labels.element],
    values: () => ({ name, format: format.value, labels: labels.input.checked, words: nameWords(track) }),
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

function clipForm(medium, track, { start, end, text = "" }) {
  const isAudio = document.querySelector(".stage.sound-only");
  const format = selectFormat(({ kind, video }) => kind === "clip" && !(isAudio && video));
  const from = textInput({ value: exactClock(start), required: true });
  const to = textInput({ value: exactClock(end), required: true });
  const burn = checkbox(t("Show the words in the picture"));
  const showsPicture = () => formats.exports.some(({ value, video }) => video && value === format.value);
  format.onchange = () => {
    burn.element.hidden = !isSpoken(track) || !showsPicture();
  };
  format.dispatchEvent(new Event("change"));
  const isUntouched = () => from.value === exactClock(start) && to.value === exactClock(end);
  return {
    elements: [
      h(".field-pair", null, field(t("From"), from), field(t("To"), to)),
      field(t("Format"), format),
      burn.element,
    ],
    values: () => ({
      name: `${medium.title} ${from.value.trim().split(".")[0].replaceAll(":", "-")}`,
      format: format.value,
      start: from.value.trim(),
      end: to.value.trim(),
      // Selected words are cut in the pauses around them. Times that were typed are cut as they are.
      snap: Boolean(text) && isUntouched(),
      burn_subtitles: burn.input.checked && showsPicture(),
      words: nameWords(track),
    }),
  };
}
