// Finding words in the open track.

import { escapePattern, h } from "../dom.js";
import { t } from "../i18n.js";
import { iconButton } from "../widgets/buttons.js";
import { searchBox } from "../widgets/fields.js";
import { revealRow } from "./lines.js";
import { findRange, paint } from "./words.js";

/** Make a search box that marks its text in the rows of `getShown()`. Call `update` when they have changed. */
export function createFinder(getShown) {
  const { input, element: box } = searchBox(t("Find in the transcript"));
  const count = h("span.muted.time", { role: "status" });
  const steps = h(
    ".steps",
    { hidden: true },
    iconButton("back", t("Previous match"), () => go(current - 1)),
    iconButton("forward", t("Next match"), () => go(current + 1)),
  );
  let matches = [];
  let current = 0;

  function update() {
    const pattern = input.value.trim() && new RegExp(escapePattern(input.value.trim()).replace(/\s+/g, "\\s+"), "gi");
    const findIn = (row) =>
      [{ item: row.line, text: row.text }, ...row.below].flatMap((part) =>
        [...part.item.text.matchAll(pattern)].map(({ index, 0: { length } }) => ({
          row,
          range: findRange(part, { from: index, to: index + length }),
        })),
      );
    matches = pattern ? getShown().rows.flatMap(findIn) : [];
    paint(
      "found",
      matches.map(({ range }) => range),
    );
    steps.hidden = matches.length < 2;
    choose(current);
  }

  function choose(index) {
    current = (index + matches.length) % matches.length || 0;
    paint("chosen", matches.length ? [matches[current].range] : []);
    count.textContent = matches.length ? `${current + 1}/${matches.length}` : input.value.trim() && t("No match");
  }

  function go(index) {
    choose(index);
    if (matches.length) revealRow(getShown().list, matches[current].row);
  }

  input.oninput = () => {
    update();
    go(0);
  };
  input.onkeydown = (event) => {
    if (event.key === "Enter" && !event.isComposing) go(current + (event.shiftKey ? -1 : 1));
  };
  return { elements: [box, count, steps], text: () => input.value.trim(), update };
}
