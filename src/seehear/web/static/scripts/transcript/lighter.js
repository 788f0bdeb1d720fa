// Lighting the line and the word that are being said.

import { revealRow } from "./lines.js";
import { findRange, paint, wordsOf } from "./words.js";

// A player lands a little short of the time it was asked for.
const SEEK_SLACK = 0.05;
const LINGER_SECONDS = 1.5;
const JUMP_SECONDS = 2;

/** Return a function that lights what is said at a time. It scrolls along, unless the reader has scrolled away. */
export function createLighter(shown) {
  const { list } = shown;
  let litRow;
  let litWord;
  let litAt = 0;

  function lightWord(row, word) {
    if (row === litRow && word?.from === litWord?.from) return;
    paint("said", word ? [findRange(row, word)] : []);
    litWord = word;
  }

  function isInView({ element }) {
    const [own, whole] = [element, list].map((part) => part.getBoundingClientRect());
    return own.bottom > whole.top && own.top < whole.bottom;
  }

  return (time, mustReveal = false) => {
    const hasBegun = ({ start }) => start <= time + SEEK_SLACK;
    const jumped = Math.abs(time - litAt) > JUMP_SECONDS;
    const row = shown.rows.findLast(({ line }) => hasBegun(line));
    const isSaid = row && time < row.line.end + LINGER_SECONDS;
    litAt = time;
    if (row) row.element.ariaCurrent = isSaid ? "true" : null;
    lightWord(row, isSaid && shown.isTimed ? wordsOf(row.line).findLast(hasBegun) : undefined);
    if (row === litRow && !mustReveal) return;
    if (litRow && litRow !== row) litRow.element.ariaCurrent = null;
    const isFollowing = mustReveal || jumped || !litRow || isInView(litRow);
    const isInUse = row?.element.matches(":hover") || list.querySelector("form") || !getSelection().isCollapsed;
    if (row && isFollowing && !isInUse) revealRow(list, row, mustReveal && time > 0);
    litRow = row;
  };
}
