// Changing what the library holds: adding a location, and removing items.

import { startActivity } from "../activities/store.js";
import { api } from "../api.js";
import { h } from "../dom.js";
import { t } from "../i18n.js";
import { replaceDrafts } from "../transcript/editor.js";
import { ask } from "../widgets/dialog.js";
import { notice, toast } from "../widgets/notices.js";
import { clearEditList } from "./edit-list.js";

/**
 * Start adding a path or a URL, which the server reads where it is.
 * @param {string} location
 * @param {object} [options] Arguments of `video_index`.
 * @param {string} [replaces] The location of the damaged item of which it is a good copy.
 */
export function addLocation(location, options = {}, replaces = "") {
  return startActivity("additions", { location, options, replaces });
}

/** Ask whether to remove some media, and return whether they were. */
export async function askToRemove(media) {
  const [medium, second] = media;
  const locations = media.map(({ location }) => location);
  const places = [...new Set(media.flatMap(({ copies }) => copies))].filter((copy) => !locations.includes(copy));
  const copies =
    places.length > 0 && t("A copy stays in the library, with the same words: {places}", { places: places.join(", ") });
  const count = media.length;
  const removed = await ask({
    title: second
      ? t("Remove {count} items from the library?", { count })
      : t("Remove “{title}” from the library?", medium),
    content: [
      second
        ? h(
            "ul.doomed",
            { tabIndex: 0 },
            media.map(({ title }) => h("li", null, title)),
          )
        : !medium.is_upload && h("code", null, medium.location),
      (second || !copies) && h("p", null, describeRemoval(media)),
      copies && notice("plain", copies),
    ],
    action: t("Remove"),
    destroys: true,
    onAgree: () => api("POST", "library/removals", { locations }),
  });
  if (!removed) return false;
  replaceDrafts((draft) => media.some(({ key }) => key === draft.key));
  media.forEach(clearEditList);
  toast([
    second ? t("{count} items are removed.", { count }) : t("“{title}” is removed.", medium),
    copies && ` ${copies}`,
  ]);
  return true;
}

function describeRemoval([medium, second]) {
  if (second) {
    return t(
      "Their words, names, corrections and frames are deleted, with any copies that seehear keeps. Your own files stay.",
    );
  }
  return medium.is_upload || medium.is_url
    ? t("Its words, names, corrections and frames are deleted, and so is the copy that seehear keeps.")
    : t("Its words, names, corrections and frames are deleted. The file itself stays where it is.");
}
