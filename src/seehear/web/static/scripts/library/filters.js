// Who speaks and when it was recorded: the filters that the list and a search share.

import { fill, h } from "../dom.js";
import { day, facts } from "../format.js";
import { t } from "../i18n.js";
import { noteQuery } from "../router.js";
import { textInput } from "../widgets/fields.js";

export function pickFilters({ speaker, since, until }) {
  return { speaker, since, until };
}

/**
 * Make the fields, which keep their values in `query` and in the address. Return their `elements`, and `offer`, which
 * takes the speakers to suggest.
 */
export function filterFields(query, onChange) {
  const speakers = h("datalist", { id: "speakers" });
  const days = h("datalist", { id: "days" }, toSuggestions([t("yesterday"), t("last week"), t("last month")]));

  function makeField(name, label, placeholder, list) {
    const input = textInput({ value: query[name] ?? "", placeholder });
    input.setAttribute("list", list.id);
    // Half a date is another date or none, so a value counts only once it is entered.
    input.onchange = () => {
      noteQuery(Object.assign(query, { [name]: input.value.trim() }));
      onChange();
    };
    return h("label.filter", null, label, input);
  }

  return {
    elements: [
      makeField("speaker", t("Speaker"), t("Anyone"), speakers),
      makeField("since", t("Since"), t("Any day"), days),
      makeField("until", t("Until"), t("Any day"), days),
      speakers,
      days,
    ],
    offer: (names) => fill(speakers, toSuggestions(names)),
  };
}

/** Say how the server understood the dates. */
export function describeDays({ since, until }) {
  return facts(since && t("since {day}", { day: day(since) }), until && t("until {day}", { day: day(until) }));
}

function toSuggestions(values) {
  return values.map((value) => h("option", { value }));
}
