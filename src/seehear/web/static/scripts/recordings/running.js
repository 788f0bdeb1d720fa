// Watches and recordings that are running, each with a button that stops it.

import { run } from "../calls.js";
import { fill, h } from "../dom.js";
import { clock, facts, size } from "../format.js";
import { t } from "../i18n.js";
import { icon } from "../icons.js";
import { button } from "../widgets/buttons.js";
import { card } from "../widgets/layout.js";
import { toast } from "../widgets/notices.js";
import { titleOf } from "./actions.js";
import { ownRecording } from "./recorder.js";

export function runningCard(onStopped) {
  const list = h("ul.rows");
  const element = card(t("Running now"), null, list);
  const rows = new Map();

  function addRow({ id, tool, title }) {
    const detail = h("span.muted.time");
    const stop = async () => {
      if (ownRecording()?.id === id) await ownRecording().stop();
      else await run(tool, { action: "stop", id }).then(() => toast(t("Stopped: {title}", { title })));
      await onStopped();
    };
    const row = h(
      "li.list-row",
      null,
      h("span.live", null, icon(tool === "screen_watch" ? "eye" : "recordings")),
      h(".grow", null, h("strong.one-line", null, title), detail),
      button(t("Stop"), stop, { icon: "stop" }),
    );
    list.append(row);
    return { row, detail };
  }

  // Rows are changed in place, so that the keyboard's focus stays where it is.
  function update(recordings, watches) {
    const items = [...recordings.map(describeRecording), ...watches.map(describeWatch)];
    for (const [id, { row }] of rows) {
      if (items.some((item) => item.id === id)) continue;
      if (row.contains(document.activeElement)) {
        const neighbour = row.nextElementSibling ?? row.previousElementSibling;
        (neighbour?.querySelector("button") ?? document.getElementById("page")).focus({ preventScroll: true });
      }
      row.remove();
      rows.delete(id);
    }
    for (const item of items) {
      if (!rows.has(item.id)) rows.set(item.id, addRow(item));
      fill(rows.get(item.id).detail, item.detail);
    }
    element.hidden = !items.length;
  }

  return { element, update };
}

function describeRecording(recording) {
  const { id, seconds, bytes, by_agent: byAgent } = recording;
  return {
    id,
    tool: "screen_record",
    title: titleOf(recording),
    detail: facts(t("Recording"), clock(seconds), size(bytes), byAgent && t("Started by an agent")),
  };
}

function describeWatch(watch) {
  const { id, seconds, event_count: count, by_agent: byAgent } = watch;
  const aim = facts(
    watch.until_text && t("Waiting for “{until_text}”", watch),
    watch.until_gone && t("Waiting for “{until_gone}” to go", watch),
  );
  const changes = !aim && t("Changes: {count}", { count });
  const detail = facts(titleOf(watch), clock(seconds), changes, byAgent && t("Started by an agent"));
  return { id, tool: "screen_watch", title: aim || t("Watching for changes"), detail };
}
