// What is said about a track above its lines: who speaks for how long, and what is in doubt.

import { h } from "../dom.js";
import { clock } from "../format.js";
import { t } from "../i18n.js";
import { addLocation } from "../library/actions.js";
import { button } from "../widgets/buttons.js";
import { actionNotice } from "../widgets/notices.js";
import { speakerLabel } from "./lines.js";
import { wordsOf } from "./words.js";

export const COLOURS = 8;
// Playing starts a little before a doubtful word, so that it is heard whole.
const LEAD_SECONDS = 0.4;

/** Return the number of each speaker's colour. */
export function assignColours(track) {
  return new Map([...sumTalkTime(track).keys()].map((speaker, index) => [speaker, index % COLOURS]));
}

/** Make a label for each speaker, and a button that plays the doubtful words. */
export function summaryParts(track, { colours, player, onRename }) {
  const chip = ([speaker, seconds]) => {
    const label = speakerLabel(speaker, Boolean(onRename));
    if (onRename) label.onclick = () => onRename(speaker);
    return h("span.muted.time", { "data-colour": colours.get(speaker) }, label, clock(seconds));
  };
  const doubtful = track.lines.flatMap((line) => wordsOf(line).filter((word) => word.doubtful));
  const doubts = doubtful.length > 0 && doubtButton(doubtful, player);
  return [[...sumTalkTime(track)].map(chip), doubts];
}

export function speakerCountNotice(medium, { other_speaker_count: count }) {
  if (!count || !medium.path) return null;
  const useCount = button(t("Use {count}", { count }), () => addLocation(medium.location, { speakers: count }));
  const doubt = t("The number of speakers may be {count}.", { count });
  return h(".transcript-bar", null, actionNotice("plain", doubt, useCount));
}

function sumTalkTime({ lines }) {
  const seconds = new Map();
  for (const { speaker, start, end } of lines) {
    if (speaker) seconds.set(speaker, (seconds.get(speaker) ?? 0) + end - start);
  }
  return seconds;
}

function doubtButton(words, player) {
  const starts = words.map(({ start }) => Math.max(start - LEAD_SECONDS, 0));
  const playNext = () => player.seek(starts.find((start) => start > player.time() + 0.05) ?? starts[0]);
  const label = t("Doubtful words: {count}", { count: words.length });
  return h("button.muted.doubtful.seeks", { onclick: playNext, title: t("Play the next one") }, label);
}
