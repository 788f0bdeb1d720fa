// Work that must end when its view does, or when newer work replaces it.

/** Return a function that gives a fresh signal and aborts the one it gave before. */
export function makeSignals(parent) {
  let controller;
  return () => {
    controller?.abort();
    controller = new AbortController();
    return AbortSignal.any([parent, controller.signal]);
  };
}

export function pause(milliseconds) {
  return new Promise((resolve) => setTimeout(resolve, milliseconds));
}

/** Return a function that runs `action` once typing has paused, unless the view has gone by then. */
export function debounce(action, signal) {
  let timer;
  return () => {
    clearTimeout(timer);
    timer = setTimeout(() => signal.aborted || action(), 250);
  };
}

/** Run `refresh` again and again while the tab is seen. After a failure, the next round is the retry. */
export async function keepFresh(refresh, signal, milliseconds = 2000) {
  for (await pause(milliseconds); !signal.aborted; await pause(milliseconds)) {
    if (!document.hidden) await refresh().catch(console.debug);
  }
}

/** Make the browser ask before the tab is closed or reloaded, if `hasWork()`. Return a function that ends this. */
export function warnBeforeLeaving(hasWork = () => true) {
  const warn = (event) => hasWork() && event.preventDefault();
  addEventListener("beforeunload", warn);
  return () => removeEventListener("beforeunload", warn);
}

export function wasCancelled(error) {
  return error.name === "AbortError" || error.code === "cancelled";
}
