// Saving a conversation as a file.

import { startActivity } from "../activities/store.js";
import { h } from "../dom.js";
import { t } from "../i18n.js";
import { ask } from "../widgets/dialog.js";
import { checkbox, field, select, textInput } from "../widgets/fields.js";
import { titleOf } from "./hosts.js";

export function askToExport(session) {
  const formats = {
    pack: t("Pack, to import elsewhere (.replay.json)"),
    html: t("Web page (.html)"),
    md: t("Markdown (.md)"),
  };
  const format = select(formats, "pack");
  const notes = textInput({ spellcheck: true });
  const redact = checkbox(t("Hide keys, passwords and the home path"), { checked: true });
  const images = checkbox(t("Include pictures, in which nothing can be hidden"));
  const warning = h("p.muted", null, t("A secret can be missed, so read the file before you share it."));
  format.onchange = () => {
    images.element.hidden = format.value === "md";
  };
  const start = () =>
    startActivity("conversations/export", {
      id: session.id,
      title: titleOf(session),
      format: format.value,
      notes: notes.value,
      redact: redact.input.checked,
      images: images.input.checked,
    });
  return ask({
    title: t("Export this conversation"),
    content: [
      field(t("Format"), format),
      field(t("A note for whoever gets it"), notes),
      h(".stack.tight", null, redact.element, images.element, warning),
    ],
    action: t("Export"),
    onAgree: start,
  });
}
