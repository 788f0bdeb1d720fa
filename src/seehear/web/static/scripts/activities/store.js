// The server's long work, as every tab sees it, and this tab's uploads beside it.

import { api } from "../api.js";
import { pause, warnBeforeLeaving } from "../lifetime.js";

const BUSY_MILLISECONDS = 400;
const IDLE_MILLISECONDS = 2000;

const events = new EventTarget();
const uploads = new Set();
const startedHere = new Set();
let known = null;
let lastRefresh = Promise.resolve();

export function listActivities() {
  return [...(known ?? []), ...uploads];
}

export function isActive({ state }) {
  return state === "waiting" || state === "running";
}

export function findActive(kind, subject) {
  return listActivities().find((found) => found.kind === kind && found.subject === subject && isActive(found));
}

export function wasStartedHere({ id }) {
  return startedHere.has(id);
}

/** Call `listener` whenever the list has been read again. */
export function onActivities(listener, signal) {
  events.addEventListener("change", () => listener(), { signal });
}

/** Call `listener` with each activity that ends. */
export function onActivityEnd(listener, signal) {
  events.addEventListener("end", (event) => listener(/** @type {CustomEvent} */ (event).detail), { signal });
}

/** Ask a route to start work, and show it at once. */
export async function startActivity(path, body) {
  const { id, ids = [id] } = await api("POST", path, body);
  for (const started of ids) startedHere.add(started);
  await refreshActivities();
}

export async function cancelActivity(activity) {
  // It may have ended since the list was read, and its file must then not be downloaded.
  startedHere.delete(activity.id);
  if (activity.cancel) activity.cancel();
  else await api("POST", `activities/${activity.id}/cancel`);
}

export async function dismissActivities(activities) {
  // Another tab may have dismissed one first.
  await Promise.allSettled(activities.map(({ id }) => api("DELETE", `activities/${id}`)));
  await refreshActivities();
}

/**
 * List an upload, which ends with this tab, and warn before leaving. Return a `signal` that its Cancel button aborts,
 * and functions that `report` its progress and `remove` it from the list.
 */
export function listUpload(title) {
  const own = new AbortController();
  const cancel = () => own.abort();
  const upload = { id: crypto.randomUUID(), kind: "upload", title, state: "running", progress: null, cancel };
  const allowLeaving = warnBeforeLeaving();
  const announce = () => events.dispatchEvent(new Event("change"));
  uploads.add(upload);
  announce();
  return {
    signal: own.signal,
    report(progress) {
      upload.progress = progress;
      announce();
    },
    remove() {
      allowLeaving();
      uploads.delete(upload);
      announce();
    },
  };
}

/** Keep the list fresh for as long as the tab is open. Held requests would use up the browser's few connections. */
export async function followActivities() {
  let readAt = -Infinity;
  for (; ; await pause(BUSY_MILLISECONDS)) {
    const isDue = !document.hidden && performance.now() - readAt > IDLE_MILLISECONDS;
    if (!isDue && !known?.some(isActive)) continue;
    readAt = performance.now();
    await refreshActivities().catch(markLost);
  }
}

// Reads are made one after another, so that an older answer never replaces a newer one.
function refreshActivities() {
  const refresh = lastRefresh.then(async () => update((await api("GET", "activities")).activities));
  lastRefresh = refresh.catch(() => {});
  return refresh;
}

function update(activities) {
  const endedBefore = new Set((known ?? activities).filter(hasEnded).map(({ id }) => id));
  known = activities;
  events.dispatchEvent(new Event("change"));
  for (const activity of activities) {
    if (hasEnded(activity) && !endedBefore.has(activity.id)) {
      events.dispatchEvent(new CustomEvent("end", { detail: activity }));
    }
  }
}

function hasEnded(activity) {
  return !isActive(activity) && activity.state !== "lost";
}

// Work does not outlive its server, so a bar must not go on sweeping.
function markLost(error) {
  if (!known?.some(isActive)) return;
  known = known.map((found) => (isActive(found) ? { ...found, state: "lost", error } : found));
  events.dispatchEvent(new Event("change"));
}
