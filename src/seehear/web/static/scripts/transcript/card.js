// A medium's words: one track at a time, following the player, and open to correction.

import { fill, h, whenShown, whileSettling } from "../dom.js";
import { t } from "../i18n.js";
import { listStruck, onEditList } from "../library/edit-list.js";
import { askToTranscribe } from "../library/speech-options.js";
import { canOpen } from "../library/states.js";
import { currentRoute, noteQuery } from "../router.js";
import { button } from "../widgets/buttons.js";
import { segments, select } from "../widgets/fields.js";
import { card, emptyState } from "../widgets/layout.js";
import { toast } from "../widgets/notices.js";
import { askToAssign, askToUndo, openName, openText } from "./editing.js";
import { listDrafts, onDrafts } from "./editor.js";
import { createFinder } from "./finding.js";
import { createFooter } from "./footer.js";
import { createLighter } from "./lighter.js";
import { createLines, revealRow } from "./lines.js";
import { askToReplace } from "./replacing.js";
import { selectRow } from "./selection.js";
import { assignColours, speakerCountNotice, summaryParts } from "./summary.js";
import { BURNT_IN, identify, nameTrack } from "./tracks.js";
import { createTranslation, openTranslation } from "./translating.js";

const MAX_SEGMENTS = 3;

/** Make the card. `reload` fetches the medium after an edit and hands it to `update`. */
export function transcriptCard(firstMedium, player, reload, signal) {
  let medium = firstMedium;
  let trackId = currentRoute().query.track;
  let drawnId;
  let shown;
  let light;

  // A translation is read under its original.
  const listTracks = () => medium.tracks.filter((track) => !track.is_translation || track === medium.tracks[0]);
  const findTrack = () => listTracks().find((track) => identify(track) === trackId) ?? listTracks()[0];
  const describeTrack = () => findTrack() && { ...findTrack(), below: translation.findTrack() };
  const canEdit = () => canOpen(medium) && findTrack().kind !== "screen";
  const ownDrafts = () => listDrafts().filter(({ key }) => key === medium.key);
  const tools = h(".row");
  const chooser = h("span");
  const translation = createTranslation(
    () => ({ medium, track: findTrack() }),
    () => signal.aborted || drawTrack(),
  );
  const finder = createFinder(() => shown);
  const replace = button(t("Replace…"), async () => (await askToReplace(medium, finder.text())) && reload());
  const unsaved = h("button.badge.warning", { onclick: showNextDraft, title: t("Show the next one") });
  const findBar = h(".row.transcript-bar.find-bar", null, finder.elements, replace);
  const summary = h(".row.transcript-bar.talk-time");
  const doubts = h(".stack");
  const place = h(".transcript-body");
  const footer = createFooter(
    () => ({ medium, track: describeTrack(), shown, onAssign: findAssigner() }),
    player,
    signal,
  );
  const trackBar = h(".row.transcript-bar.track-bar", null, chooser, translation.chooser);
  const bars = [trackBar, findBar, h("div", null, summary), doubts];
  const element = card(t("Transcript"), [unsaved, tools], bars, place, footer.element);

  function draw() {
    const track = findTrack();
    const hasSpeech = medium.tracks.some(({ kind }) => kind === "speech");
    const transcribe = button(
      hasSpeech ? t("Transcribe again") : t("Transcribe"),
      () => askToTranscribe(medium, !hasSpeech),
      {
        look: "quiet",
      },
    );
    fill(
      tools,
      track && canEdit() && button(t("Edits"), () => askToUndo(medium, reload), { look: "quiet" }),
      medium.path && !medium.is_still && h(".needs-sound", null, transcribe),
    );
    // Text from the screen is named as such, even where it is the only track.
    const needsName = listTracks().length > 1 || track?.kind === "screen";
    fill(
      chooser,
      needsName ? trackChooser(listTracks(), track, choose) : track && h("span.muted", null, nameTrack(track)),
    );
    trackBar.hidden = findBar.hidden = !track;
    if (track) return drawTrack();
    drawnId = shown = light = null;
    fill(summary);
    fill(place, emptyState("sound", t("No words"), t("No speech or subtitles are stored for this.")));
    footer.update();
  }

  function choose(id) {
    trackId = id;
    noteQuery({ track: id });
    drawTrack();
  }

  function drawTrack() {
    const track = findTrack();
    const colours = assignColours(track);
    const isNew = drawnId !== identify(track);
    if (isNew) startTrack(track);
    const focused = shown.rows.findIndex((row) => row.element.contains(document.activeElement));
    const second = translation.listItems();
    translation.drawChooser();
    shown.draw(track, {
      second,
      colours,
      canEdit: canEdit(),
      struck: track.kind === "screen" ? [] : listStruck(medium),
    });
    replace.hidden = !canEdit();
    const onRename = canEdit() && ((speaker) => begin({ kind: "name", original: speaker })?.select());
    fill(summary, summaryParts(track, { colours, player, onRename }));
    fill(doubts, speakerCountNotice(medium, track));
    if (canEdit()) for (const draft of ownDrafts()) if (draft.track === drawnId) open(draft);
    if (focused >= 0 && !shown.list.contains(document.activeElement)) {
      const row = (shown.rows[focused] ?? shown.rows.at(-1)).element;
      (row.querySelector("textarea") ?? row.querySelector("button")).focus({ preventScroll: true });
    }
    // Burnt-in subtitles are in the picture already.
    const showsCaptions = track.kind === "subtitles" && track.label !== BURNT_IN;
    player.setCaptions(
      track.kind === "screen" ? [] : [...track.lines, ...second.filter(({ text }) => text)],
      isNew ? showsCaptions : undefined,
    );
    finder.update();
    footer.update();
    light(player.time());
  }

  function startTrack(track) {
    drawnId = identify(track);
    shown = createLines(player, {
      correct: ({ line }) => begin({ kind: "text", original: line.text, line }),
      speaker: ({ line }) => begin({ kind: "name", original: line.speaker, line })?.select(),
      select: selectRow,
      translation: ({ below }, clicked) => beginTranslation(below.find(({ text }) => text === clicked).item),
    });
    light = createLighter(shown);
    fill(place, shown.list);
    whenShown(shown.list, () => light?.(player.time(), shown.list.scrollTop === 0));
  }

  function findAssigner() {
    const speakers = [...assignColours(findTrack() ?? { lines: [] }).keys()];
    return speakers.length > 0 && canEdit() && ((selection) => askToAssign(medium, selection, speakers, reload));
  }

  // A draft's line may have been changed since, by another edit or a new transcript.
  function findRow(line) {
    const same = shown.rows.find((row) => row.line.start === line.start && row.line.text === line.text);
    return same ?? shown.rows.findLast((row) => row.line.start <= line.start) ?? shown.rows[0];
  }

  /** Open a draft's editor in its line, or else above the lines, and return its field. */
  function open(draft) {
    if (draft.kind === "translation") return openCue(draft);
    const beside = draft.line ? findRow(draft.line).element.querySelector(".prose") : summary;
    return { name: openName, text: openText }[draft.kind](medium, beside, draft, reload);
  }

  function openCue(draft) {
    const cues = listCues();
    if (translation.findTrack()?.label !== draft.language || !cues.length) return null;
    const numbered = cues.findIndex(({ item }) => item.cue.number === draft.line.number);
    const earlier = cues.findLastIndex(({ item }) => item.start <= draft.line.start);
    const index = numbered < 0 ? Math.max(earlier, 0) : numbered;
    const goOn = () => cues[index + 1]?.item.text === "" && beginTranslation(cues[index + 1].item);
    return openTranslation(medium, cues[index].text, draft, reload, goOn);
  }

  function listCues() {
    return shown.rows.flatMap(({ below }) => below.filter(({ item }) => item.cue));
  }

  function beginTranslation({ text, cue }) {
    begin({ kind: "translation", language: translation.findTrack().label, original: text, line: cue });
  }

  function begin(draft) {
    const input = open({ key: medium.key, track: drawnId, ...draft });
    input?.focus();
    input?.form.scrollIntoView({ block: "nearest" });
    return input;
  }

  function showNextDraft() {
    const [draft] = ownDrafts();
    if (draft.track !== drawnId) {
      trackId = draft.track;
      draw();
    }
    if (draft.language) translation.show(draft.language);
    if (draft.line) revealRow(shown.list, findRow(draft.line));
    begin(draft);
  }

  function countDrafts() {
    const count = ownDrafts().length;
    unsaved.hidden = !count;
    unsaved.textContent = t("Unsaved: {count}", { count });
  }

  element.classList.add("transcript");
  draw();
  countDrafts();
  onDrafts(countDrafts, signal);
  onEditList(draw, signal);
  signal.addEventListener("abort", () => {
    if (ownDrafts().length) toast(t("What you typed in “{title}” is not saved yet. It waits there.", medium));
  });
  player.onTime((time) => light?.(time));
  whileSettling(() => light?.(player.time(), true), signal);
  return {
    element,
    track: describeTrack,
    update(newMedium) {
      // A new transcript is what the user has been waiting for.
      const isAdded = ({ kind }) => kind === "speech" && !medium.tracks.some((track) => track.kind === kind);
      const added = newMedium.tracks.find(isAdded);
      if (added) noteQuery({ track: identify(added) });
      trackId = added ? identify(added) : drawnId;
      medium = newMedium;
      draw();
    },
  };
}

function trackChooser(tracks, chosen, onChoose) {
  const options = tracks.map((track) => ({ value: identify(track), label: nameTrack(track) }));
  if (options.length <= MAX_SEGMENTS) return segments(t("Track"), options, identify(chosen), onChoose);
  const list = select(Object.fromEntries(options.map(({ value, label }) => [value, label])), identify(chosen), {
    ariaLabel: t("Track"),
  });
  list.onchange = () => onChoose(list.value);
  return list;
}
