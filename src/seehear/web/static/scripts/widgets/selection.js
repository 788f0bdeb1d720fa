// Ticking several items of a list, to act on them at once.

import { fill, h } from "../dom.js";
import { t } from "../i18n.js";
import { checkbox } from "./fields.js";

/**
 * Return a `bar` that shows `actions` while something is ticked, the `chosen` items, and `offer`, which takes the items
 * that are now shown and returns a box for each. Those that stay keep their ticks, by their `id`.
 */
export function makeSelection(titleOf, ...actions) {
  const all = checkbox(t("Select all"), { onchange: tickAll });
  const count = h("span.muted.grow", { role: "status" });
  const buttons = h(".row", null, actions);
  const bar = h(".row.tick-bar", null, all.element, count, buttons);
  let boxes = new Map();
  const chosen = () => [...boxes.keys()].filter((item) => boxes.get(item).checked);

  function update() {
    const { length } = chosen();
    all.input.checked = length > 0 && length === boxes.size;
    all.input.indeterminate = length > 0 && length < boxes.size;
    fill(count, length > 0 && t("Selected: {count}", { count: length }));
    buttons.hidden = !length;
    bar.hidden = !boxes.size;
  }

  function tickAll() {
    for (const box of boxes.values()) box.checked = all.input.checked;
    update();
  }

  function offer(items) {
    const ticked = new Set(chosen().map(({ id }) => id));
    const makeBox = (item) =>
      h("input.tick", {
        type: "checkbox",
        checked: ticked.has(item.id),
        ariaLabel: t("Select “{title}”", { title: titleOf(item) }),
        onchange: update,
      });
    boxes = new Map(items.map((item) => [item, makeBox(item)]));
    update();
    return [...boxes.values()];
  }

  return { bar, chosen, offer };
}
