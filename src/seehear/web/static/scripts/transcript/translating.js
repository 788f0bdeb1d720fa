// A second language under each line: another track to read, or a translation to type and mend cue by cue.

import { fill, h } from "../dom.js";
import { languageName } from "../format.js";
import { t } from "../i18n.js";
import { COMMON_LANGUAGES } from "../library/speech-options.js";
import { canOpen } from "../library/states.js";
import { currentRoute, noteQuery } from "../router.js";
import { ask } from "../widgets/dialog.js";
import { field, select, textInput } from "../widgets/fields.js";
import { edit } from "./editing.js";
import { openEditor } from "./editor.js";
import { identify, isSpoken, nameTrack, nameWords } from "./tracks.js";
import { groupByTime } from "./words.js";

const [NONE, NEW] = ["none", "new"];
const OWN = "to-";

/**
 * Make the `chooser` of the second language. `redraw` follows a choice, and the arrival of the numbered cues.
 * @param {() => { medium: any, track: any }} getState
 */
export function createTranslation(getState, redraw) {
  const chooser = h("span.second-language");
  const { query } = currentRoute();
  // A search hit names its track.
  const hit = getState().medium.tracks.find((track) => track.is_translation && identify(track) === query.track);
  let chosen = hit ? nameChoice(hit) : query.below;
  let cuesOf;
  let cues = [];

  const listOthers = ({ medium, track } = getState()) =>
    medium.tracks.filter((other) => other.kind === "subtitles" && identify(other) !== identify(track));

  /** Return the track that is shown below. A translation that is only begun has no lines. */
  function findTrack() {
    const { medium, track } = getState();
    if (!isSpoken(track)) return undefined;
    const found = listOthers().find((other) => (chosen ? nameChoice(other) === chosen : other.is_translation));
    const isBegun = chosen?.startsWith(OWN) && canOpen(medium);
    if (found || !isBegun) return found;
    return { kind: "subtitles", is_translation: true, label: chosen.slice(OWN.length), lines: [] };
  }

  function choose(value) {
    chosen = value;
    noteQuery({ below: value });
    redraw();
  }

  function drawChooser() {
    const { medium, track } = getState();
    const below = findTrack();
    const others = isSpoken(track) ? [...listOthers(), ...(below ? [below] : [])] : [];
    const mayBegin = isSpoken(track) && canOpen(medium);
    const options = {
      [NONE]: t("No translation"),
      ...Object.fromEntries(others.map((other) => [nameChoice(other), nameTrack(other)])),
      ...(mayBegin && { [NEW]: t("Translate into…") }),
    };
    const list = select(options, below ? nameChoice(below) : NONE, { ariaLabel: t("Under each line") });
    list.onchange = async () => {
      const language = list.value === NEW && (await askForLanguage());
      choose(list.value === NEW ? (language ? OWN + language : chosen) : list.value);
      chooser.querySelector("select").focus();
    };
    fill(chooser, (others.length > 0 || mayBegin) && list);
  }

  // They are asked for again once the words have changed.
  function findCues() {
    const { medium, track } = getState();
    const wanted = JSON.stringify([identify(track), track.lines.map(({ text }) => text)]);
    if (cuesOf === wanted) return cues;
    cuesOf = wanted;
    // A translation that is under way keeps its original.
    const words = medium.tracks.some((other) => other.is_translation) ? null : nameWords(track);
    edit(medium, { action: "cues", words }).then((listed) => {
      if (cuesOf !== wanted) return;
      cues = listed.cues;
      redraw();
    });
    return cues;
  }

  /** Return what stands under the lines, in order of time. What can be typed has the `cue` that it translates. */
  function listItems() {
    const below = findTrack();
    const typable = below?.is_translation && canOpen(getState().medium) ? findCues() : [];
    const byCue = groupByTime(below?.lines ?? [], typable);
    const own = typable.map((cue) => {
      const text = (byCue.get(cue) ?? []).map((line) => line.text).join(" ");
      return { start: cue.start, end: cue.end, text, cue };
    });
    return [...own, ...(byCue.get(undefined) ?? [])];
  }

  return { chooser, drawChooser, findTrack, listItems, show: (language) => choose(OWN + language) };
}

/** Put a field for a cue's translation in the place of `element`, and return it. `onNext` may open the next one. */
export function openTranslation(medium, element, draft, reload, onNext) {
  const { language, line: cue, original } = draft;
  const save = async (text) => {
    if (text === original) return;
    if (!original) onNext();
    await edit(medium, { action: "translate", language, lines: { [cue.number]: text || null } });
  };
  const isWholeLine = element.closest(".line").querySelector(".words").textContent === cue.text.replaceAll("\n", " ");
  const option = !isWholeLine && h("span.muted", null, t("For: {text}", cue));
  return openEditor(element, draft, { label: t("Translation"), option, save, reload });
}

function nameChoice(track) {
  return track.is_translation ? OWN + track.label : identify(track);
}

async function askForLanguage() {
  const names = Object.fromEntries([...COMMON_LANGUAGES, "zh-Hant"].map((code) => [code, languageName(code)]));
  const language = select({ ...names, "": t("Another language") });
  const code = textInput({ placeholder: "nl, pt-BR", pattern: "[a-z]{2,3}(-[A-Z]{2}|-[A-Z][a-z]{3})?" });
  const other = field(t("Language code"), code);
  language.onchange = () => {
    code.required = !language.value;
    other.hidden = code.disabled = !code.required;
  };
  language.dispatchEvent(new Event("change"));
  const content = [field(t("Language"), language, t("Type under each line, or ask your agent to translate.")), other];
  return (await ask({ title: t("Translate into…"), content, action: t("Begin") })) && (language.value || code.value);
}
