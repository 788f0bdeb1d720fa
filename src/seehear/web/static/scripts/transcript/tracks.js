// What a medium's tracks are called: in the address, for the reader, and for seehear's tools.

import { facts, languageName } from "../format.js";
import { t } from "../i18n.js";

export const BURNT_IN = "burnt-in";

export function identify({ kind, number }) {
  return `${kind}-${number}`;
}

export function isSpoken(track) {
  return track?.kind === "speech" || track?.kind === "subtitles";
}

export function nameTrack({ kind, number, label }) {
  const names = { speech: t("Speech"), subtitles: t("Subtitles"), screen: t("On screen") };
  if (kind !== "subtitles") return names[kind];
  if (label === BURNT_IN) return t("Burnt-in");
  return label ? languageName(label) : facts(names[kind], number > 0 && number + 1);
}

/** Name a track as the argument `words` does. */
export function nameWords(track) {
  if (!isSpoken(track)) return null;
  if (track.label === BURNT_IN || track.is_translation) return track.label;
  return track.kind === "speech" ? "speech" : String(track.number + 1);
}
