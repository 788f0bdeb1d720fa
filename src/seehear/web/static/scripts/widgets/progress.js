// Showing that work goes on.

import { fill, h } from "../dom.js";
import { clock, facts } from "../format.js";
import { describeStage, t } from "../i18n.js";
import { wasCancelled } from "../lifetime.js";
import { button } from "./buttons.js";
import { failureNotice } from "./notices.js";

export function loadingBar() {
  return h("progress", { ariaLabel: t("Loading…") });
}

/** Make a bar with a line of text below it, and an `update` function that takes a call's progress. */
export function progressBar(label) {
  const bar = h("progress", { ariaLabel: label });
  const detail = h("span.muted.one-line", null, t("Working…"));

  /** @param {import("../calls.js").Progress} progress */
  function update({ stage, name, source, position, share, seconds_left: left }) {
    // A bar that stands at zero looks stuck, so it sweeps until there is something to show.
    if (share > 0) bar.value = share;
    else bar.removeAttribute("value");
    const text = facts(
      stage && describeStage({ stage, name, source, position }),
      share > 0 && `${Math.floor(share * 100)}%`,
      left && t("{time} left", { time: clock(left + 1) }),
    );
    fill(detail, text || t("Working…"));
  }

  return { update, elements: [bar, detail] };
}

/**
 * Fill `place` with a bar while `work` runs, then with what it returns, or with why it failed and a button to try
 * again. With `ifCancelled`, the bar has a button to cancel, after which `place` shows that content.
 * @param {HTMLElement} place
 * @param {string} title
 * @param {AbortSignal} signal
 * @param {(watchers: import("../calls.js").Watchers) => Promise<unknown>} work
 * @param {unknown} [ifCancelled]
 */
export async function load(place, title, signal, work, ifCancelled) {
  const own = new AbortController();
  const { elements, update } = progressBar(title);
  const cancel = ifCancelled && button(t("Cancel"), () => own.abort(), { look: "quiet" });
  const retry = button(t("Try again"), () => load(place, title, signal, work, ifCancelled), { icon: "refresh" });
  fill(place, h(".list-row", null, h(".grow", null, h("span.one-line", null, title), elements), cancel));
  const content = await work({ onProgress: update, signal: AbortSignal.any([signal, own.signal]) }).catch((error) =>
    wasCancelled(error) ? ifCancelled : h(".stack.tight.failed", null, failureNotice(error), h(".row", null, retry)),
  );
  if (!signal.aborted) fill(place, content);
}
