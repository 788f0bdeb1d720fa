// What a search finds: media by their names, and clips that each play from their moment.

import { api, withQuery } from "../api.js";
import { h, markPhrases } from "../dom.js";
import { clock, fileName } from "../format.js";
import { t } from "../i18n.js";
import { run } from "../jobs.js";
import { go, href } from "../router.js";
import { button } from "../widgets/buttons.js";
import { segments, toOptions } from "../widgets/fields.js";
import { badge, emptyState } from "../widgets/layout.js";
import { actionNotice, explanation, missingNotices, notice } from "../widgets/notices.js";
import { pictureThumbnail, pictureUrl, videoThumbnail } from "../widgets/thumbnail.js";
import { mediumHref, mediumUrl } from "./addresses.js";
import { kindNames, shelfGrid } from "./shelf.js";
import { addLocation, mendButtons, stateBadges, stateTexts } from "./states.js";

const MAX_CLIPS = 10;
const MAX_NAMED = 4;

export function kindFilter(query) {
  const options = toOptions({ "": t("All"), ...kindNames() });
  return h(
    ".row",
    null,
    segments(t("Search in"), options, query.kind ?? "", (kind) => go("library", "", { ...query, kind })),
  );
}

export async function searchResults({ q: question = "", image, kind }, watchers) {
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
  const isWeak = rows.length > 0 && !data.clips.some(({ good }) => good);
  return [
    named.matches > 0 && namedMedia(named, question),
    data.changed.map(changedNotice),
    missingNotices({ missing: data.missing.filter(({ part }) => !data.changed.includes(part)) }),
    named.matches > 0 && rows.length > 0 && h("h2", null, t("Moments")),
    isWeak && notice("plain", t("Nothing matches well. These come nearest.")),
    rows.length > 0 && h("ol.card.rows", { ariaLabel: t("Results") }, rows),
    !rows.length &&
      !named.matches &&
      emptyState("search", t("No match"), t("Try other words, or add the video first.")),
  ];
}

function namedMedia({ media, matches }, name) {
  const all =
    matches > media.length &&
    h("a", { href: href("library", "", { name }) }, t("Show all {count}", { count: matches }));
  return [h(".row", null, h("h2.grow", null, t("Items with this name")), all), shelfGrid(media)];
}

function changedNotice(location) {
  const message = explanation(stateTexts().changed, fileName(location));
  return actionNotice(
    "warning",
    message,
    button(t("Read it again"), () => addLocation(location)),
  );
}

function clipRow(clip, medium = { key: clip.key, location: clip.source, path: null, states: [] }, words = []) {
  const { start, text } = clip.match ?? clip;
  const track = clip.kind !== "visual" ? `${clip.kind}-${clip.track}` : null;
  const link = mediumHref(medium, medium.is_still ? {} : { t: start, track, play: clip.kind === "visual" ? null : 1 });
  const at = text ? clip.text.indexOf(text) : -1;
  // The best sentence comes first and stands out, with what follows it.
  const shown =
    at < 0
      ? markPhrases(clip.text, words)
      : [h("span.best", null, markPhrases(text, words)), markPhrases(clip.text.slice(at + text.length), words)];
  return h(
    "li.list-row.clip",
    null,
    clip.frame ? pictureThumbnail(pictureUrl(clip.frame)) : videoThumbnail(mediumUrl(medium), start),
    h(
      ".grow",
      null,
      h(
        ".row",
        null,
        h("a.title-link.covering", { href: link }, clip.title),
        !medium.is_still &&
          h(`span.badge.time.${clip.good ? "good" : "plain"}`, null, `${clock(start)}–${clock(clip.end)}`),
        badge(kindNames()[clip.kind]),
        !clip.good && badge(t("Weak match")),
        stateBadges({ ...medium, states: medium.states.filter((state) => state !== "wordless") }),
        medium.states.filter((state) => state !== "wordless").flatMap((state) => mendButtons(medium, state))[0],
      ),
      h("p.clip-text", null, shown),
    ),
  );
}

/** Return the question's words that are long enough to be worth marking. */
function pickTellingWords(question) {
  const parts = [...new Intl.Segmenter(undefined, { granularity: "word" }).segment(question)];
  const words = parts.filter((part) => part.isWordLike).map((part) => part.segment);
  return words.filter((word) => word.length > (/^[ -\u052f]+$/.test(word) ? 3 : 1));
}
