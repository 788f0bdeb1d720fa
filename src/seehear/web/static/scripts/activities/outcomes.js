// How an activity ended, in the page's words.

import { h } from "../dom.js";
import { facts, fileName, size } from "../format.js";
import { explainFailure, t } from "../i18n.js";
import { stateTexts } from "../library/states.js";
import { href } from "../router.js";
import { explanation, failureNotice, missingNotices, notice } from "../widgets/notices.js";

export function describeOutcome(activity) {
  const { kind, state, data, error } = activity;
  const describers = { add: describeAddition, export: describeExport, rerun: describeRerun, install: describeInstall };
  const endings = { cancelled: t("Cancelled."), interrupted: t("seehear was stopped before this was finished.") };
  const hasResult = data && (kind === "rerun" || !endings[state]) && !error;
  return h(
    ".stack.tight",
    null,
    endings[state] && h("span.muted", null, endings[state]),
    error && failureNotice(error),
    hasResult && (describers[kind]?.(activity) ?? h("span.muted", null, t("Done."))),
  );
}

/** Return whether an outcome says more than that all went well, so that it should stay in sight. */
export function needsReading({ state, data }) {
  const remarks = [data?.failed, data?.notes, data?.missing].some((found) => found?.length);
  return ["failed", "interrupted", "lost"].includes(state) || remarks || data?.redactions !== undefined;
}

export function downloadLink({ id, download }) {
  return h("a", { href: `/media/exports/${id}`, download }, t("Download"));
}

function describeAddition({ data }) {
  const named = new Set(data.notes.map(({ source }) => source));
  const counts = facts(
    data.indexed > 0 && t("Added to the library: {count}", { count: data.indexed }),
    data.unchanged > 0 && t("Already in the library: {count}", { count: data.unchanged }),
    data.failed.length > 0 && t("Not added: {count}", { count: data.failed.length }),
    data.passed_over > 0 && t("Other files passed over: {count}", { count: data.passed_over }),
  );
  const note = (source, summary, detail) => notice("warning", explanation({ summary, detail }, fileName(source)));
  return [
    counts && h("span.muted", null, counts),
    data.failed.map(({ source, code, reason }) =>
      notice("bad", explanation(explainFailure({ code, message: reason }), fileName(source))),
    ),
    data.notes.map(({ source, state, reason }) => note(source, stateTexts()[state].summary, reason)),
    data.gone.map((source) => note(source, stateTexts().missing.summary)),
    missingNotices({ missing: data.missing.filter(({ part }) => !named.has(part)) }),
  ];
}

function describeExport(activity) {
  const { data, download } = activity;
  const left = data.images_left_out > 0 && t("Pictures left out: {count}.", { count: data.images_left_out });
  const redaction = activity.is_redacted
    ? [
        t("Secrets and home paths hidden: {count}.", { count: data.redactions }),
        t("A secret can be missed, so read the file before you share it."),
      ]
    : [t("Exported with nothing hidden.")];
  return [
    download && h("span.muted", null, downloadLink(activity), data.bytes > 0 && ` · ${size(data.bytes)}`),
    data.redactions !== undefined && notice("plain", [...redaction, left].filter(Boolean).join(" ")),
    missingNotices(data),
  ];
}

function describeRerun({ subject }) {
  return h("a", { href: href("conversations", subject) }, t("See the comparison"));
}

function describeInstall({ data }) {
  const absent = data.components.find(({ ready }) => !ready);
  return absent ? failureNotice({ code: "model_unavailable", message: absent.reason ?? "" }) : h("span.muted", null, t("Ready"));
}
