// Where a medium is found: on the page, in the API and as a file to play.

import { withQuery } from "../api.js";
import { href } from "../router.js";

/** Return the address of its own view. The location tells copies apart, and outlasts a change of the file. */
export function mediumHref({ key, location }, query = {}) {
  return href("library", key, { at: location, ...query });
}

export function mediumRoute({ key, location }, action = "") {
  return withQuery(`library/${encodeURIComponent(key)}${action && `/${action}`}`, { at: location });
}

/** Return the address of its file, or null when there is nothing to play or show. */
export function mediumUrl({ key, location, path, is_converted: isConverted }) {
  const query = { at: location, converted: isConverted || null };
  return path ? withQuery(`/media/library/${encodeURIComponent(key)}`, query) : null;
}
