// Lines of words, coloured by speaker. A click on a word plays from it.
//
// Hours of speech stay quick because the browser lays out only the blocks of rows in sight (`content-visibility`), and
// an edit replaces only the rows that it changed. All are in the page, where its search and a screen reader find them.

import { h } from "../dom.js";
import { clock } from "../format.js";
import { t } from "../i18n.js";
import { addRovingFocus, moveTabStop } from "../widgets/roving.js";
import { findOffset, groupByTime, isWithin, wordsOf } from "./words.js";

/** @typedef {import("./words.js").Row} Row */

const BLOCK_SECONDS = 120;

/**
 * Make an empty `list`, whose `rows` are those that it was last told to `draw`.
 * @param {{ [action: string]: (row: Row, button: Element) => unknown }} actions What the buttons of a row do, by their classes.
 */
export function createLines(player, actions) {
  const list = addRovingFocus(h(".lines", { role: "list" }), ".line");
  const blocks = new Map();
  const shown = { list, rows: /** @type {Row[]} */ ([]), isTimed: false, draw };

  function draw(track, { colours, canEdit, struck, second }) {
    const byLine = groupByTime(second, track.lines);
    const blank = h(
      ".line",
      { role: "listitem" },
      h("button.muted.time.seeks", { tabIndex: -1 }),
      track.kind !== "screen" && lineTool("select", t("Select this line")),
      canEdit && lineTool("correct", t("Correct this line")),
      h("p.prose", null, h("span.words")),
    );
    const unused = new Map(shown.rows.map((row) => [row.looks, row]));
    shown.isTimed = track.timed;
    list.classList.toggle("hours", track.lines.at(-1).start >= 3600);
    shown.rows = track.lines.map((line, index) => {
      const speaker = line.speaker !== track.lines[index - 1]?.speaker && line.speaker;
      const colour = colours.get(line.speaker);
      const cuts = struck.filter(({ start, end }) => start <= line.end && end >= line.start);
      const marks = cuts.map(({ start, end }) => [start, end]);
      const looks = [line.start, line.end, line.text, line.speaker, speaker, colour, canEdit, marks].join("\n");
      const row = unused.get(looks) ?? drawRow(blank, line, colour, cuts, speaker && speakerLabel(speaker, canEdit));
      unused.delete(looks);
      drawBelow(row, byLine.get(line) ?? []);
      return Object.assign(row, { line, looks });
    });
    const byBlock = Map.groupBy(shown.rows, ({ line }) => Math.floor(line.start / BLOCK_SECONDS));
    patchChildren(list, [...byBlock].map(fillBlock));
    moveTabStop(list, list.querySelector('[tabindex="0"]')?.closest(".line") ?? shown.rows[0].element);
  }

  function fillBlock([number, rows]) {
    if (!blocks.has(number)) blocks.set(number, h(".block"));
    const block = blocks.get(number);
    block.style.setProperty("--rows", rows.length);
    patchChildren(
      block,
      rows.map(({ element }) => element),
    );
    return block;
  }

  list.onclick = ({ target, clientX, clientY }) => {
    const clicked = /** @type {Element} */ (target);
    const row = shown.rows.find(({ element }) => element.contains(clicked));
    if (!row || clicked.closest("form")) return;
    const action = actions[clicked.closest("button")?.className];
    if (action) return action(row, clicked);
    if (!clicked.closest("button") && !getSelection().isCollapsed) return;
    const caret = shown.isTimed && row.text.contains(clicked) && document.caretPositionFromPoint(clientX, clientY);
    player.seek((caret ? findWord(row, caret, clientX) : row.line).start);
  };
  return shown;
}

/** Make a speaker's name, as a button if it can be changed. */
export function speakerLabel(speaker, canEdit) {
  return canEdit ? h("button.speaker", { title: t("Rename this speaker") }, speaker) : h("span.speaker", null, speaker);
}

/** Scroll the list so that a row stands in its upper part. Only a row that `isAskedFor` brings up a list out of sight. */
export function revealRow(list, { element }, isAskedFor = false) {
  // Blocks out of sight have a guessed height, so those that will be seen are laid out first.
  const block = element.parentElement;
  for (const near of [block.previousElementSibling, block, block.nextElementSibling]) near?.classList.add("laid-out");
  const { top, bottom } = list.getBoundingClientRect();
  list.scrollTop += element.getBoundingClientRect().top - top - list.clientHeight / 3;
  // In a small window the list runs on below the edge, and its last lines can be scrolled no higher within it.
  if ((isAskedFor || top < innerHeight) && bottom > innerHeight) element.scrollIntoView({ block: "nearest" });
}

function lineTool(action, label) {
  return h(`button.${action}`, { ariaLabel: label, title: label, tabIndex: -1 });
}

/** Fill in a copy of the `blank` row, which for thousands of rows is far quicker than building each. */
function drawRow(blank, line, colour, cuts, label) {
  const element = blank.cloneNode(true);
  const text = element.lastChild.firstChild;
  if (colour !== undefined) element.setAttribute("data-colour", colour);
  element.firstChild.textContent = clock(line.start);
  text.append(...markWords(line, cuts));
  if (label) text.before(label);
  return { element, text, below: [] };
}

/** Put `items` under a row's text. Those that are there stay, since one of them may be being typed. */
function drawBelow(row, items) {
  if (!items.length && !row.below.length) return;
  const place = row.element.querySelector(".below") ?? row.element.appendChild(h(".below"));
  const kept = new Map(row.below.map((part) => [JSON.stringify(part.item), part]));
  row.below = items.map((item) => kept.get(JSON.stringify(item)) ?? { item, text: drawTranslation(item) });
  patchChildren(
    place,
    row.below.map(({ text }) => text.parentElement ?? h("div", null, text)),
  );
}

function drawTranslation({ text, cue }) {
  if (!cue) return h("p.translation", { dir: "auto" }, text);
  const hint = text ? t("Change the translation") : t("Type the translation");
  return h("button.translation", { dir: "auto", tabIndex: -1, title: hint }, text);
}

/** Return the word that was clicked. A click on the right half of a character gives the offset after it. */
function findWord(row, caret, x) {
  const offset = findOffset(row, caret.offsetNode, caret.offset) - Number(x < caret.getClientRect()?.x);
  return wordsOf(row.line).findLast(({ from }) => from <= offset) ?? row.line;
}

/** Return a line's text, with an element around each word that is doubtful, and each run that is within `cuts`. */
function markWords(line, cuts) {
  const parts = [];
  let position = 0;
  for (const word of wordsOf(line)) {
    const isStruck = isWithin(word, cuts);
    if (!isStruck && !word.doubtful) continue;
    const [gap, text] = [line.text.slice(position, word.from), line.text.slice(word.from, word.to)];
    if (!isStruck) parts.push(gap, h("span.doubtful", { title: t("This word may be misheard.") }, text));
    else if (parts.at(-1)?.matches("del") && !gap.trim()) parts.at(-1).append(gap + text);
    else parts.push(gap, h("del", null, text));
    position = word.to;
  }
  return [...parts, line.text.slice(position)];
}

/** Give an element these children, and leave in place those that it has, with their focus and selection. */
function patchChildren(parent, children) {
  const wanted = new Set(children);
  for (const child of [...parent.children]) if (!wanted.has(child)) child.remove();
  let next = parent.firstChild;
  for (const child of children) {
    if (child === next) next = next.nextSibling;
    else parent.insertBefore(child, next);
  }
}
