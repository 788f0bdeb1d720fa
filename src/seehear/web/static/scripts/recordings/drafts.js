// Keeping the edits to a skill's draft on the server. Those that have not arrived outlive their view.

import { api, insist } from "../api.js";
import { warnBeforeLeaving } from "../lifetime.js";
import { routeOf } from "./actions.js";

const unsaved = new Map();

warnBeforeLeaving(() => unsaved.size > 0);

/** Return the recording's open draft, if it has edits that are not saved. */
export function findUnsaved({ id }) {
  return unsaved.get(id);
}

/** Open a draft that the server has sent. `onProblem` is called whenever `problem` has changed. */
export function openDraft(recording, { edited, revision, ...made }) {
  const route = `${routeOf(recording)}/draft`;
  let saved = edited ?? made.skill;
  let isSaving = false;
  const draft = { made, text: saved, problem: null, onProblem() {}, save, overwrite, forget };

  function report(problem) {
    if (problem?.code === draft.problem?.code) return;
    draft.problem = problem;
    draft.onProblem();
  }

  /** Send the text, one request at a time, each with the revision that it was typed over. */
  async function save() {
    unsaved.set(recording.id, draft);
    if (isSaving) return;
    isSaving = true;
    try {
      while (saved !== draft.text) {
        const { text } = draft;
        ({ revision } = await insist("PATCH", route, { edited: text, revision }, report));
        saved = text;
      }
      forget();
      report(null);
    } catch (error) {
      if (error.code === "unknown_recording") forget();
      report(error);
    }
    isSaving = false;
  }

  /** Put this text in place of whatever another tab has left. */
  async function overwrite() {
    ({ revision, edited: saved } = await api("PUT", route, { draft: made }));
    await save();
  }

  function forget() {
    if (unsaved.get(recording.id) === draft) unsaved.delete(recording.id);
  }

  return draft;
}
