// The control for each type of setting. Each has its `element`, `show(value)` and `read()`.

import { Failure } from "../api.js";
import { h } from "../dom.js";
import { t } from "../i18n.js";
import { select, textInput } from "../widgets/fields.js";

export function makeControl(setting) {
  if (setting.name === "screen_enabled") {
    const choices = { false: t("Off"), null: t("On for me only"), true: t("On for me and my agents") };
    return bindValue(select(choices), String, JSON.parse);
  }
  if (setting.type === "boolean") return makeSwitch();
  if (setting.enum)
    return bindValue(select(Object.fromEntries(setting.enum.map((value) => [value, value]))), String, String);
  if (setting.type === "array") return bindValue(textInput(), (items) => items.join(", "), parseList);
  // A number field would drop or misread what it does not understand, without a word.
  if (setting.type === "integer" || setting.type === "number") {
    return bindValue(textInput({ inputMode: "decimal" }), String, (text) => parseNumber(text, setting));
  }
  return bindValue(
    textInput(),
    (value) => value ?? "",
    (text) => text || null,
  );
}

/** Return the unit that ends a setting's name, if one does. */
export function unitOf({ name }) {
  const pixels = t("pixels");
  const units = { seconds: t("seconds"), days: t("days"), mb: "MB", width: pixels, height: pixels, edge: pixels };
  return units[name.split("_").at(-1)];
}

function makeSwitch() {
  const element = h("input", { type: "checkbox", role: "switch" });
  return { element, show: (checked) => Object.assign(element, { checked }), read: () => element.checked };
}

function bindValue(element, format, parse) {
  return {
    element,
    show: (value) => Object.assign(element, { value: format(value) }),
    read: () => parse(element.value.trim()),
  };
}

function parseList(text) {
  const items = text
    .split(/[,，、]/)
    .map((item) => item.trim())
    .filter(Boolean);
  return items.length ? items : null;
}

function parseNumber(text, { type, minimum, maximum, exclusiveMinimum: above, exclusiveMaximum: below }) {
  if (!text) return null;
  const plain = text.normalize("NFKC");
  const number = Number(plain);
  const refuse = (message) => new Failure("bad_number", `${t("“{text}” was not saved.", { text })} ${message}`);
  if (!/^-?(\d+\.?\d*|\.\d+)$/.test(plain)) throw refuse(t("Type a number with no commas, such as 1500 or 1.5."));
  if (type === "integer" && !Number.isInteger(number)) throw refuse(t("Type a whole number."));
  if (number < minimum) throw refuse(t("The least is {minimum}.", { minimum }));
  if (number > maximum) throw refuse(t("The most is {maximum}.", { maximum }));
  if (number <= above) throw refuse(t("It must be more than {above}.", { above }));
  if (number >= below) throw refuse(t("It must be less than {below}.", { below }));
  return number;
}
