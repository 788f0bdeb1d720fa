// One medium: its state, the player, its frames, its words and its sound.

import { findActive, onActivities, onActivityEnd, startActivity } from "../activities/store.js";
import { api } from "../api.js";
import { fill, h } from "../dom.js";
import { clock, day, facts, fileName } from "../format.js";
import { t } from "../i18n.js";
import { icon } from "../icons.js";
import { makeSignals } from "../lifetime.js";
import { framesCard } from "../player/frames.js";
import { outlineCard } from "../player/outline.js";
import { createPlayer } from "../player/player.js";
import { soundCard } from "../player/sound.js";
import { currentRoute, lastListAddress, replaceAddress } from "../router.js";
import { transcriptCard } from "../transcript/card.js";
import { isSpoken } from "../transcript/tracks.js";
import { button } from "../widgets/buttons.js";
import { askToRename } from "../widgets/dialog.js";
import { pageHead } from "../widgets/layout.js";
import { actionNotice, notice } from "../widgets/notices.js";
import { askToRemove } from "./actions.js";
import { mediumHref, mediumRoute, mediumUrl } from "./addresses.js";
import { askToSave } from "./saving.js";
import { canOpen, isBeingRead, stateNotices } from "./states.js";

export async function mediumView({ id, query, signal }) {
  const page = h(".stack");
  const notices = h(".stack.tight");
  const nextSignal = makeSignals(signal);
  let medium = await api("GET", mediumRoute({ key: id, location: query.at }), undefined, signal);
  let transcript;
  let outline;
  let player;
  let shownWork;
  let isUnplayable;
  let lastReload = Promise.resolve();

  function draw() {
    const ownSignal = nextSignal();
    const plays = medium.path && !medium.is_still;
    const src = plays ? mediumUrl(medium) : null;
    isUnplayable = false;
    player = createPlayer({ src, title: medium.title, signal: ownSignal, onUnplayable });
    transcript = transcriptCard(medium, player, reload, ownSignal);
    outline = outlineCard(medium, player);
    const pictures = plays
      ? h(
          ".stack",
          null,
          player.element,
          outline.element,
          framesCard(medium.path, player, ownSignal, noteStreams),
          soundCard(medium.path, player, ownSignal),
        )
      : medium.path && drawPhoto(medium);
    const isBesideWords = pictures && (plays || medium.tracks.length > 0);
    const words = (!medium.is_still || medium.tracks.length > 0) && transcript.element;
    drawNotices();
    fill(
      page,
      drawHead(medium, player, transcript, reload),
      notices,
      !plays && outline.element,
      h(isBesideWords ? ".watch" : "div", null, pictures, words),
    );
  }

  function noteStreams(streams) {
    page.classList.toggle("silent", !streams.some(({ type }) => type === "audio"));
    if (!medium.is_converted) player.checkSound(streams);
  }

  function onUnplayable() {
    if (isUnplayable || medium.is_converted) return;
    isUnplayable = true;
    return convert();
  }

  async function convert(again = false) {
    await startActivity(mediumRoute(medium, "convert"), { again });
    if (!findWork()) await reload();
  }

  function findWork() {
    return isBeingRead(medium) ? "read" : findActive("convert", medium.location) && "convert";
  }

  function drawNotices() {
    shownWork = findWork();
    const download = button(t("Download to play here"), () => startActivity(mediumRoute(medium, "download")), {
      icon: "download",
    });
    const offer =
      medium.is_url && !medium.path && actionNotice("plain", t("Only its words are on this machine."), download);
    const conversion =
      shownWork === "convert"
        ? notice("plain", t("A copy that this browser can play is being made. It appears here when it is ready."))
        : isUnplayable &&
          actionNotice(
            "plain",
            t("A converted copy would play here."),
            button(t("Convert it"), () => convert(true)),
          );
    fill(
      notices,
      shownWork === "read"
        ? notice("plain", t("This is being read. The page follows when that is done."))
        : [stateNotices(medium), offer, conversion],
    );
  }

  // Edits may be saved at the same time, and an older answer must not replace a newer one.
  function reload() {
    lastReload = lastReload.then(fetchAgain, fetchAgain);
    return lastReload;
  }

  // Playing goes on unless the file itself is another one now.
  async function fetchAgain() {
    const before = medium;
    medium = await api("GET", mediumRoute(medium), undefined, signal);
    const isAnother = mediumUrl(medium) !== mediumUrl(before) || medium.key !== before.key;
    if (isAnother || medium.title !== before.title || (!before.tracks.length && medium.tracks.length)) {
      const play = player.isPlaying() ? 1 : null;
      replaceAddress(mediumHref(medium, { ...currentRoute().query, at: medium.location, play }));
      draw();
    } else {
      outline.update(medium);
      drawNotices();
      transcript.update(medium);
    }
  }

  draw();
  onActivities(() => shownWork === findWork() || drawNotices(), signal);
  onActivityEnd(({ kind }) => ["add", "download", "convert"].includes(kind) && reload().catch(ignoreRemoval), signal);
  return page;
}

// Removing an item ends the work on it.
function ignoreRemoval(error) {
  if (error.code !== "not_indexed") throw error;
}

function drawHead(medium, player, transcript, reload) {
  const rename = (title) => api("PUT", mediumRoute(medium, "title"), { title }).then(reload);
  const length = medium.duration > 0 && !medium.is_still && clock(medium.duration);
  const about = facts(day(medium.date), length, medium.is_upload ? fileName(medium.location) : medium.location);
  const canSave = canOpen(medium) && (medium.path || medium.tracks.some(isSpoken));
  return pageHead(
    { title: medium.title, about, back: { href: lastListAddress("library"), label: t("Library") } },
    medium.is_url && siteLink(medium, player),
    canSave && button(t("Save as…"), () => askToSave(medium, transcript.track(), player.time()), { icon: "download" }),
    button(t("Rename"), () => askToRename(medium.title, rename), { icon: "edit" }),
    button(t("Remove"), () => remove(medium), { icon: "trash" }),
  );
}

function drawPhoto(medium) {
  const onerror = () => stage.replaceWith(notice("plain", t("This browser cannot show this format.")));
  const stage = h(".stage", null, h("img", { src: mediumUrl(medium), alt: medium.title, onerror }));
  return stage;
}

function siteLink(medium, player) {
  const link = h("a.button", { target: "_blank", rel: "noreferrer" }, icon("link"), t("Open on its site"));
  const url = URL.canParse(medium.location) && new URL(medium.location);
  if (!url || !["http:", "https:"].includes(url.protocol)) return null;
  player.onTime((time) => {
    // Video sites take the moment as ?t=, and a plain file as #t=.
    if (/\.\w{2,4}$/.test(url.pathname)) url.hash = `t=${Math.floor(time)}`;
    else url.searchParams.set("t", String(Math.floor(time)));
    link.href = url.href;
  });
  return link;
}

async function remove(medium) {
  if (await askToRemove([medium])) location.replace(lastListAddress("library"));
}
