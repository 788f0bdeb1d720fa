// Lines of words over the picture.

import { t } from "../i18n.js";

/** Give a video one caption track, and return functions that `replace` its lines and `toggle` it. */
export function addCaptions(video) {
  const track = video.addTextTrack("subtitles", t("Subtitles"));
  return {
    replace(lines, isShown) {
      // A disabled track lists no cues.
      track.mode = "hidden";
      for (const cue of [...track.cues]) track.removeCue(cue);
      for (const { start, end, text } of lines) track.addCue(new VTTCue(start, end, escapeCue(text)));
      if (isShown) track.mode = "showing";
    },
    toggle() {
      track.mode = track.mode === "showing" ? "hidden" : "showing";
    },
  };
}

function escapeCue(text) {
  return text.replaceAll("&", "&amp;").replaceAll("<", "&lt;");
}
