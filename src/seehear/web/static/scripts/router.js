// Addresses within the page: `#/section/id?name=value`. The address holds all that a view needs to be drawn again.

import { withQuery } from "./api.js";
import { whileSettling } from "./dom.js";
import { recallInTab, rememberInTab } from "./storage.js";

let shownAddress = location.hash;

/** Call `action` with the address that is left, whenever another takes its place. */
export function onNavigation(action) {
  // Unlike `hashchange`, this comes at once, so nothing can be typed into a view that is about to go.
  addEventListener("popstate", () => {
    const left = shownAddress;
    shownAddress = location.hash;
    if (left !== shownAddress) action(left);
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

/** Remember how far a view was scrolled, and a list's address, as the reader leaves it. */
export function rememberPlace(address) {
  rememberInTab(`scroll.${address}`, String(scrollY));
  const section = address.match(/^#\/(\w+)(\?|$)/)?.[1];
  if (section) rememberInTab(`list.${section}`, address);
}

/** Make an address open at its top, wherever it was left. */
export function forgetScroll(address) {
  rememberInTab(`scroll.${address}`, "0");
}

/** Scroll to where this address was left, as soon as the page is long enough. */
export function restoreScroll(signal) {
  const top = Number(recallInTab(`scroll.${location.hash}`));
  scrollTo(0, top);
  if (!top) return;
  const stop = whileSettling(() => {
    scrollTo(0, top);
    if (scrollY >= top - 1) stop();
  }, signal);
}
