// Below the lines: what can be done with the selected words, and the edit that striking them out adds up to.

import { fill, h, isTyping } from "../dom.js";
import { clock, facts } from "../format.js";
import { t } from "../i18n.js";
import { addPart, clearEditList, listStruck, readEditList, strike } from "../library/edit-list.js";
import { askToSaveClip, askToSaveEdit } from "../library/saving.js";
import { button, copyButton } from "../widgets/buttons.js";
import { ask } from "../widgets/dialog.js";
import { readSelection } from "./selection.js";
import { isWithin } from "./words.js";

// A longer step of the player's time is a seek, and struck words that are sought are played.
const PLAYING_STEP_SECONDS = 0.5;

/**
 * Make the bar. Call `update` when the lines or the edit have changed.
 * @param {() => { medium: any, track: any, shown: any, onAssign?: (selection: any) => unknown }} getState
 */
export function createFooter(getState, player, signal) {
  const element = h(".row.selection-bar");
  let struck = [];
  let lastTime = 0;
  let drawnFor;

  const isStruck = (word) => isWithin(word, struck);

  function update() {
    struck = listStruck(getState().medium);
    drawnFor = null;
    draw();
  }

  function draw() {
    const { medium, track, shown } = getState();
    const selection = shown && readSelection(shown);
    // Drawing the same buttons again would drop the keyboard's focus.
    if (drawnFor === [selection?.start, selection?.text].join()) return;
    drawnFor = [selection?.start, selection?.text].join();
    element.hidden = !track || track.kind === "screen";
    const hint = medium.path
      ? t("Select words to clip them or strike them out.")
      : t("Select words to copy them as a quote.");
    fill(element, selection ? offerActions(selection) : offerEdit() || h("span.muted", null, hint));
  }

  function offerActions(selection) {
    const { medium, track, onAssign } = getState();
    const quote = () =>
      `“${selection.text}” (${facts(selection.speakers.join(", "), medium.title, clock(selection.start))})`;
    const strikeLabel = selection.words.every(isStruck) ? t("Bring back") : t("Strike out");
    return [
      copyButton(t("Copy the quote"), quote),
      onAssign && button(t("Change the speaker"), () => onAssign(selection), { icon: "person" }),
      medium.path && [
        button(strikeLabel, () => toggleStrike(selection), { icon: "strike", title: "Delete" }),
        button(t("Add as a part"), () => finish(() => addPart(medium, selection), selection), { icon: "plus" }),
        button(t("Save as a clip"), () => askToSaveClip(medium, track, selection), { icon: "scissors" }),
      ],
    ];
  }

  function offerEdit() {
    const { medium, track } = getState();
    const { parts } = readEditList();
    if (!medium.path || !(parts.length || struck.length)) return null;
    const seconds = struck.reduce((sum, { start, end }) => sum + end - start, 0);
    const summary = facts(
      parts.length > 0 && t("Parts: {count}", { count: parts.length }),
      struck.length > 0 && t("Struck out: {length}", { length: clock(Math.ceil(seconds)) }),
    );
    const askToClear = () =>
      ask({
        title: t("Start the edit over?"),
        content: h("p", null, summary),
        action: t("Start over"),
        destroys: true,
        onAgree: () => clearEditList(medium),
      });
    return [
      h("span.muted.grow", { role: "status" }, summary),
      button(t("Start over"), askToClear, { look: "quiet" }),
      button(t("Save the edit"), () => askToSaveEdit(medium, track), { icon: "scissors", look: "primary" }),
    ];
  }

  function toggleStrike(selection) {
    finish(() => strike(getState().medium, selection, !selection.words.every(isStruck)), selection);
  }

  // The keyboard goes on from the line that was acted on.
  function finish(action, { lastRow }) {
    lastRow.querySelector("button").focus({ preventScroll: true });
    getSelection().removeAllRanges();
    action();
  }

  function onKey(event) {
    const { medium, shown } = getState();
    const isWanted = ["Delete", "Backspace"].includes(event.key) && !isTyping(event) && medium.path && shown;
    const selection = isWanted && readSelection(shown);
    if (selection) toggleStrike(selection);
  }

  // Playing passes over what is struck out, as the edit will.
  player.onTime((time) => {
    const entered = struck.find(({ start, end }) => lastTime < start && start <= time && time < end);
    const isPlaying = time - lastTime < PLAYING_STEP_SECONDS;
    // A stretch that follows at once is then entered too.
    lastTime = entered && isPlaying ? entered.end - 0.01 : time;
    if (entered && isPlaying) player.seek(entered.end, { play: false });
  });
  // Pressing a button of the bar would otherwise drop the selection that it acts on.
  element.onmousedown = (event) => event.preventDefault();
  document.addEventListener("selectionchange", draw, { signal });
  addEventListener("keydown", onKey, { signal });
  return { element, update };
}
