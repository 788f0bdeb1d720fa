// A running session: its captions by speaker, what is in its way, and a button that stops it.

import { api } from "../api.js";
import { run } from "../calls.js";
import { fill, h, whenShown } from "../dom.js";
import { clock, facts } from "../format.js";
import { describeStage, t } from "../i18n.js";
import { icon } from "../icons.js";
import { speakerLabel } from "../transcript/lines.js";
import { COLOURS } from "../transcript/summary.js";
import { button } from "../widgets/buttons.js";
import { card } from "../widgets/layout.js";
import { missingNotices, notice } from "../widgets/notices.js";

// A reader who has scrolled further up than this is left there.
const FOLLOWING_PIXELS = 60;

export function soundNames() {
  return { both: t("Microphone and system sound"), microphone: t("Microphone"), system: t("System sound") };
}

export function captionsCard({ id, audio }, signal) {
  const detail = h("span.muted.time");
  const troubles = h(".stack.tight.troubles");
  const list = h("ol.lines.captions", { tabIndex: 0, ariaLabel: t("Captions") });
  const stop = button(t("Stop"), () => run("live_listen", { action: "stop", id }), { icon: "stop" });
  const element = card(soundNames()[audio], [h("span.live", null, icon("sound")), detail, stop], troubles, list);
  const colours = new Map();
  let shownTroubles;
  whenShown(list, () => list.scrollTo(0, list.scrollHeight));

  function drawRow(line, before) {
    if (!colours.has(line.speaker)) colours.set(line.speaker, colours.size % COLOURS);
    const name = line.speaker !== before?.speaker && speakerLabel(line.speaker === "You" ? t("You") : line.speaker);
    const words = line.final ? line.text : h("span.draft", { title: t("These words may still change.") }, line.text);
    const content = [h("span.muted.time", null, clock(line.start)), h("p.prose", null, name, words)];
    return h("li.line", { "data-colour": colours.get(line.speaker) }, content);
  }

  function showLines(lines) {
    const isFollowing = list.scrollHeight - list.scrollTop - list.clientHeight < FOLLOWING_PIXELS;
    const rows = lines.map((line, index) => drawRow(line, lines[index - 1]));
    if (!rows.length) rows.push(h("li.line.muted", null, t("Nothing has been said yet.")));
    // Rows that are the same stay, so that text can be selected while more comes.
    const kept = rows.findIndex((row, index) => !row.isEqualNode(list.children[index] ?? null));
    for (const stale of [...list.children].slice(kept < 0 ? rows.length : kept)) stale.remove();
    list.append(...rows.slice(list.children.length));
    if (isFollowing) list.scrollTop = list.scrollHeight;
  }

  async function update(session) {
    fill(detail, clock(session.seconds));
    const { progress } = session;
    const warnings = [
      session.muted && t("The microphone seems muted."),
      session.behind_seconds &&
        t("The captions are {time} behind. No sound is lost.", { time: clock(session.behind_seconds) }),
      progress && facts(describeStage(progress), progress.done && `${progress.done}%`),
    ].filter(Boolean);
    if (shownTroubles !== JSON.stringify([warnings, session.missing])) {
      shownTroubles = JSON.stringify([warnings, session.missing]);
      fill(
        troubles,
        warnings.map((text) => notice("warning", text)),
        missingNotices(session),
      );
    }
    showLines((await api("GET", `live/${id}/captions`, undefined, signal)).lines);
  }

  return { element, update };
}
