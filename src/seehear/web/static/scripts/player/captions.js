// Lines of words over the picture.

import { t } from "../i18n.js";

/**
 * Give a video one caption track, and return functions that `replace` its lines and `toggle` it.
 * Without `isShown`, it stays as the user left it.
 */
export function addCaptions(video) {
  const track = video.addTextTrack("subtitles", t("Subtitles"));
  let waiting;

  // Thousands of cues take a while, so they are made only once they are shown, and kept where they still hold.
  function addWaiting() {
    if (!waiting || track.mode !== "showing") return;
    const stale = Map.groupBy(track.cues, ({ id }) => id);
    for (const { start, end, text } of waiting) {
      const id = [start, end, text].join();
      if (!stale.get(id)?.pop()) track.addCue(Object.assign(new VTTCue(start, end, escapeCue(text)), { id }));
    }
    for (const cue of [...stale.values()].flat()) track.removeCue(cue);
    waiting = null;
  }

  video.textTracks.onchange = addWaiting;
  return {
    replace(lines, isShown) {
      waiting = lines;
      if (isShown !== undefined) track.mode = isShown ? "showing" : "hidden";
      addWaiting();
    },
    toggle() {
      track.mode = track.mode === "showing" ? "hidden" : "showing";
    },
  };
}

function escapeCue(text) {
  return text.replaceAll("&", "&amp;").replaceAll("<", "&lt;");
}
