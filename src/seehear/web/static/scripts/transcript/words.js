// Between a line's words and their place in the page. A word is a stretch of the row's text, and no element of its own.

/**
 * @typedef {{ from: number, to: number, start: number, end: number, doubtful: boolean }} Word
 *   `from` and `to` are offsets in its line's text.
 * @typedef {{ element: HTMLElement, text: HTMLElement, line: any, below: { item: any, text: HTMLElement }[], looks: string }} Row
 *   `below` is what stands under the line in a second language.
 */

/** @returns {Word[]} */
export function wordsOf(line) {
  return line.words.map(([from, to, start, end, doubtful]) => ({ from, to, start, end, doubtful }));
}

/** Return whether a word is mostly said within one of the stretches of time. */
export function isWithin(word, stretches) {
  const middle = (word.start + word.end) / 2;
  return stretches.some(({ start, end }) => start <= middle && middle <= end);
}

/** Give each item to the stretch that it shares most time with, or is nearest to. Both are in order. */
export function groupByTime(items, stretches) {
  let next = 0;
  return Map.groupBy(items, (item) => {
    const shared = ({ start, end }) => Math.min(end, item.end) - Math.max(start, item.start);
    while (stretches[next]?.start < item.end) next++;
    // Few stretches overlap one item.
    const near = stretches.slice(Math.max(next - 8, 0), Math.max(next, 1));
    return near.reduce((best, other) => (shared(other) > shared(best) ? other : best), near[0]);
  });
}

/** Return the offset in a row's text of a point of the page, which may lie before or after it. */
export function findOffset({ text }, node, offset) {
  const range = new Range();
  range.selectNodeContents(text);
  if (range.comparePoint(node, offset) <= 0) range.setEnd(node, offset);
  return range.toString().length;
}

/** Return the range of the page that holds some characters of a row's text. */
export function findRange({ text }, { from, to }) {
  const locate = (offset) => {
    const nodes = document.createTreeWalker(text, NodeFilter.SHOW_TEXT);
    let left = offset;
    while (left > nodes.nextNode().nodeValue.length) left -= nodes.currentNode.nodeValue.length;
    return /** @type {const} */ ([nodes.currentNode, left]);
  };
  const [[startContainer, startOffset], [endContainer, endOffset]] = [locate(from), locate(to)];
  return new StaticRange({ startContainer, startOffset, endContainer, endOffset });
}

/** Paint these ranges, and no others, in the style `::highlight(name)`. That leaves the text and its selection alone. */
export function paint(name, ranges) {
  const highlight = new Highlight();
  for (const range of ranges) highlight.add(range);
  CSS.highlights.delete(name);
  CSS.highlights.set(name, highlight);
}
