// One recording: its player, and making a skill of it.

import { api } from "../api.js";
import { fill, h } from "../dom.js";
import { facts, fileName } from "../format.js";
import { explainMissingPart, t } from "../i18n.js";
import { icon } from "../icons.js";
import { framesCard } from "../player/frames.js";
import { createPlayer } from "../player/player.js";
import { lastListAddress } from "../router.js";
import { button } from "../widgets/buttons.js";
import { checkbox } from "../widgets/fields.js";
import { pageHead } from "../widgets/layout.js";
import { explanation, notice, toastFailure } from "../widgets/notices.js";
import { askToDelete, factsOf, recordingUrl, rename, routeOf, titleOf } from "./actions.js";
import { findUnsaved } from "./drafts.js";
import { skillMaker } from "./skill.js";

export async function recordingView({ id, query, signal }) {
  const unsaved = findUnsaved({ id });
  const recording = await api("GET", routeOf({ id }), undefined, signal);
  const player = createPlayer({ src: recordingUrl(recording), title: titleOf(recording), signal });
  const skill = skillMaker(recording, unsaved, player, signal);
  if (query.skill) skill.draft();
  const head = pageHead(
    {
      title: titleOf(recording),
      about: factsOf(recording),
      back: { href: lastListAddress("recordings"), label: t("Recordings") },
    },
    handOverBox(recording),
    button(t("Rename"), renameHere, { icon: "edit" }),
    h(
      "a.button",
      { href: recordingUrl(recording), download: fileName(recording.path) },
      icon("download"),
      t("Download"),
    ),
    button(t("Delete"), async () => (await askToDelete(recording)) && location.replace(lastListAddress("recordings")), {
      icon: "trash",
    }),
  );

  async function renameHere() {
    if (!(await rename(recording))) return;
    fill(head.querySelector("h1"), titleOf(recording));
    document.title = facts(titleOf(recording), "seehear");
  }

  return h(
    ".stack",
    null,
    head,
    ["interrupted", "failed"].includes(recording.state) && notice("warning", explainEarlyEnd(recording)),
    recording.notes.map((note) => notice("plain", explanation(explainMissingPart(note)))),
    h(
      ".watch.even",
      null,
      h(".stack", null, player.element, skill.steps, framesCard(recording.path, player, signal)),
      skill.editor,
    ),
  );
}

function handOverBox({ id, handed_over: checked }) {
  const { input, element } = checkbox(t("Hand over to agents"), { checked, onchange: save });
  element.title = t("Agents can then open this recording, whatever they may see of the screen.");

  async function save() {
    input.disabled = true;
    try {
      await api("PATCH", routeOf({ id }), { handed_over: input.checked });
    } catch (error) {
      input.checked = !input.checked;
      toastFailure(error);
    }
    input.disabled = false;
  }

  return element;
}

function explainEarlyEnd({ reason, reason_code: code }) {
  const summaries = {
    abandoned: t("It ended early, because the tab that recorded it was closed or lost its connection."),
    killed: t("It ended early, because seehear was stopped."),
    not_a_video: t("What the browser sent is not a video."),
  };
  return explanation(
    summaries[code] ? { summary: summaries[code] } : { summary: t("It ended early."), detail: reason },
  );
}
