// Every medium as a card, filtered, sorted and paged by the server.

import { isActive, listActivities, onActivities } from "../activities/store.js";
import { api, withQuery } from "../api.js";
import { fill, h } from "../dom.js";
import { clock, day, facts, fileName } from "../format.js";
import { t } from "../i18n.js";
import { debounce, makeSignals, wasCancelled } from "../lifetime.js";
import { href, noteQuery } from "../router.js";
import { button } from "../widgets/buttons.js";
import { select, textInput } from "../widgets/fields.js";
import { badge, emptyState, pageLinks, pageNumber } from "../widgets/layout.js";
import { failureNotice } from "../widgets/notices.js";
import { makeSelection } from "../widgets/selection.js";
import { pictureThumbnail, videoThumbnail } from "../widgets/thumbnail.js";
import { askToRemove } from "./actions.js";
import { mediumHref, mediumUrl } from "./addresses.js";
import { describeDays, filterFields, pickFilters } from "./filters.js";
import { isBeingRead, mendButtons, stateBadges } from "./states.js";

/** Load the list, and return its `elements` and a `refresh` function. `searchForm` is hidden while it is empty. */
export async function openMediaList(query, searchForm, signal) {
  const orders = {
    "": t("Last added first"),
    newest: t("Newest first"),
    oldest: t("Oldest first"),
    name: t("By name"),
    longest: t("Longest first"),
  };
  const name = textInput({ value: query.name ?? "", ariaLabel: t("Filter by name"), placeholder: t("Filter by name") });
  const order = select(orders, query.order, { ariaLabel: t("Order") });
  const filters = filterFields(query, change);
  const count = h("span.muted", { role: "status" });
  const remove = async () => (await askToRemove(selection.chosen())) && refresh();
  const selection = makeSelection(({ title }) => title, button(t("Remove"), remove, { icon: "trash" }));
  // Folded, they leave the newest item clear of the activity list.
  const filterRow = h(
    ".row.list-controls",
    { hidden: !Object.values(pickFilters(query)).some(Boolean) },
    filters.elements,
  );
  const unfold = button(t("Speaker and date"), showFilters, { hidden: !filterRow.hidden });
  const controls = h(
    ".stack.tight",
    null,
    h(".row.list-controls", null, count, selection.bar, name, unfold, order),
    filterRow,
  );
  const place = h(".stack");
  const nextSignal = makeSignals(signal);

  let shown;
  let work = describeWork();

  async function refresh() {
    const view = { name: query.name, ...pickFilters(query), order: order.value, page: query.page && pageNumber(query) };
    const listing = await api("GET", withQuery("library", view), undefined, nextSignal()).catch(showBadDate);
    // Drawing the same cards again would blank their pictures and take the keyboard's focus away.
    const state = listing && JSON.stringify([listing, view, listing.media.map(isBeingRead)]);
    if (!listing || state === shown) return;
    shown = state;
    const addressOf = (page) => href("library", "", { ...view, page });
    const ticks = selection.offer(listing.media.map((medium) => ({ ...medium, id: medium.location })));
    const isFiltered = Object.values(listing.selection).some(Boolean);
    searchForm.hidden = controls.hidden = !listing.total;
    filters.offer(listing.speakers);
    const counted = isFiltered ? t("{matches} of {total} items", listing) : t("Items: {total}", listing);
    fill(count, facts(counted, describeDays(listing.selection)));
    if (listing.matches)
      fill(place, mediaGrid(listing.media, ticks), pageLinks(listing.page, listing.pages, addressOf));
    else fill(place, listing.total ? emptyState("search", t("No item fits these filters")) : nothingYet());
  }

  function showFilters() {
    filterRow.hidden = false;
    unfold.hidden = true;
    filterRow.querySelector("input").focus();
  }

  function showBadDate(error) {
    if (!["bad_date", "ambiguous_date"].includes(error.code)) throw error;
    shown = null;
    selection.offer([]);
    fill(count);
    fill(place, failureNotice(error));
  }

  function change() {
    noteQuery(Object.assign(query, { name: name.value.trim(), order: order.value, page: null }));
    return refresh();
  }

  function followWork() {
    if (work === describeWork()) return;
    work = describeWork();
    refresh();
  }

  onActivities(followWork, signal);
  name.oninput = debounce(change, signal);
  order.onchange = change;
  // News of running work starts a newer load, which aborts this one and fills the list in its place.
  await refresh().catch((error) => {
    if (!wasCancelled(error)) throw error;
  });
  return { refresh, elements: [controls, place] };
}

/** Return a text that changes when an addition starts, and as that of a folder gets on by a twentieth. */
function describeWork() {
  const additions = listActivities().filter((found) => found.kind === "add" && isActive(found));
  const countSteps = ({ progress }) => progress?.position && Math.floor(progress.share * 20);
  return additions.map((addition) => `${addition.id} ${countSteps(addition)}`).join();
}

export function mediaGrid(media, ticks = []) {
  return h(
    "ul.media-grid",
    null,
    media.map((medium, index) => mediumCard(medium, ticks[index])),
  );
}

export function kindNames() {
  return { speech: t("Speech"), subtitles: t("Subtitles"), screen: t("On screen"), visual: t("Pictures") };
}

function nothingYet() {
  const explanation = t(
    "Add a video, a sound file or a link, or drop files here. What your agent transcribes appears here too.",
  );
  return emptyState("library", t("Nothing here yet"), explanation);
}

function mediumCard(medium, tick) {
  const length = medium.duration > 0 && !medium.is_still && clock(medium.duration);
  const picture =
    medium.is_still && medium.path
      ? pictureThumbnail(mediumUrl(medium))
      : videoThumbnail(mediumUrl(medium), Math.min(medium.duration / 10, 30), length);
  // Copies of one file differ only in where they are.
  const place =
    medium.copies.length && !medium.is_upload
      ? medium.location.split(/[\\/]/).slice(-2).join("/")
      : fileName(medium.location);
  const kinds = medium.kinds.map((kind) => badge(kindNames()[kind]));
  const states = stateBadges(medium);
  const mend = medium.states
    .filter((state) => state !== "wordless" || !kinds.length)
    .flatMap((state) => mendButtons(medium, state))[0];
  return h(
    "li.card.medium",
    { title: medium.is_upload ? null : medium.location, "data-item": medium.key },
    picture,
    h(
      ".medium-text",
      null,
      h("a.title-link.covering.one-line", { href: mediumHref(medium) }, medium.title),
      h("span.muted.one-line", null, facts(day(medium.date), place)),
      h(".row.badges", null, states, !mend && kinds, mend),
    ),
    tick,
  );
}
