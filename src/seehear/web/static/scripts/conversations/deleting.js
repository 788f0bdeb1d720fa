// Deleting an imported pack. Agents' own logs are never changed.

import { api } from "../api.js";
import { h } from "../dom.js";
import { t } from "../i18n.js";
import { ask } from "../widgets/dialog.js";
import { titleOf } from "./hosts.js";

/** Ask, delete the pack, and return whether it was deleted. */
export function askToDelete(session) {
  return ask({
    title: t("Delete the pack “{title}”?", { title: titleOf(session) }),
    content: h("p", null, t("This cannot be undone.")),
    action: t("Delete"),
    destroys: true,
    onAgree: () => api("DELETE", "conversations", { id: session.id }),
  });
}
