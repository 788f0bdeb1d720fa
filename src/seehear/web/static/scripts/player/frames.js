// Frames of a video as tiles that seek, and the text in any one of them.

import { run } from "../calls.js";
import { h } from "../dom.js";
import { clock } from "../format.js";
import { t } from "../i18n.js";
import { makeSignals } from "../lifetime.js";
import { currentRoute, noteQuery } from "../router.js";
import { button, copyButton } from "../widgets/buttons.js";
import { enlarge } from "../widgets/dialog.js";
import { segments, toOptions } from "../widgets/fields.js";
import { card } from "../widgets/layout.js";
import { missingNotices } from "../widgets/notices.js";
import { load } from "../widgets/progress.js";
import { addRovingFocus } from "../widgets/roving.js";
import { pictureUrl } from "../widgets/thumbnail.js";

const FRAME_COUNTS = { even: 12, scenes: 36, changes: 36 };

/** Make the card of frames. It hides itself for a file with no picture, and tells `onStreams` what the file holds. */
export function framesCard(location, player, signal, onStreams) {
  const modes = { even: t("Evenly"), scenes: t("Shots"), changes: t("Changes") };
  const wanted = currentRoute().query.frames;
  const first = Object.hasOwn(modes, wanted) ? wanted : "even";
  const place = h("div");
  const nextSignal = makeSignals(signal);
  const choice = segments(t("Which frames"), toOptions(modes), first, (mode) => {
    noteQuery({ frames: mode === "even" ? null : mode });
    show(mode);
  });
  const element = card(t("Frames"), choice, place);

  function show(mode) {
    load(place, t("Taking frames"), nextSignal(), async (watchers) => {
      const values = {
        path: location,
        mode,
        frames: FRAME_COUNTS[mode],
        transcript: false,
        subtitles: false,
        ocr: false,
      };
      const { data } = await run("video_read", values, watchers);
      element.hidden = !data.source.width;
      onStreams?.(data.source.streams);
      player.setFrames(data.frames);
      const tiles = addRovingFocus(
        h(
          ".sheet",
          null,
          data.frames.map((frame) => frameTile(frame, player)),
        ),
        ".tile",
      );
      const read = button(t("Read the text in this frame"), () => readFrame(location, player, signal), {
        icon: "text",
      });
      const whole =
        data.sheet && h("a.muted", { href: pictureUrl(data.sheet), target: "_blank" }, t("Open as one picture"));
      return h(".stack.padded", null, tiles, missingNotices(data), h(".row", null, read, h(".grow"), whole));
    });
  }

  show(first);
  return element;
}

/** Make a picture that moves the player to its moment. It does not start playing, since the moment may be brief. */
export function frameTile({ time, path }, player) {
  return h(
    "button.tile.seeks",
    { onclick: () => player.seek(time, { play: false }), ariaLabel: t("Frame at {time}", { time: clock(time) }) },
    h("img", { src: pictureUrl(path), alt: "", loading: "lazy" }),
    h("span.stamp", null, clock(time)),
  );
}

async function readFrame(location, player, signal) {
  player.pause();
  const { data } = await run("video_frames", { path: location, at: [player.time()], ocr: true }, { signal });
  const [{ time, path, text }] = data.frames;
  const words = text
    ? [
        h("pre.frame-text", { tabIndex: 0 }, text),
        h(
          ".row",
          null,
          copyButton(t("Copy the text"), () => text),
        ),
      ]
    : h("p.muted", null, t("There is no text in this frame."));
  enlarge(pictureUrl(path), t("Frame at {time}", { time: clock(time) }), missingNotices(data), words);
}
