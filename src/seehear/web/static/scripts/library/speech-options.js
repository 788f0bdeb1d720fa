// What the user can tell the transcriber: the language, how many speak, and names or jargon.

import { api } from "../api.js";
import { h } from "../dom.js";
import { languageName } from "../format.js";
import { t } from "../i18n.js";
import { ask } from "../widgets/dialog.js";
import { field, textInput } from "../widgets/fields.js";
import { addLocation } from "./actions.js";
import { mediumRoute } from "./addresses.js";

export const COMMON_LANGUAGES = ["zh", "en", "yue", "ja", "ko", "de", "es", "fr", "it", "pt", "ru"];

/** Make the fields, showing what is `given`, and a `values` function that returns those that are filled in. */
export function speechFields(given = {}) {
  const choices = COMMON_LANGUAGES.map((code) => h("option", { value: code }, languageName(code)));
  const suggestions = h("datalist", { id: "speech-languages" }, choices);
  const language = textInput({ placeholder: t("Automatic"), value: given.language === "auto" ? "" : given.language });
  const speakers = textInput({
    placeholder: t("Automatic"),
    value: given.speakers || "",
    inputMode: "numeric",
    pattern: "[0-9]{1,2}",
  });
  const vocabulary = textInput({ placeholder: "Kubernetes, Istio", value: given.vocabulary?.join(", ") });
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

/** Ask how to transcribe a medium, starting from what is in force. `isFirst` is for one that has only subtitles. */
export async function askToTranscribe(medium, isFirst = false) {
  const fields = speechFields(await api("GET", mediumRoute(medium, "speech-options")));
  const onAgree = () => {
    const { language, speakers, vocabulary } = fields.values();
    // What is left out would stay as it was.
    return addLocation(medium.location, { language: language ?? "auto", speakers: speakers ?? 0, vocabulary });
  };
  const kept = isFirst ? t("Its subtitles are kept.") : t("Your names and corrections are kept.");
  return ask({
    title: isFirst ? t("Transcribe “{title}”", medium) : t("Transcribe “{title}” again", medium),
    content: [fields.element, h("p.muted", null, kept)],
    action: t("Transcribe"),
    onAgree,
  });
}
