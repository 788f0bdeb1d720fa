// What a search finds: media by their names, and clips that each play from their moment.

import { api, withQuery } from "../api.js";
import { run } from "../calls.js";
import { escapePattern, fill, h, markPhrases } from "../dom.js";
import { clock, day, facts, fileName } from "../format.js";
import { t } from "../i18n.js";
import { href, noteQuery } from "../router.js";
import { button } from "../widgets/buttons.js";
import { badge, emptyState } from "../widgets/layout.js";
import { actionNotice, explanation, missingNotices, notice } from "../widgets/notices.js";
import { pictureThumbnail, pictureUrl, videoThumbnail } from "../widgets/thumbnail.js";
import { addLocation } from "./actions.js";
import { mediumHref, mediumUrl } from "./addresses.js";
import { describeDays, pickFilters } from "./filters.js";
import { kindNames, mediaGrid } from "./media-list.js";
import { mendButtons, stateBadges, stateTexts } from "./states.js";

const PAGE_CLIPS = 20;
const MAX_NAMED = 4;

/** Search, and draw as many hits as the address says were `shown`. `onSpeakers` gets the library's speakers. */
export async function searchResults(query, onSpeakers, watchers) {
  const { q: question = "", image, kind } = query;
  const filters = pickFilters(query);
  const exact = Boolean(query.exact);
  const wanted = { query: question, image, kinds: kind ? [kind] : null, exact, max_clips: PAGE_CLIPS, ...filters };
  const words = exact ? [question] : pickTellingWords(question);
  const list = h("ol", { ariaLabel: t("Results") });
  const count = h("p.muted", { role: "status" });
  const more = button(t("Show more"), async () => {
    await addPage();
    noteQuery(Object.assign(query, { shown }));
  });
  const listing = await api("GET", withQuery("library", { name: question, ...filters, page_size: MAX_NAMED }));
  let cursor;
  let shown = 0;

  async function addPage() {
    const { data } = await run("library_search", { ...wanted, cursor }, watchers);
    const keys = new URLSearchParams(data.clips.map(({ key }) => ["key", key]));
    const { media } = await api("GET", `library/by-key?${keys}`, undefined, watchers.signal);
    const findMedium = (clip) => media.find(({ location }) => location === clip.source);
    for (const row of data.clips.map((clip) => clipRow(clip, findMedium(clip), words))) {
      // One row shows all the mentions in its line.
      if (!exact || row.dataset.item !== list.lastElementChild?.getAttribute("data-item")) list.append(row);
    }
    shown += data.clips.length;
    cursor = data.cursor;
    more.hidden = !cursor;
    const counts = { shown, total: data.total };
    const counted = exact ? t("Mentions: {total}", counts) : t("Matches: {total}", counts);
    fill(count, facts(counted, cursor && t("{shown} shown", counts), describeDays(listing.selection)));
    return data;
  }

  onSpeakers(listing.speakers);
  const data = await addPage();
  while (cursor && shown < Number(query.shown)) await addPage();
  list.className = data.clips.some(({ text }) => text) ? "card rows" : "media-grid";
  const hasNamed = question && !kind && !exact && listing.matches > 0;
  const hasClips = data.clips.length > 0;
  const isWeak = hasClips && !data.clips.some(({ good }) => good);
  const isFiltered = Object.values(filters).some(Boolean);
  const advice = isFiltered ? t("Try it without the filters.") : suggestNextStep(image ? "visual" : kind);
  return [
    hasNamed && namedMedia(listing, { name: question, ...filters }),
    data.changed.map(changedNotice),
    missingNotices({ missing: data.missing.filter(({ part }) => !data.changed.includes(part)) }),
    hasNamed && hasClips && h("h2", null, t("Moments")),
    isWeak && notice("plain", t("Nothing matches well. These come nearest.")),
    hasClips && [!isWeak && count, list, more],
    !hasClips && !hasNamed && emptyState("search", t("No match"), advice),
  ];
}

function suggestNextStep(kind) {
  const steps = {
    screen: t("Text on screen is searched only in files that were added with “Also read the text on screen”."),
    visual: t("Pictures are searched only in files that were added with “Also index the pictures”."),
  };
  return steps[kind] ?? t("Try other words, or add the video first.");
}

function namedMedia({ media, matches }, filters) {
  const all =
    matches > media.length && h("a", { href: href("library", "", filters) }, t("Show all {count}", { count: matches }));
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
    h("span.muted", null, day(clip.date)),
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

/** Draw the clip from its best sentence on, which stands out. Each turn has a line, with who speaks. */
function clipText({ lines, match }, words) {
  const turns = [];
  for (const line of lines.filter(({ end }) => end > match.start || end === match.end)) {
    if (!turns.length || turns.at(-1).speaker !== line.speaker) turns.push({ speaker: line.speaker, texts: [] });
    // A cue may begin with the name.
    const isNamed = line.speaker && new RegExp(`^${escapePattern(line.speaker)} ?[:：] *`);
    const text = markPhrases(isNamed ? line.text.replace(isNamed, "") : line.text, words);
    turns
      .at(-1)
      .texts.push(turns.at(-1).texts.length ? " " : "", line.start <= match.start ? h("span.best", null, text) : text);
  }
  return turns.map(({ speaker, texts }) =>
    h("p.clip-text", null, speaker && [h("strong.best", null, markPhrases(speaker, words)), " "], texts),
  );
}

/** Return the question's words that are long enough to be worth marking. */
function pickTellingWords(question) {
  const parts = [...new Intl.Segmenter(undefined, { granularity: "word" }).segment(question)];
  const words = parts.filter((part) => part.isWordLike).map((part) => part.segment);
  return words.filter((word) => word.length > (/^[ -\u052f]+$/.test(word) ? 3 : 1));
}
