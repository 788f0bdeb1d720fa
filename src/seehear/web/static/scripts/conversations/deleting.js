// Deleting an imported pack. Agents' own logs are never changed.

import { findActive } from "../activities/store.js";
import { api, withQuery } from "../api.js";
import { h } from "../dom.js";
import { t } from "../i18n.js";
import { ask } from "../widgets/dialog.js";
import { notice } from "../widgets/notices.js";
import { titleOf } from "./hosts.js";

/** Ask, delete the pack, and return whether it was deleted. */
export async function askToDelete(session) {
  const { paths } = await api("GET", withQuery("conversations/plugin-copies", { id: session.id }));
  const pluginCopy = (path) =>
    notice("warning", t("The file of dsh's replay plugin is deleted too:"), " ", h("code", null, path));
  return ask({
    title: t("Delete the pack “{title}”?", { title: titleOf(session) }),
    content: [
      findActive("rerun", session.id) && notice("warning", t("Its rerun is still going, and will be cancelled.")),
      paths.map(pluginCopy),
      h("p", null, t("This cannot be undone.")),
    ],
    action: t("Delete"),
    destroys: true,
    onAgree: () => api("DELETE", "conversations", { id: session.id }),
  });
}
