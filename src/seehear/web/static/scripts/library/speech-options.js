// What the user can tell the transcriber: the language, how many speak, and names or jargon.

import { h } from "../dom.js";
import { languageName } from "../format.js";
import { t } from "../i18n.js";
import { ask } from "../widgets/dialog.js";
import { field, textInput } from "../widgets/fields.js";
import { addLocation } from "./locations.js";

const COMMON_LANGUAGES = ["zh", "en", "yue", "ja", "ko", "de", "es", "fr", "it", "pt", "ru"];

/** Make the fields, and a `values` function that returns those that were filled in. */
export function speechFields() {
  const choices = COMMON_LANGUAGES.map((code) => h("option", { value: code }, languageName(code)));
  const suggestions = h("datalist", { id: "speech-languages" }, choices);
  const language = textInput({ placeholder: t("Automatic") });
  const speakers = textInput({ placeholder: t("Automatic"), inputMode: "numeric", pattern: "[0-9]{1,2}" });
  const vocabulary = textInput({ placeholder: "Kubernetes, Istio" });
  language.setAttribute("list", suggestions.id);
  const element = h(
    ".stack",
    null,
    h(".field-pair", null, field(t("Spoken language"), language), field(t("Number of speakers"), speakers)),
    field(t("Names and special words"), vocabulary, t("Put commas between them. They are then spelt your way.")),
    suggestions,
  );

  function values() {
    const terms = vocabulary.value
      .split(/[,，、;；]/)
      .map((term) => term.trim())
      .filter(Boolean);
    return {
      language: language.value.trim() || null,
      speakers: Number(speakers.value) || null,
      vocabulary: terms.length ? terms : null,
    };
  }

  return { element, values };
}

export function askToTranscribeAgain(medium) {
  const fields = speechFields();
  return ask({
    title: t("Transcribe “{title}” again", medium),
    content: [fields.element, h("p.muted", null, t("Your names and corrections are kept."))],
    action: t("Transcribe"),
    onAgree: () => addLocation(medium.location, fields.values()),
  });
}
