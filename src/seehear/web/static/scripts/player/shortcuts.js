// The keys that video sites have taught everyone.

import { isTyping } from "../dom.js";

const FRAME_SECONDS = 1 / 30;
const SPEEDS = [0.25, 0.5, 0.75, 1, 1.25, 1.5, 1.75, 2];

/** Let keys pressed anywhere in the view control the video, until `signal` aborts. */
export function addShortcuts(video, captions, signal) {
  const skip = (seconds) => () => Object.assign(video, { currentTime: video.currentTime + seconds });
  const toggle = () => (video.paused ? video.play().catch(console.debug) : video.pause());
  const changeSpeed = (step) => () => {
    video.playbackRate = SPEEDS[SPEEDS.indexOf(video.playbackRate) + step] ?? video.playbackRate;
  };
  const actions = new Map([
    [" ", toggle],
    ["k", toggle],
    ["arrowleft", skip(-5)],
    ["arrowright", skip(5)],
    ["j", skip(-10)],
    ["l", skip(10)],
    [",", skip(-FRAME_SECONDS)],
    [".", skip(FRAME_SECONDS)],
    ["<", changeSpeed(-1)],
    [">", changeSpeed(1)],
    ["m", () => Object.assign(video, { muted: !video.muted })],
    ["f", () => (document.fullscreenElement ? document.exitFullscreen() : video.requestFullscreen())],
    ["c", captions.toggle],
    ...Array.from(
      { length: 10 },
      (_, digit) =>
        /** @type {const} */ ([
          String(digit),
          () => Object.assign(video, { currentTime: ((video.duration || 0) * digit) / 10 }),
        ]),
    ),
  ]);

  function onKey(event) {
    const key = event.key?.toLowerCase();
    if (video.hidden || !actions.has(key) || event.ctrlKey || event.metaKey || event.altKey || isTaken(event)) return;
    // Some browsers press a button when Space comes up, so that is prevented too.
    event.preventDefault();
    if (event.type === "keydown") actions.get(key)();
  }

  addEventListener("keydown", onKey, { signal });
  addEventListener("keyup", onKey, { signal });
}

/** Return whether the key means something to what has the focus. On a button that seeks, Space still pauses. */
function isTaken(event) {
  const { key, target } = event;
  // A track was chosen with radio buttons, which need only the arrows.
  if (target.matches?.("input[type=radio]")) return key.startsWith("Arrow") || Boolean(target.closest("dialog"));
  if (isTyping(event)) return true;
  if (target.matches?.("video")) return key === " " || key.startsWith("Arrow");
  return key === " " && target.matches?.("button:not(.seeks), summary");
}
