// The summary and the chapters that an agent wrote. A chapter plays from its start, and the one that plays is marked.

import { fill, h } from "../dom.js";
import { clock } from "../format.js";
import { t } from "../i18n.js";
import { card } from "../widgets/layout.js";

/** Make the card, which is hidden while there is no outline. `update` takes a medium that was fetched again. */
export function outlineCard(firstMedium, player) {
  const body = h(".padded.outline");
  const element = card(t("Summary and chapters"), null, body);
  let chapters = [];
  let rows = [];

  function mark(time) {
    const current = chapters.findLastIndex(({ start }) => start <= time);
    for (const [index, row] of rows.entries()) row.ariaCurrent = index === current ? "true" : null;
  }

  function drawChapter({ start, title, summary }) {
    const text = h("span.prose", null, h("b", null, title), summary && h("span.muted", null, `\n${summary}`));
    return h("button", { type: "button", onclick: () => player.seek(start) }, h("span.time", null, clock(start)), text);
  }

  function update({ outline }) {
    chapters = outline.chapters;
    rows = chapters.map(drawChapter);
    element.hidden = !outline.summary && !rows.length;
    fill(body, outline.summary && h("p.prose", null, outline.summary), rows);
    mark(player.time());
  }

  update(firstMedium);
  player.onTime(mark);
  return { element, update };
}
