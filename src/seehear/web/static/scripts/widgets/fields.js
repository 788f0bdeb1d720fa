// Form fields with their labels.

import { h } from "../dom.js";
import { icon } from "../icons.js";

let groups = 0;

export function field(label, control, hint) {
  const element = h("label.field", null, label, control);
  return hint ? h(".field", null, element, h("span.muted", null, hint)) : element;
}

export function textInput(properties) {
  return h("input", { type: "text", spellcheck: false, autocomplete: "off", ...properties });
}

export function checkbox(label, properties) {
  const input = h("input", { type: "checkbox", ...properties });
  return { input, element: h("label.check", null, input, label) };
}

/** Make a drop-down list. `options` maps each value to its label. */
export function select(options, chosen, properties) {
  const items = Object.entries(options).map(([value, label]) =>
    h("option", { value, selected: value === chosen }, label),
  );
  return h("select", properties, items);
}

export function searchBox(label, properties) {
  const input = h("input", { type: "search", ariaLabel: label, placeholder: label, ...properties });
  return { input, element: h(".search", null, icon("search"), input) };
}

/** Turn a map from values to labels into the options of `segments`. */
export function toOptions(labels) {
  return Object.entries(labels).map(([value, label]) => ({ value, label }));
}

/** Make radio buttons that sit side by side. An option with an `icon` shows only that. */
export function segments(label, options, chosen, onChoose) {
  const name = `segments-${groups++}`;
  const segment = (option) =>
    h(
      "label",
      { title: option.icon && option.label },
      h("input", {
        type: "radio",
        name,
        value: option.value,
        checked: option.value === chosen,
        ariaLabel: option.label,
        onchange: () => onChoose(option.value),
      }),
      option.icon ? icon(option.icon) : option.label,
    );
  return h(".segments", { role: "radiogroup", ariaLabel: label }, options.map(segment));
}
