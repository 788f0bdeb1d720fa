// A medium's words: one track at a time, following the player, and open to correction.

import { fill, h, whenShown, whileSettling } from "../dom.js";
import { clock, facts, languageName } from "../format.js";
import { t } from "../i18n.js";
import { askToSaveClip } from "../library/saving.js";
import { askToTranscribeAgain } from "../library/speech-options.js";
import { canOpen } from "../library/states.js";
import { currentRoute, noteQuery } from "../router.js";
import { button, copyButton } from "../widgets/buttons.js";
import { segments, select } from "../widgets/fields.js";
import { card, emptyState } from "../widgets/layout.js";
import { askToUndo, correctInPlace, renameInPlace } from "./editing.js";
import { createLighter } from "./lighter.js";
import { drawLines } from "./lines.js";
import { readSelection } from "./selection.js";
import { assignColours, speakerCountNotice, summaryBar } from "./summary.js";

const BURNT_IN = "burnt-in";
const MAX_SEGMENTS = 3;

/** Make the card. `reload` fetches the medium after an edit and hands it to `update`. */
export function transcriptCard(firstMedium, player, reload, signal) {
  const tools = h(".row");
  const body = h(".transcript-body");
  const selectionBar = h(".row.selection-bar");
  const element = card(t("Transcript"), tools, body, selectionBar);
  let medium = firstMedium;
  let trackId = currentRoute().query.track;
  let shown;
  let light;

  const findTrack = () => medium.tracks.find((track) => identify(track) === trackId) ?? medium.tracks[0];
  const canEdit = () => canOpen(medium) && findTrack().kind !== "screen";

  function draw() {
    const track = findTrack();
    const canTranscribe = medium.path && !medium.is_still && track?.kind !== "subtitles";
    fill(
      tools,
      track && canEdit() && button(t("Edits"), () => askToUndo(medium, reload), { look: "quiet" }),
      canTranscribe &&
        h(
          ".needs-sound",
          null,
          button(t("Transcribe again"), () => askToTranscribeAgain(medium), { look: "quiet" }),
        ),
    );
    if (!track) return fill(body, emptyState("sound", t("No words"), t("No speech or subtitles are stored for this.")));
    // Text from the screen is named as such, even where it is the only track.
    const needsName = medium.tracks.length > 1 || track.kind === "screen";
    const chooser = needsName && h(".transcript-bar", null, trackChooser(medium.tracks, track, choose));
    const place = h("div");
    fill(body, chooser, place);
    showTrack(place);

    function choose(id) {
      trackId = id;
      noteQuery({ track: id });
      showTrack(place);
    }
  }

  function showTrack(place) {
    const track = findTrack();
    const colours = assignColours(track);
    const onRename = canEdit() && ((speaker, label) => renameInPlace(medium, speaker, label, reload));
    const onCorrect = canEdit() && ((line, row) => correctInPlace(medium, line, row, reload));
    shown = drawLines(track, { colours, player, onRename, onCorrect });
    fill(place, summaryBar(track, shown, { colours, player, onRename }), speakerCountNotice(medium, track), shown.list);
    light = createLighter(track, shown);
    // Burnt-in subtitles are in the picture already.
    const showsCaptions = track.kind === "subtitles" && track.label !== BURNT_IN;
    player.setCaptions(track.kind === "screen" ? [] : track.lines, showsCaptions);
    showSelection();
    whenShown(shown.list, () => light(player.time(), shown.list.scrollTop === 0));
  }

  function showSelection() {
    const track = findTrack();
    const selection = readSelection(shown);
    selectionBar.hidden = track.kind === "screen";
    const hint = medium.path ? t("Select words to save them as a clip.") : t("Select words to copy them as a quote.");
    if (!selection) return fill(selectionBar, h("span.muted", null, hint));
    const quote = () => `“${selection.text}” (${facts(selection.speaker, medium.title, clock(selection.start))})`;
    fill(
      selectionBar,
      copyButton(t("Copy the quote"), quote),
      medium.path &&
        button(t("Save as a clip"), () => askToSaveClip(medium, track, selection), {
          icon: "scissors",
          look: "primary",
        }),
    );
  }

  element.classList.add("transcript");
  // Pressing a button of the bar would otherwise drop the selection that it acts on.
  selectionBar.onmousedown = (event) => event.preventDefault();
  document.addEventListener("selectionchange", () => shown && showSelection(), { signal });
  draw();
  player.onTime((time) => light?.(time));
  whileSettling(() => light?.(player.time(), true), signal);
  return {
    element,
    track: findTrack,
    update(newMedium) {
      const top = shown?.list.scrollTop;
      const focused = shown?.rows.findIndex((row) => row.contains(document.activeElement));
      medium = newMedium;
      draw();
      shown?.list.scrollTo({ top });
      shown?.rows[focused]?.querySelector("button").focus({ preventScroll: true });
    },
  };
}

function identify({ kind, number }) {
  return `${kind}-${number}`;
}

function trackChooser(tracks, chosen, onChoose) {
  const names = { speech: t("Speech"), subtitles: t("Subtitles"), screen: t("On screen") };
  const name = ({ kind, number, label }) => {
    if (kind !== "subtitles") return names[kind];
    if (label === BURNT_IN) return t("Burnt-in");
    return label ? languageName(label) : facts(names[kind], number > 0 && number + 1);
  };
  const options = tracks.map((track) => ({ value: identify(track), label: name(track) }));
  if (options.length <= MAX_SEGMENTS) return segments(t("Track"), options, identify(chosen), onChoose);
  const list = select(Object.fromEntries(options.map(({ value, label }) => [value, label])), identify(chosen), {
    ariaLabel: t("Track"),
  });
  list.onchange = () => onChoose(list.value);
  return list;
}
