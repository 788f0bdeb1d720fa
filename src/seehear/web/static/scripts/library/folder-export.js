// Saving each medium of a folder in one format. The folder is read where it is, and need not be in the library.

import { startActivity } from "../activities/store.js";
import { formats } from "../formats.js";
import { t } from "../i18n.js";
import { ask } from "../widgets/dialog.js";
import { field, select, textInput } from "../widgets/fields.js";

export function askToExportFolder() {
  const path = textInput({ required: true, pattern: ".*\\S.*" });
  const format = select(Object.fromEntries(formats.exports.map(({ value, label }) => [value, t(label)])), "srt");
  return ask({
    title: t("Export a folder"),
    content: [
      field(t("Path of the folder"), path, t("Each video or sound file in it is saved, all in one zip.")),
      field(t("Format"), format),
    ],
    action: t("Save"),
    onAgree: () => startActivity("folder-exports", { path: path.value, format: format.value }),
  });
}
