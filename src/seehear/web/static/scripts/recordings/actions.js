// What the list and the single view of recordings share.

import { api } from "../api.js";
import { h } from "../dom.js";
import { clock, date, facts, size } from "../format.js";
import { t } from "../i18n.js";
import { ask } from "../widgets/dialog.js";

export function titleOf({ title, origin }) {
  return origin === "browser" ? title || t("Browser recording") : translateSubject(title) || t("Screen recording");
}

/** Turn the server's English phrase for what is captured into a heading in the reader's language. */
export function translateSubject(subject) {
  return subject
    .replace(/^(the screen|all \d+ monitors)$/, t("Full screen"))
    .replace(/^monitor\b/, t("Monitor"))
    .replace(/^the area\b/, t("Rectangle"))
    .replace(/^window\b/, t("Window"));
}

export function factsOf(recording) {
  return facts(date(recording.started_at), clock(recording.seconds), size(recording.bytes));
}

export function recordingUrl({ id }) {
  return `/media/recordings/${encodeURIComponent(id)}`;
}

/** Ask, delete the recording, and return whether it was deleted. */
export function askToDelete(recording) {
  return ask({
    title: t("Delete this recording?"),
    content: [h("p", null, facts(titleOf(recording), factsOf(recording))), h("p", null, t("This cannot be undone."))],
    action: t("Delete"),
    destroys: true,
    onAgree: () => api("DELETE", `recordings/${encodeURIComponent(recording.id)}`),
  });
}
