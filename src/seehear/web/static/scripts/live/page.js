// The Live page: start listening, follow the captions, and open what was heard before.

import { api } from "../api.js";
import { run } from "../calls.js";
import { fill, h } from "../dom.js";
import { clock, date, facts } from "../format.js";
import { t } from "../i18n.js";
import { mediumHref } from "../library/addresses.js";
import { keepFresh } from "../lifetime.js";
import { button, iconButton } from "../widgets/buttons.js";
import { ask } from "../widgets/dialog.js";
import { select } from "../widgets/fields.js";
import { badge, emptyState, pageHead } from "../widgets/layout.js";
import { clearFailures } from "../widgets/notices.js";
import { captionsCard, soundNames } from "./captions.js";

const CAPTION_MILLISECONDS = 500;

export async function liveView({ signal }) {
  const audio = select(soundNames(), "both", { ariaLabel: t("Sound to record") });
  const listen = button(t("Start listening"), start, { icon: "sound", look: "primary" });
  const running = h(".stack");
  const finished = h(".stack");
  const cards = new Map();
  let shown;

  async function start() {
    clearFailures();
    await run("live_listen", { action: "start", audio: audio.value });
  }

  async function refresh() {
    const { sessions } = await api("GET", "live", undefined, signal);
    const live = sessions.filter(({ state }) => state === "running");
    for (const [id, { element }] of cards) {
      if (live.some((session) => session.id === id)) continue;
      element.remove();
      cards.delete(id);
    }
    for (const session of live) {
      if (!cards.has(session.id)) {
        cards.set(session.id, captionsCard(session, signal));
        running.append(cards.get(session.id).element);
      }
    }
    listen.disabled = audio.disabled = live.length > 0;
    running.hidden = !live.length;
    // Drawing the same list again would take the keyboard's focus away.
    const states = JSON.stringify(sessions.map(({ id, state }) => [id, state]));
    if (shown !== states) {
      shown = states;
      const rows = sessions.filter(({ state }) => state !== "running").map(sessionRow);
      fill(finished, rows.length > 0 && h("ul.card.rows", null, rows), !sessions.length && nothingYet());
    }
    await Promise.all(live.map((session) => cards.get(session.id).update(session)));
  }

  await refresh();
  keepFresh(refresh, signal, CAPTION_MILLISECONDS);
  const about = t("Captions for a meeting as it happens.");
  return h(
    ".stack.recordings.live-view",
    null,
    pageHead({ title: t("Live"), about }, audio, listen),
    running,
    finished,
  );
}

function nothingYet() {
  const explanation = t("Tell the others before you record them. What was heard goes into the library.");
  return emptyState("sound", t("Nothing heard yet"), explanation);
}

function sessionRow({ id, title, audio, state, seconds, started_at: startedAt }) {
  const states = { interrupted: badge(t("Interrupted"), "warning"), failed: badge(t("Failed"), "bad") };
  const about = facts(date(startedAt), clock(seconds), soundNames()[audio]);

  async function open() {
    // This transcribes whatever a killed session had left.
    await run("live_listen", { action: "stop", id });
    location.hash = mediumHref(await api("GET", `live/${id}/medium`));
  }

  const remove = () =>
    ask({
      title: t("Delete this recording and its transcript?"),
      content: [h("p", null, about), h("p", null, t("This cannot be undone."))],
      action: t("Delete"),
      destroys: true,
      onAgree: () => api("DELETE", `live/${id}`),
    });
  return h(
    "li.list-row",
    null,
    h(".grow", null, h("strong.one-line", null, title), h("span.muted", null, about)),
    states[state],
    button(t("Open"), open),
    iconButton("trash", t("Delete"), remove),
  );
}
