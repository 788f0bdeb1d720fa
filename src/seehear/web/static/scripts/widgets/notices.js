// Messages, in place or in passing.

import { h } from "../dom.js";
import { explainFailure, explainMissingPart, t } from "../i18n.js";
import { icon } from "../icons.js";

const ICONS = { plain: "info", good: "check", warning: "alert", bad: "alert" };
const TOAST_MILLISECONDS = 5000;

const toasts = document.getElementById("toasts");

export function notice(tone, ...content) {
  return h(`.notice.${tone}`, { role: tone === "bad" ? "alert" : null }, icon(ICONS[tone]), h(".grow", null, content));
}

/** Make a notice with the buttons that act on it. */
export function actionNotice(tone, content, ...actions) {
  return notice(tone, h(".row", null, h(".notice-text", null, content), h(".row", null, actions)));
}

/** Make a notice of a failure. `subject` names the file or setting that it is about. */
export function failureNotice(error, subject) {
  return notice("bad", explanation(explainFailure(error), subject));
}

/** Make a notice for each part that a result lacks. */
export function missingNotices(data) {
  return (data.missing ?? []).map((part) => notice("warning", explanation(explainMissingPart(part))));
}

/**
 * Lay out a message, with the server's own English words folded below it.
 * @param {{ summary: string, detail?: string }} message
 * @param {string} [subject]
 */
export function explanation({ summary, detail }, subject) {
  return [
    subject && h("strong.subject", null, subject),
    summary,
    detail && h("details", null, h("summary", null, t("Details")), h("p", { lang: "en" }, detail)),
  ];
}

/** Show a message in the corner. Good news leaves by itself, and anything else stays until it is closed. */
export function toast(content, tone = "good") {
  const element = h(`.toast.${tone}`, null, notice(tone, content));
  const dismiss = () => element.remove();
  if (tone === "good") setTimeout(dismiss, TOAST_MILLISECONDS);
  else element.append(h("button.button.quiet", { ariaLabel: t("Close"), onclick: dismiss }, icon("close")));
  [...toasts.children].find((shown) => shown.textContent === element.textContent)?.remove();
  toasts.append(element);
}

export function toastFailure(error, subject) {
  toast(explanation(explainFailure(error), subject), "bad");
}

/** Remove the failures in the corner, which a new attempt or another view has made stale. */
export function clearFailures() {
  for (const failure of toasts.querySelectorAll(".toast.bad")) failure.remove();
}
