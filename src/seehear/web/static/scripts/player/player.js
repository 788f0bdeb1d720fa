// A video element that keeps its time in the address, and shows still frames where the browser cannot play a format.

import { fill, h } from "../dom.js";
import { clock } from "../format.js";
import { t } from "../i18n.js";
import { currentRoute, noteQuery } from "../router.js";
import { notice } from "../widgets/notices.js";
import { pictureUrl } from "../widgets/thumbnail.js";
import { addCaptions } from "./captions.js";
import { addShortcuts } from "./shortcuts.js";

// Browsers limit how often the address may change.
const ADDRESS_MILLISECONDS = 500;
// A browser plays a video with any other sound, such as AC-3 or DTS, in silence and reports nothing.
const PLAYABLE_SOUND = /^(aac|mp3|opus|vorbis|flac|pcm_(s16le|s24le|f32le|u8))$/;

/**
 * Make a player at the address's time `t`, playing if it has `play`. Without `src`, only the time moves.
 * `onUnplayable` is called if the browser lacks the format, or the codec of the picture or of the sound.
 * @param {{ src?: string, title: string, signal: AbortSignal, onUnplayable?: () => unknown }} options
 */
export function createPlayer({ src, title, signal, onUnplayable }) {
  const { id, query } = currentRoute();
  const video = h("video", { controls: true, preload: "metadata", playsInline: true, ariaLabel: title, hidden: !src });
  const still = h("img", { hidden: true });
  const stage = h(".stage", { hidden: !src }, video, still);
  const message = h(".stack");
  const captions = addCaptions(video);
  const listeners = [];
  let time = Math.max(Number(query.t) || 0, 0);
  let frames = [];
  let stillsOnly = !src;
  let notedAt = 0;

  function moveTo(seconds) {
    time = seconds;
    if (stillsOnly) showStill();
    for (const listener of listeners) listener(time);
    if (performance.now() - notedAt > ADDRESS_MILLISECONDS) noteTime();
  }

  function noteTime() {
    notedAt = performance.now();
    // The address changes a moment before this view is told that it has gone.
    if (!signal.aborted && currentRoute().id === id) noteQuery({ t: Number(time.toFixed(2)) || null, play: null });
  }

  function showStill() {
    const distance = (frame) => Math.abs(frame.time - time);
    const nearest = frames.toSorted((a, b) => distance(a) - distance(b))[0];
    still.hidden = !nearest;
    stage.hidden = still.hidden && video.hidden;
    if (!nearest) return;
    still.src = pictureUrl(nearest.path);
    still.alt = t("Frame at {time}", { time: clock(nearest.time) });
  }

  function complain(explanation) {
    if (signal.aborted) return;
    fill(message, notice("plain", explanation));
    onUnplayable?.();
  }

  function fallBack(explanation) {
    stillsOnly = true;
    complain(explanation);
    showStill();
  }

  // A browser that knows the audio's codec but not the picture's plays on without an error.
  function checkPicture() {
    if (video.readyState === video.HAVE_NOTHING || video.error) return;
    stage.classList.toggle("sound-only", !video.videoWidth && !frames.length);
    video.classList.toggle("bar-only", !video.videoWidth);
    if (!video.videoWidth && frames.length) {
      fallBack(t("This browser plays only the sound of this file, so frames are shown with it."));
    }
  }

  function seek(seconds, { play = true } = {}) {
    moveTo(seconds);
    noteTime();
    if (video.hidden) return;
    video.currentTime = seconds;
    // A browser may refuse to start by itself. The player then waits at that moment.
    if (play) video.play().catch(console.debug);
  }

  // `timeupdate` comes four times a second, which is too seldom to light each word.
  function followPlaying() {
    if (video.paused || signal.aborted) return;
    moveTo(video.currentTime);
    setTimeout(followPlaying, 60);
  }

  video.onplay = followPlaying;
  video.onpause = video.onseeked = () => {
    if (signal.aborted) return;
    moveTo(video.currentTime);
    noteTime();
  };
  video.onloadedmetadata = checkPicture;
  video.onerror = () => {
    video.hidden = true;
    fallBack(t("This browser cannot play this format. Its frames and words are shown instead."));
  };
  if (src) video.src = src;
  if (time || query.play) seek(time, { play: Boolean(query.play) });
  addShortcuts(video, captions, signal);
  signal.addEventListener("abort", () => {
    video.removeAttribute("src");
    video.load();
  });

  return {
    element: h(".stack.tight.player", { hidden: !src }, stage, message),
    seek,
    time: () => time,
    pause: () => video.pause(),
    setCaptions: captions.replace,
    onTime(listener) {
      listeners.push(listener);
      listener(time);
    },
    isPlaying: () => !video.paused && !video.error,
    checkSound(streams) {
      const sound = streams.find(({ type, main }) => type === "audio" && main);
      const isSilent = sound && !stillsOnly && !PLAYABLE_SOUND.test(sound.codec);
      if (isSilent) complain(t("This browser cannot play the sound of this file."));
    },
    setFrames(found) {
      frames = found;
      checkPicture();
      if (stillsOnly) showStill();
    },
  };
}
