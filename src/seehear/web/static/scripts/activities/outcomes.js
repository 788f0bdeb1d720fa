// How an activity ended, in the page's words.

import { h } from "../dom.js";
import { facts, fileName, size } from "../format.js";
import { explainFailure, t } from "../i18n.js";
import { findWayToAdd } from "../library/adding.js";
import { stateTexts } from "../library/states.js";
import { href } from "../router.js";
import { button } from "../widgets/buttons.js";
import { actionNotice, explanation, failureNotice, missingNotices, notice } from "../widgets/notices.js";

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

function describeAddition({ title, data }) {
  const named = new Set(data.notes.map(({ source }) => source));
  const isSingleFailure = data.failed.length === 1 && !data.indexed && !data.unchanged;
  const counts = facts(
    data.indexed > 0 && t("Added to the library: {count}", { count: data.indexed }),
    data.unchanged > 0 && t("Already in the library: {count}", { count: data.unchanged }),
    data.failed.length > 0 && !isSingleFailure && t("Not added: {count}", { count: data.failed.length }),
    data.passed_over > 0 && t("Other files passed over: {count}", { count: data.passed_over }),
  );
  const remark = (tone, source, message, actions) => {
    const text = explanation(message, fileName(source) === title ? "" : fileName(source));
    return actions?.length ? actionNotice(tone, text, actions) : notice(tone, text);
  };
  return [
    counts && h("span.muted", null, counts),
    data.failed.map(({ source, code, reason }) =>
      remark("bad", source, explainFailure({ code, message: reason }), code === "no_words" && wordlessButtons(source)),
    ),
    data.notes.map(({ source, state, reason }) =>
      remark("warning", source, { ...stateTexts()[state], detail: reason }),
    ),
    data.gone.map((source) => remark("warning", source, stateTexts().missing)),
    missingNotices({ missing: data.missing.filter(({ part }) => !named.has(part)) }),
  ];
}

function wordlessButtons(source) {
  const add = findWayToAdd(source);
  if (!add) return [];
  return [
    button(t("Read the text on screen"), () => add({ ocr: true })),
    button(t("Index its pictures"), () => add({ visual: true })),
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
    download && h("span.muted", null, downloadLink(activity), ` · ${size(activity.download_bytes)}`),
    data.redactions !== undefined && notice("plain", [...redaction, left].filter(Boolean).join(" ")),
    data.failed?.map(({ source, code, reason }) => failureNotice({ code, message: reason }, fileName(source))),
    missingNotices(data),
  ];
}

function describeRerun({ subject }) {
  return h("a", { href: href("conversations", subject) }, t("See the comparison"));
}

function describeInstall({ data }) {
  const absent = data.components.find(({ ready }) => !ready);
  return absent
    ? failureNotice({ code: "model_unavailable", message: absent.reason ?? "" })
    : h("span.muted", null, t("Ready"));
}
