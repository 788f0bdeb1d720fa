// Lines of words, coloured by speaker. A click on a word plays from it.

import { h } from "../dom.js";
import { clock } from "../format.js";
import { t } from "../i18n.js";
import { icon } from "../icons.js";
import { addRovingFocus } from "../widgets/roving.js";

/** Draw a track. Return the `list`, its `rows`, and `words`, which maps each word's element to the word and its line. */
export function drawLines(track, { colours, player, onRename, onCorrect }) {
  const words = new Map();

  function drawRow(line, index) {
    const row = h("li.line", { "data-colour": colours.get(line.speaker) });
    const isNewSpeaker = line.speaker && line.speaker !== track.lines[index - 1]?.speaker;
    const rename = onRename && (() => onRename(line.speaker, row.querySelector(".prose")));
    const speaker = isNewSpeaker && speakerLabel(line.speaker, rename);
    const correct = {
      ariaLabel: t("Correct this line"),
      title: t("Correct this line"),
      onclick: () => onCorrect(line, row),
    };
    row.append(
      h("button.muted.time.seeks", null, clock(line.start)),
      h("p.prose", null, speaker, drawWords(line, words)),
    );
    if (onCorrect) row.append(h("button.correct", correct, icon("edit")));
    row.onclick = ({ target }) => {
      const isOtherControl = target instanceof Element && target.closest("form, .speaker, .correct");
      if (!isOtherControl && getSelection().isCollapsed)
        player.seek((track.timed && words.get(target)?.start) || line.start);
    };
    return row;
  }

  const rows = track.lines.map(drawRow);
  return { list: addRovingFocus(h("ol.lines", null, rows)), rows, words };
}

/** Make a speaker's name, as a button if it can be changed. */
export function speakerLabel(speaker, rename) {
  if (!rename) return h("span.speaker", null, speaker);
  return h("button.speaker", { title: t("Rename this speaker"), onclick: rename }, speaker);
}

/** Return the line's words, each with the offsets `from` and `to` of its place in the line's text. */
export function locateWords(line) {
  let position = 0;
  return line.words.flatMap((word) => {
    const from = line.text.indexOf(word.text, position);
    if (from < 0) return [];
    position = from + word.text.length;
    return { ...word, line, from, to: position };
  });
}

function drawWords(line, words) {
  const parts = [];
  let position = 0;
  for (const word of locateWords(line)) {
    const element = word.doubtful
      ? h("span.word.doubtful", { title: t("This word may be misheard.") }, word.text)
      : h("span.word", null, word.text);
    words.set(element, word);
    parts.push(line.text.slice(position, word.from), element);
    position = word.to;
  }
  return [...parts, line.text.slice(position)];
}
