// What was changed in a line that was typed over, in whole words.

import { wordsOf } from "./words.js";

const segmenter = new Intl.Segmenter(undefined, { granularity: "word" });

/** Return each stretch that differs, as `{ from, to }` in the old text and `{ newFrom, newTo }` in the new one. */
function findDifferences(before, after) {
  const edge = (text) => ({ index: text.length, segment: "" });
  const start = { index: 0, segment: "" };
  const pairs = [[start, start], ...matchWords(listWords(before), listWords(after)), [edge(before), edge(after)]];
  const endOf = ({ index, segment }) => index + segment.length;
  const stretches = [];
  for (const [place, [right, newRight]] of pairs.slice(1).entries()) {
    const [left, newLeft] = pairs[place];
    const old = before.slice(endOf(left), right.index);
    if (old === after.slice(endOf(newLeft), newRight.index)) continue;
    // Where no word is replaced, only its two neighbours say where the new text goes.
    const stretch = listWords(old).length
      ? { from: endOf(left), to: right.index, newFrom: endOf(newLeft), newTo: newRight.index }
      : { from: left.index, to: endOf(right), newFrom: newLeft.index, newTo: endOf(newRight) };
    stretches.push(stretches.at(-1)?.to > stretch.from ? join(stretches.pop(), stretch) : stretch);
  }
  return stretches;
}

/** Return the changes as `transcript_edit` takes them: one for this place, or each by itself for `everywhere`. */
export function findChanges(line, text, everywhere) {
  const stretches = findDifferences(line.text, text);
  return (everywhere || !stretches.length ? stretches : [stretches.reduce(join)]).map((stretch) => {
    const [old, replacement] = [line.text.slice(stretch.from, stretch.to), text.slice(stretch.newFrom, stretch.newTo)];
    const { start } = wordsOf(line).find(({ to }) => to > stretch.from + listWords(old)[0]?.index) ?? line;
    return { ...dropSharedMarks(old, replacement), at: everywhere ? null : start };
  });
}

function join({ from, newFrom }, { to, newTo }) {
  return { from, to, newFrom, newTo };
}

function listWords(text) {
  return [...segmenter.segment(text)].filter(({ isWordLike }) => isWordLike);
}

/** Pair the longest series of words that both lists have. */
function matchWords(words, others) {
  let longest = Array(others.length + 1).fill([]);
  for (const word of words) {
    const next = [[]];
    for (const [place, other] of others.entries()) {
      const without = next[place].length > longest[place + 1].length ? next[place] : longest[place + 1];
      next.push(word.segment === other.segment ? [...longest[place], [word, other]] : without);
    }
    longest = next;
  }
  return longest.at(-1);
}

// "Istio," must also change "Istio." when it is changed everywhere.
function dropSharedMarks(old, replacement) {
  const [, head, tail] = old.match(/^([\p{P}\s]*).*?([\p{P}\s]*)$/su);
  const from = replacement.startsWith(head) ? head.length : 0;
  const cut = replacement.slice(from).endsWith(tail) ? tail.length : 0;
  const [inner, newInner] = [old, replacement].map((text) => text.slice(from, text.length - cut).trim());
  return { old: inner, new: newInner };
}
