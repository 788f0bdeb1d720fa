// The words that the reader has selected, with their times.

/** Return `{ start, end, text, speaker }` of the words that the selection touches, or null if there are none. */
export function readSelection({ list, rows, words }) {
  const selection = getSelection();
  if (selection.isCollapsed || !selection.rangeCount) return null;
  const range = selection.getRangeAt(0);
  if (!range.intersectsNode(list)) return null;
  const chosen = rows
    .filter((row) => range.intersectsNode(row))
    .flatMap((row) => [...row.querySelectorAll(".word")])
    .filter((element) => hasSelectedText(range, element))
    .map((element) => words.get(element));
  if (!chosen.length) return null;
  const lines = [...Map.groupBy(chosen, (word) => word.line)];
  const speakers = new Set(lines.map(([line]) => line.speaker));
  return {
    start: chosen[0].start,
    end: chosen.reduce((latest, word) => Math.max(latest, word.end), 0),
    text: lines
      .map(([line, own]) => line.text.slice(own[0].from, own.at(-1).to))
      .join(" ")
      .replace(/\s+/g, " "),
    speaker: [...speakers].filter(Boolean).join(", "),
  };
}

// A selection that ends at the very start of a word, or starts at its end, touches it without holding any of it.
function hasSelectedText(range, element) {
  const text = element.firstChild;
  const endsBefore = range.comparePoint(text, 1) > 0;
  const startsAfter = range.comparePoint(text, text.length - 1) < 0;
  return !endsBefore && !startsAfter;
}
