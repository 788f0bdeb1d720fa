// Where a conversation comes from.

import { formats } from "../formats.js";
import { t } from "../i18n.js";

export function hostNames() {
  return { ...formats.logs, pack: t("Pack") };
}

export function titleOf(session) {
  return session.title || t("Untitled conversation");
}
