// The edit that is being put together: the parts to keep, from any medium, and the words that are struck out.

import { recall, remember } from "../storage.js";

/** @typedef {{ key: string, location: string, title: string, start: number, end: number, text?: string }} Stretch */

const events = new EventTarget();

/** @returns {{ parts: Stretch[], cut: Stretch[] }} */
export function readEditList() {
  return { parts: [], cut: [], ...JSON.parse(recall("edit-list")) };
}

export function onEditList(listener, signal) {
  events.addEventListener("change", () => listener(), { signal });
}

export function listStruck(medium) {
  return readEditList().cut.filter(({ key }) => key === medium.key);
}

export function addPart(medium, range) {
  change({ parts: [...readEditList().parts, { ...makeStretch(medium, range), text: range.text }] });
}

/** Strike a range out, or with `isStruck` false bring it back. */
export function strike(medium, range, isStruck) {
  const isApart = ({ key, start, end }) => key !== medium.key || end <= range.start || start >= range.end;
  const remainsOf = (stretch) =>
    [
      { ...stretch, end: range.start },
      { ...stretch, start: range.end },
    ].filter(({ start, end }) => start < end);
  const others = readEditList().cut.flatMap((stretch) => (isApart(stretch) ? stretch : remainsOf(stretch)));
  change({ cut: isStruck ? [...others, makeStretch(medium, range)] : others });
}

/** Drop the parts, and what is struck out of this medium. */
export function clearEditList(medium) {
  change({ parts: [], cut: readEditList().cut.filter(({ key }) => key !== medium.key) });
}

/** @returns {Stretch} */
export function makeStretch({ key, location, title }, { start, end }) {
  return { key, location, title, start, end };
}

function change(changes) {
  remember("edit-list", JSON.stringify({ ...readEditList(), ...changes }));
  events.dispatchEvent(new Event("change"));
}
