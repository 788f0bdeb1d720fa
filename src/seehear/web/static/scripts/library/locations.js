// Adding what lies at a path or a URL, which the server reads where it is.

import { startActivity } from "../activities/store.js";
import { t } from "../i18n.js";
import { ask } from "../widgets/dialog.js";
import { field, textInput } from "../widgets/fields.js";

/** Start adding a location. `options` are arguments of `video_index`. */
export function addLocation(location, options = {}) {
  return startActivity("additions", { location, options });
}

/** Ask where a medium's file is to be had, and add that. */
export function askForFile(medium, title) {
  const path = textInput({ required: true, value: medium.is_upload ? "" : medium.location });
  const content = field(t("Path of a file or folder, or a URL"), path);
  return ask({ title, content, action: t("Add"), onAgree: () => addLocation(path.value.trim()) });
}
