// From a recording to a draft of a skill. The server keeps the draft and its edits beside the recording.

import { api } from "../api.js";
import { run } from "../calls.js";
import { fill, h } from "../dom.js";
import { t } from "../i18n.js";
import { noteQuery } from "../router.js";
import { button } from "../widgets/buttons.js";
import { ask } from "../widgets/dialog.js";
import { field, select } from "../widgets/fields.js";
import { card, emptyState } from "../widgets/layout.js";
import { failureNotice } from "../widgets/notices.js";
import { load } from "../widgets/progress.js";
import { routeOf } from "./actions.js";
import { findUnsaved, openDraft } from "./drafts.js";
import { skillEditor } from "./editor.js";
import { stepList } from "./steps.js";

/** Return the cards of `steps` and `editor`, and a function that makes the `draft` unless there is one. */
export function skillMaker(recording, unsaved, player, signal) {
  const route = `${routeOf(recording)}/draft`;
  const stepsPlace = h("div");
  const editorPlace = h("div");
  const steps = Object.assign(card(t("Steps"), null, stepsPlace), { hidden: true });
  const writers = {
    auto: t("The vision endpoint, if one is set"),
    dsh: t("A dsh conversation"),
    none: t("Nothing: use the text on screen"),
  };
  const writer = select(writers, "auto");
  const invitation = emptyState(
    "skill",
    t("Teach your agent this task"),
    t("seehear finds each step in the recording and drafts a SKILL.md for you to review."),
    h(
      ".stack",
      null,
      field(t("Refine the draft with"), writer),
      button(t("Make a skill"), makeDraft, { icon: "skill", look: "primary" }),
    ),
  );

  function show(draft) {
    steps.hidden = !draft;
    if (!draft) return invitation;
    fill(stepsPlace, stepList(draft.made.steps, player));
    return skillEditor(draft, { startOver, reload });
  }

  function replaceWith(stored) {
    findUnsaved(recording)?.forget();
    fill(editorPlace, show(stored && openDraft(recording, stored)));
  }

  async function reload() {
    replaceWith((await api("GET", routeOf(recording))).draft);
  }

  async function findSteps(watchers) {
    const { data } = await run("skill_draft", { recording: recording.id, with: writer.value }, watchers);
    return show(openDraft(recording, await api("PUT", route, { draft: data })));
  }

  async function makeDraft() {
    const explain = (error) =>
      error.name === "AbortError" ? invitation : [h(".padded", null, failureNotice(error)), invitation];
    // A reload goes on with it.
    noteQuery({ skill: 1 });
    await load(
      editorPlace,
      t("Finding the steps"),
      signal,
      (watchers) => findSteps(watchers).catch(explain),
      invitation,
    );
    if (!signal.aborted) noteQuery({ skill: null });
  }

  async function startOver() {
    const discarded = await ask({
      title: t("Discard this draft?"),
      content: h("p", null, t("Your edits to it are lost.")),
      action: t("Discard"),
      destroys: true,
      onAgree: () => api("DELETE", route),
    });
    if (discarded) replaceWith(null);
  }

  const first = unsaved ?? (recording.draft && openDraft(recording, recording.draft));
  fill(editorPlace, show(first));
  return { draft: () => first || makeDraft(), steps, editor: card(t("Skill"), null, editorPlace) };
}
