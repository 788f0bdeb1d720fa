// What the list and the single view of recordings share.

import { api } from "../api.js";
import { h } from "../dom.js";
import { clock, date, facts, size } from "../format.js";
import { t } from "../i18n.js";
import { ask, askToRename } from "../widgets/dialog.js";

export function titleOf({ title, region }) {
  return title || (region ? nameRegion(region) : t("Browser recording"));
}

export function regionKinds() {
  return { full: t("Full screen"), monitor: t("Monitor"), window: t("Window"), rectangle: t("Rectangle") };
}

export function nameRegion({ kind, name }) {
  return [regionKinds()[kind], name].filter(Boolean).join(" ");
}

export function routeOf({ id }) {
  return `recordings/${encodeURIComponent(id)}`;
}

export function factsOf(recording) {
  return facts(
    date(recording.started_at),
    clock(recording.seconds),
    size(recording.bytes),
    recording.by_agent && t("Started by an agent"),
  );
}

export function recordingUrl({ id }) {
  return `/media/recordings/${encodeURIComponent(id)}`;
}

/** Ask for a new name, and return whether the recording now has it. */
export function rename(recording) {
  return askToRename(titleOf(recording), async (title) => {
    recording.title = (await api("PATCH", routeOf(recording), { title })).title;
  });
}

/** Ask, delete the recordings, and return whether all were deleted. */
export function askToDelete(...recordings) {
  const count = recordings.length;
  const items = recordings.map((recording) => h("li", null, facts(titleOf(recording), factsOf(recording))));
  return ask({
    title: count === 1 ? t("Delete this recording?") : t("Delete these {count} recordings?", { count }),
    content: [h("ul.doomed", { tabIndex: count > 1 ? 0 : null }, items), h("p", null, t("This cannot be undone."))],
    action: t("Delete"),
    destroys: true,
    async onAgree() {
      for (const recording of recordings) {
        // It may have gone in another tab, or in an attempt that failed halfway.
        await api("DELETE", routeOf(recording)).catch((error) => {
          if (error.code !== "unknown_recording") throw error;
        });
      }
    },
  });
}
