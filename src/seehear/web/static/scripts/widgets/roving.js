// A long list as one stop for the Tab key, with the arrow keys moving within it.

const MOVES = {
  ArrowDown: (items, index) => items[index + 1],
  ArrowUp: (items, index) => items[index - 1],
  Home: (items) => items[0],
  End: (items) => items.at(-1),
};

/** Let Tab reach only the buttons of one item of `container`, and return the container. `selector` finds the items. */
export function addRovingFocus(container, selector) {
  container.addEventListener("focusin", ({ target }) => moveTabStop(container, target.closest(selector)));
  container.addEventListener("keydown", (event) => {
    if (!Object.hasOwn(MOVES, event.key) || event.altKey || event.metaKey || !event.target.matches("button")) return;
    event.preventDefault();
    const items = [...container.querySelectorAll(selector)];
    const next = MOVES[event.key](items, items.indexOf(event.target.closest(selector)));
    if (next) buttonsOf(next)[0].focus();
  });
  moveTabStop(container, container.querySelector(selector));
  return container;
}

/** Make `item` the one that Tab reaches. Call it whenever the container has got new items. */
export function moveTabStop(container, item) {
  if (!item) return;
  for (const control of container.querySelectorAll('button:not([tabindex="-1"])')) control.tabIndex = -1;
  for (const control of buttonsOf(item)) control.tabIndex = 0;
}

function buttonsOf(item) {
  return item.matches("button") ? [item] : item.querySelectorAll("button");
}
