// Lighting the line and the word that are being said.

// A player lands a little short of the time it was asked for.
const SEEK_SLACK = 0.05;
const LINGER_SECONDS = 1.5;
const JUMP_SECONDS = 2;

/** Return a function that lights what is said at a time. It scrolls along, unless the reader has scrolled away. */
export function createLighter(track, { list, rows, words }) {
  let litRow;
  let litWord;
  let litAt = 0;

  function lightWord(row, time) {
    const isSaid = (element) => words.get(element).start <= time + SEEK_SLACK;
    const word = track.timed && row?.ariaCurrent ? [...row.querySelectorAll(".word")].findLast(isSaid) : undefined;
    if (word === litWord) return;
    litWord?.classList.remove("said");
    word?.classList.add("said");
    litWord = word;
  }

  function isInView(row) {
    return row.offsetTop + row.offsetHeight > list.scrollTop && row.offsetTop < list.scrollTop + list.clientHeight;
  }

  function reveal(row) {
    list.scrollTop = row.offsetTop - list.clientHeight / 3;
    // In a small window the list runs on below the edge, and its last lines can be scrolled no higher within it.
    const { top, bottom } = list.getBoundingClientRect();
    if (top < innerHeight && bottom > innerHeight) row.scrollIntoView({ block: "nearest" });
  }

  return (time, mustReveal = false) => {
    const jumped = Math.abs(time - litAt) > JUMP_SECONDS;
    const index = track.lines.findLastIndex((line) => line.start <= time + SEEK_SLACK);
    const row = rows[index];
    litAt = time;
    if (row) row.ariaCurrent = time < track.lines[index].end + LINGER_SECONDS ? "true" : null;
    lightWord(row, time);
    if (row === litRow && !mustReveal) return;
    if (litRow && litRow !== row) litRow.ariaCurrent = null;
    const isFollowing = mustReveal || jumped || !litRow || isInView(litRow);
    const isInUse = row?.matches(":hover") || list.querySelector("form") || !getSelection().isCollapsed;
    if (row && isFollowing && !isInUse) reveal(row);
    litRow = row;
  };
}
