// The steps that were found in a recording, each with its frame and what changed.

import { h } from "../dom.js";
import { t } from "../i18n.js";
import { frameTile } from "../player/frames.js";

export function stepList(steps, player) {
  if (!steps.length) return h("p.muted.padded", null, t("Nothing changed on screen in this recording."));
  return h(
    "ol.rows.steps",
    null,
    steps.map((step) => stepRow(step, player)),
  );
}

function stepRow({ number, time, path, text, command, output, narration }, player) {
  const appeared = command ? output : text;
  return h(
    "li.list-row",
    null,
    frameTile({ time, path }, player),
    h(
      ".grow",
      null,
      h("h3", null, t("Step {number}", { number })),
      command && h("pre.command", null, command),
      appeared && h("pre.muted.appeared", { tabIndex: 0 }, appeared),
      narration && h("p.prose", null, h("q", null, narration)),
    ),
  );
}
