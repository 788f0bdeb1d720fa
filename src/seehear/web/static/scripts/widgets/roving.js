// A long list as one stop for the Tab key, with the arrow keys moving within it.

const MOVES = {
  ArrowDown: (item) => item.nextElementSibling,
  ArrowUp: (item) => item.previousElementSibling,
  Home: (item) => item.parentElement.firstElementChild,
  End: (item) => item.parentElement.lastElementChild,
};

/** Let Tab reach only the buttons of one child of `container`, and return the container. */
export function addRovingFocus(container) {
  const buttonsOf = (item) => [item, ...item.querySelectorAll("button")].filter((part) => part.matches("button"));
  const setReachable = (item, reachable) => {
    for (const control of buttonsOf(item)) control.tabIndex = reachable ? 0 : -1;
  };
  let stop = container.firstElementChild;
  for (const item of container.children) setReachable(item, item === stop);
  container.addEventListener("focusin", ({ target }) => {
    const item = [...container.children].find((child) => child.contains(target));
    if (!item) return;
    setReachable(stop, false);
    stop = item;
    setReachable(stop, true);
  });
  container.addEventListener("keydown", (event) => {
    if (!Object.hasOwn(MOVES, event.key) || event.altKey || event.metaKey || !event.target.matches("button")) return;
    event.preventDefault();
    const next = MOVES[event.key](stop);
    if (next) buttonsOf(next)[0].focus();
  });
  return container;
}
