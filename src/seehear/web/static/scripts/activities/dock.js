// The activity list, which stays in sight beside every view.

import { fill, h } from "../dom.js";
import { t } from "../i18n.js";
import { icon } from "../icons.js";
import { button, iconButton } from "../widgets/buttons.js";
import { progressBar } from "../widgets/progress.js";
import { describeOutcome, downloadLink, needsReading } from "./outcomes.js";
import {
  cancelActivity,
  dismissActivities,
  isActive,
  listActivities,
  onActivities,
  onActivityEnd,
  startActivity,
  wasStartedHere,
} from "./store.js";

const ICONS = {
  add: "plus",
  upload: "upload",
  download: "download",
  convert: "refresh",
  export: "download",
  rerun: "refresh",
  install: "download",
};
const FOLD_MILLISECONDS = 6000;

const dock = document.getElementById("dock");
const rows = new Map();
const list = h("ul.rows", { id: "activities" });
const summary = h("span.grow");
const toggle = h(
  "button.dock-toggle",
  { onclick: () => unfold(list.hidden), "aria-controls": list.id },
  summary,
  icon("expand"),
);
let clear;
let foldTimer;
// Whether an outcome that needs reading has come since the list was last folded.
let hasNews = false;

/** Draw the list afresh, in the language in force. */
export function drawDock() {
  const ended = () => listActivities().filter((activity) => !isActive(activity));
  clear = button(t("Clear"), () => dismissActivities(ended()), { look: "quiet" });
  dock.ariaLabel = t("Activity");
  for (const row of rows.values()) row.state = null;
  fill(dock, h("header.row", null, toggle, clear), list);
  update();
}

function unfold(isOpen) {
  clearTimeout(foldTimer);
  hasNews &&= isOpen;
  list.hidden = !isOpen;
  toggle.ariaExpanded = String(isOpen);
}

// Rows are changed in place, so that the keyboard's focus stays where it is.
function update() {
  const activities = listActivities();
  for (const [id, row] of rows) {
    if (activities.some((activity) => activity.id === id)) continue;
    row.element.remove();
    rows.delete(id);
  }
  for (const activity of activities) {
    if (!rows.has(activity.id)) {
      rows.set(activity.id, { element: list.appendChild(h("li.activity")) });
      if (isActive(activity) || activity.state === "interrupted") unfold(true);
    }
    updateRow(rows.get(activity.id), activity);
  }
  const count = activities.filter(isActive).length;
  const failures = activities.filter(({ state, data }) => state === "failed" || data?.failed?.length).length;
  fill(
    summary,
    t("Activity"),
    count > 0 && h("span.badge.good", { title: t("{count} in progress", { count }) }, count),
    failures > 0 && h("span.badge.bad", { title: t("Failed") }, failures),
  );
  dock.hidden = !activities.length;
  clear.hidden = count === activities.length;
}

function updateRow(row, activity) {
  const state = isActive(activity) ? "active" : activity.state;
  if (row.state !== state) {
    row.state = state;
    row.bar = isActive(activity) ? progressBar(activity.title) : null;
    const name = activity.download ?? activity.title;
    const body = row.bar?.elements ?? describeOutcome(activity);
    const title = h("strong.one-line", { title: name }, name);
    row.element.dataset.state = state;
    fill(
      row.element,
      icon(ICONS[activity.kind]),
      title,
      h(".row", null, drawActions(activity)),
      h(".activity-body", null, body),
    );
  }
  row.bar?.update(activity.state === "waiting" ? { stage: t("Waiting its turn") } : (activity.progress ?? {}));
}

function drawActions(activity) {
  if (isActive(activity)) return button(t("Cancel"), () => cancelActivity(activity), { look: "quiet" });
  const retry = () => startActivity(`activities/${activity.id}/retry`);
  return [
    activity.can_retry && button(activity.state === "failed" ? t("Try again") : t("Continue"), retry),
    iconButton("close", t("Dismiss"), () => dismissActivities([activity])),
  ];
}

function foldIfIdle() {
  if (!listActivities().some(isActive) && !dock.matches(":hover, :focus-within")) unfold(false);
}

unfold(false);
onActivities(update);
onActivityEnd((activity) => {
  if (activity.download && wasStartedHere(activity)) downloadLink(activity).click();
  unfold(true);
  rows.get(activity.id).element.scrollIntoView({ block: "nearest" });
  hasNews ||= needsReading(activity);
  if (!hasNews) foldTimer = setTimeout(foldIfIdle, FOLD_MILLISECONDS);
});
addEventListener("hashchange", foldIfIdle);

// In a narrow window the end of a view can always be scrolled out from under the list.
new ResizeObserver(() => document.body.style.setProperty("--dock-height", `${dock.offsetHeight}px`)).observe(dock);
