// The words that the reader has selected, with their times.

import { findOffset, wordsOf } from "./words.js";

/** Describe the words that the selection touches, or return null if there are none. */
export function readSelection({ list, rows }) {
  const selection = getSelection();
  if (selection.isCollapsed || !selection.rangeCount) return null;
  const range = selection.getRangeAt(0);
  if (!range.intersectsNode(list)) return null;
  const touched = rows
    .filter(({ element }) => range.intersectsNode(element))
    .map((row) => {
      const from = findOffset(row, range.startContainer, range.startOffset);
      const to = findOffset(row, range.endContainer, range.endOffset);
      return { ...row, words: wordsOf(row.line).filter((word) => word.to > from && word.from < to) };
    })
    .filter(({ words }) => words.length);
  if (!touched.length) return null;
  const chosen = touched.flatMap(({ words }) => words);
  const speakers = new Set(touched.map(({ line }) => line.speaker));
  return {
    start: chosen[0].start,
    end: chosen.reduce((latest, word) => Math.max(latest, word.end), 0),
    text: touched
      .map(({ line, words }) => line.text.slice(words[0].from, words.at(-1).to))
      .join(" ")
      .replace(/\s+/g, " "),
    speakers: [...speakers].filter(Boolean),
    words: chosen,
    lastRow: touched.at(-1).element,
  };
}

/** Select the words of a row, as a keyboard or a finger hardly can. */
export function selectRow({ element, text }) {
  element.scrollIntoView({ block: "nearest" });
  getSelection().selectAllChildren(text);
}
