// Addresses within the page: `#/section/id?name=value`. The address holds all that a view needs to be drawn again.

import { withQuery } from "./api.js";
import { whileSettling } from "./dom.js";
import { recallInTab, rememberInTab } from "./storage.js";

let shownAddress = location.hash;
let shownVisit;

/** Call `action` whenever another address takes the place of the one that is shown. */
export function onNavigation(action) {
  // Unlike `hashchange`, this comes at once, so nothing can be typed into a view that is about to go.
  addEventListener("popstate", () => {
    const left = shownAddress;
    shownAddress = location.hash;
    if (left === shownAddress) return history.replaceState(shownVisit, "");
    rememberPlace(left);
    beginVisit();
    action();
  });
}

/** Change the address without redrawing. */
export function replaceAddress(address) {
  if (address !== location.hash) history.replaceState(history.state, "", address);
  shownAddress = location.hash;
}

/** Return the parts of the address in force. */
export function currentRoute() {
  const [path, query] = location.hash.replace(/^#\/?/, "").split("?");
  const values = Object.fromEntries(new URLSearchParams(query));
  const [section, id = ""] = path.split("/");
  try {
    return { section, id: decodeURIComponent(id), query: values };
  } catch {
    return { section, id, query: values };
  }
}

export function href(section, id = "", query = {}) {
  return withQuery(`#/${section}${id && `/${encodeURIComponent(id)}`}`, query);
}

export function go(section, id, query) {
  location.hash = href(section, id, query);
}

/** Change some values in the address without redrawing. An empty value is removed. */
export function noteQuery(changes) {
  const { section, id, query } = currentRoute();
  replaceAddress(href(section || "library", id, { ...query, ...changes }));
}

/** Return the address of a section's list as it was last seen, with its search, filters and page. */
export function lastListAddress(section) {
  return recallInTab(`list.${section}`) ?? href(section);
}

/**
 * Where the reader is in a view. A long view gives each of its items a `data-item` that names it, and `aria-current`
 * to the one that the address points to. Pixels serve only where there is no item.
 * @typedef {{ scroll: number, item?: string, top?: number, unfolded: string[] }} Place
 */

/** Remember the place in the view that is being left, and a list's address. */
export function rememberPlace(address) {
  const section = address.match(/^#\/(\w+)(\?|$)/)?.[1];
  if (section) {
    rememberInTab(`list.${section}`, address);
    rememberInTab(`visit.${section}`, shownVisit);
  }
  const first = listItems().find((item) => item.getBoundingClientRect().bottom > 0);
  // A view whose items have not come yet keeps the place that it had.
  if (!first && recallPlace(shownVisit)?.item) return;
  const unfolded = [...listFolds()].filter(([, fold]) => fold.open).map(([name]) => name);
  const place = { scroll: scrollY, item: first?.dataset.item, top: first?.getBoundingClientRect().top, unfolded };
  rememberInTab(`place.${shownVisit}`, JSON.stringify(place));
}

/** Hold a view at the place where this visit left it, or else at its current item, until the reader acts. */
export function restorePlace(view, signal) {
  const place = recallPlace(shownVisit);
  const stop = whileSettling(land, signal, view);
  scrollTo(0, 0);
  land();

  function land() {
    if (!place?.item && !place?.scroll) return revealCurrentItem(view);
    for (const [name, fold] of listFolds()) fold.open ||= place.unfolded.includes(name);
    const item = place.scroll && listItems().find(({ dataset }) => dataset.item === place.item);
    scrollTo(0, item ? scrollY + item.getBoundingClientRect().top - place.top : place.scroll);
    if (!place.item && scrollY >= place.scroll - 1) stop();
  }
}

/** Name the history's entry in force. Back and a reload come to the same visit, and a link starts a new one. */
export function beginVisit() {
  const { section } = currentRoute();
  // The way back to a list is a link too.
  const resumed = location.hash === recallInTab(`list.${section}`) && recallInTab(`visit.${section}`);
  shownVisit = history.state ?? (resumed || crypto.randomUUID());
  history.replaceState(shownVisit, "");
}

/** @returns {Place | null} */
function recallPlace(visit) {
  return JSON.parse(recallInTab(`place.${visit}`));
}

function listItems() {
  return [.../** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll("#page [data-item]"))];
}

/** Return the items' folds, by names that outlast a redrawing. */
function listFolds() {
  const name = (item) => [...item.querySelectorAll("details")].map((fold, at) => [`${item.dataset.item} ${at}`, fold]);
  return new Map(/** @type {[string, HTMLDetailsElement][]} */ (listItems().flatMap(name)));
}

function revealCurrentItem(view) {
  const item = view.querySelector("[data-item][aria-current]");
  const target = item?.querySelector("mark") ?? item?.firstElementChild;
  target?.scrollIntoView({ block: "center" });
}
