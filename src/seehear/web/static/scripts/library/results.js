// What a search finds: media by their names, and clips that each play from their moment.

import { api, withQuery } from "../api.js";
import { run } from "../calls.js";
import { h, markPhrases } from "../dom.js";
import { clock, fileName } from "../format.js";
import { t } from "../i18n.js";
import { href } from "../router.js";
import { button } from "../widgets/buttons.js";
import { badge, emptyState } from "../widgets/layout.js";
import { actionNotice, explanation, missingNotices, notice } from "../widgets/notices.js";
import { pictureThumbnail, pictureUrl, videoThumbnail } from "../widgets/thumbnail.js";
import { addLocation } from "./actions.js";
import { mediumHref, mediumUrl } from "./addresses.js";
import { kindNames, mediaGrid } from "./media-list.js";
import { mendButtons, stateBadges, stateTexts } from "./states.js";

const MAX_CLIPS = 10;
const MAX_NAMED = 4;

export async function searchResults(query, watchers) {
  const { q: question = "", image, kind } = query;
  const wanted = { query: question, image, kinds: kind ? [kind] : null, max_clips: MAX_CLIPS };
  const [{ data }, named] = await Promise.all([
    run("library_search", wanted, watchers),
    question && !kind ? api("GET", withQuery("library", { name: question, page_size: MAX_NAMED })) : { matches: 0 },
  ]);
  const { media } = await api(
    "GET",
    `library/by-key?${new URLSearchParams(data.clips.map(({ key }) => ["key", key]))}`,
  );
  const words = pickTellingWords(question);
  const rows = data.clips.map((clip) =>
    clipRow(
      clip,
      media.find(({ location }) => location === clip.source),
      words,
    ),
  );
  const hasWords = data.clips.some(({ text }) => text);
  const isWeak = rows.length > 0 && !data.clips.some(({ good }) => good);
  return [
    named.matches > 0 && namedMedia(named, question),
    data.changed.map(changedNotice),
    missingNotices({ missing: data.missing.filter(({ part }) => !data.changed.includes(part)) }),
    named.matches > 0 && rows.length > 0 && h("h2", null, t("Moments")),
    isWeak && notice("plain", t("Nothing matches well. These come nearest.")),
    rows.length > 0 && h(hasWords ? "ol.card.rows" : "ol.media-grid", { ariaLabel: t("Results") }, rows),
    !rows.length && !named.matches && emptyState("search", t("No match"), suggestNextStep(image ? "visual" : kind)),
  ];
}

function suggestNextStep(kind) {
  const steps = {
    screen: t("Text on screen is searched only in files that were added with “Also read the text on screen”."),
    visual: t("Pictures are searched only in files that were added with “Also index the pictures”."),
  };
  return steps[kind] ?? t("Try other words, or add the video first.");
}

function namedMedia({ media, matches }, name) {
  const all =
    matches > media.length &&
    h("a", { href: href("library", "", { name }) }, t("Show all {count}", { count: matches }));
  return [h(".row", null, h("h2.grow", null, t("Items with this name")), all), mediaGrid(media)];
}

function changedNotice(location) {
  const message = explanation(stateTexts().changed, fileName(location));
  return actionNotice(
    "warning",
    message,
    button(t("Read it again"), () => addLocation(location)),
  );
}

function clipRow(clip, found, words) {
  const medium = found ?? { key: clip.key, location: clip.source, path: null, states: [] };
  const { start } = clip.match ?? clip;
  // A picture is shown still, since the next frame may be another one.
  const moment = clip.kind === "visual" ? { t: start } : { t: start, track: `${clip.kind}-${clip.track}`, play: 1 };
  const heading = h(
    ".row",
    null,
    h("a.title-link.covering", { href: mediumHref(medium, medium.is_still ? {} : moment) }, clip.title),
    !medium.is_still &&
      h(`span.badge.time.${clip.good ? "good" : "plain"}`, null, `${clock(start)}–${clock(clip.end)}`),
    badge(kindNames()[clip.kind]),
    !clip.good && badge(t("Weak match")),
    stateBadges(medium),
    medium.states.flatMap((state) => mendButtons(medium, state))[0],
  );
  const picture = clip.frame ? pictureThumbnail(pictureUrl(clip.frame)) : videoThumbnail(mediumUrl(medium), start);
  return h(
    "li.list-row.clip",
    { "data-item": `${clip.key} ${clip.kind} ${start}` },
    picture,
    h(".grow", null, heading, clipText(clip, words)),
  );
}

/** Draw the clip's best sentence so that it stands out, and then what follows it. */
function clipText({ text, match }, words) {
  const at = match?.text ? text.indexOf(match.text) : -1;
  if (at < 0) return h("p.clip-text", null, markPhrases(text, words));
  const best = h("span.best", null, markPhrases(match.text, words));
  return h("p.clip-text", null, best, markPhrases(text.slice(at + match.text.length), words));
}

/** Return the question's words that are long enough to be worth marking. */
function pickTellingWords(question) {
  const parts = [...new Intl.Segmenter(undefined, { granularity: "word" }).segment(question)];
  const words = parts.filter((part) => part.isWordLike).map((part) => part.segment);
  return words.filter((word) => word.length > (/^[ -\u052f]+$/.test(word) ? 3 : 1));
}
