// The Recordings page: record, see what is running, and open what was recorded.

import { api } from "../api.js";
import { fill, h } from "../dom.js";
import { t } from "../i18n.js";
import { icon } from "../icons.js";
import { keepFresh } from "../lifetime.js";
import { href } from "../router.js";
import { button, iconButton } from "../widgets/buttons.js";
import { ask } from "../widgets/dialog.js";
import { select } from "../widgets/fields.js";
import { badge, emptyState, pageHead, pageLinks, pageNumber } from "../widgets/layout.js";
import { actionNotice, clearFailures, failureNotice, toast, toastFailure } from "../widgets/notices.js";
import { makeSelection } from "../widgets/selection.js";
import { videoThumbnail } from "../widgets/thumbnail.js";
import { askToDelete, factsOf, recordingUrl, rename, titleOf } from "./actions.js";
import { ownRecording, startRecording } from "./recorder.js";
import { runningCard } from "./running.js";

const PAGE_SIZE = 20;

export async function recordingsView({ query, signal }) {
  const sources = {
    none: t("No sound"),
    microphone: t("Microphone"),
    system: t("System sound"),
    both: t("Microphone and system sound"),
  };
  const audio = select(sources, "none", { ariaLabel: t("Sound to record") });
  const record = button(t("Record"), start, { icon: "recordings", look: "primary" });
  const denied = actionNotice(
    "warning",
    t("Screen capture is turned off."),
    h("a", { href: href("settings", "screen") }, t("Allow it in Settings")),
  );
  const running = runningCard(refresh);
  const finished = h(".stack");
  const lost = h(".stack");
  const deleteChosen = () => askToDelete(...selection.chosen()).then(refresh);
  const selection = makeSelection(titleOf, button(t("Delete the selected"), deleteChosen, { icon: "trash" }));
  let isAudioAllowed;
  let shown;

  async function start() {
    clearFailures();
    if (audio.value !== "none" && !isAudioAllowed && !(await askToAllowAudio())) return;
    await startRecording({ audio: audio.value, onEnd: announceEnd });
    document.body.classList.add("recording");
    await refresh();
  }

  async function refresh() {
    const {
      recordings,
      watches,
      capture_allowed: isAllowed,
      audio_allowed,
    } = await api("GET", "recordings", undefined, signal);
    fill(lost);
    isAudioAllowed = audio_allowed;
    denied.hidden = isAllowed;
    record.disabled = audio.disabled = !isAllowed || Boolean(ownRecording());
    running.update(
      recordings.filter(({ state }) => state === "running"),
      watches,
    );
    showFinished(recordings.filter(({ state }) => state !== "running"));
  }

  // With no answer, what runs is not known and cannot be stopped from here.
  function showLost(error) {
    running.update([], []);
    if (!lost.hasChildNodes()) fill(lost, failureNotice(error));
  }

  function showFinished(recordings) {
    // Drawing the same list again would take the keyboard's focus away.
    if (shown === JSON.stringify(recordings)) return;
    shown = JSON.stringify(recordings);
    const pageCount = Math.ceil(recordings.length / PAGE_SIZE);
    const page = Math.min(pageNumber(query), pageCount);
    const onPage = recordings.slice((page - 1) * PAGE_SIZE, page * PAGE_SIZE);
    const rows = selection.offer(onPage).map((box, index) => recordingRow(onPage[index], box, refresh));
    const links = pageLinks(page, pageCount, (number) => href("recordings", "", { page: number }));
    fill(finished, rows.length ? h("ul.card.rows", null, rows) : nothingYet(), links);
  }

  await refresh();
  keepFresh(() => refresh().catch(showLost), signal);
  const head = pageHead(
    { title: t("Recordings"), about: t("Record a task once, then turn it into a skill for your agent.") },
    audio,
    record,
  );
  return h(".stack.recordings", null, head, lost, denied, running.element, selection.bar, finished);
}

function askToAllowAudio() {
  const effect = t(
    "Recordings may then hold the microphone and what this computer plays. That goes for your agents too, if they may see the screen. You can turn it off in Settings.",
  );
  return ask({
    title: t("Allow sound in recordings?"),
    content: h("p", null, effect),
    action: t("Allow"),
    onAgree: () => api("PATCH", "settings", { changes: { screen_audio_enabled: true } }),
  });
}

function announceEnd(error) {
  document.body.classList.remove("recording");
  if (error) toastFailure(error, t("Browser recording"));
  else toast(t("The recording is saved."));
}

function nothingYet() {
  const explanation = t(
    "Press Record and choose a screen or a window. Recordings that your agent makes appear here too.",
  );
  return emptyState("recordings", t("No recordings yet"), explanation);
}

function recordingRow(recording, box, refresh) {
  const states = { interrupted: badge(t("Interrupted"), "warning"), failed: badge(t("Failed"), "bad") };
  const skill = h(
    "a.button",
    { href: href("recordings", recording.id, { skill: 1 }) },
    icon("skill"),
    t("Make a skill"),
  );
  return h(
    "li.list-row.recording-row",
    { "data-item": recording.id },
    box,
    videoThumbnail(recordingUrl(recording), Math.min(recording.seconds / 2, 5)),
    h(
      ".grow",
      null,
      h("a.title-link.covering.one-line", { href: href("recordings", recording.id) }, titleOf(recording)),
      h("span.muted", null, factsOf(recording)),
    ),
    states[recording.state],
    recording.notes.some(({ part }) => part !== "recording") && badge(t("Incomplete"), "warning"),
    recording.seconds > 0 && skill,
    iconButton("edit", t("Rename"), () => rename(recording).then(refresh)),
    iconButton("trash", t("Delete"), () => askToDelete(recording).then(refresh)),
  );
}
