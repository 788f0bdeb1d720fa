// Short calls to seehear's tools, which end with the view that made them and are not in the activity list.

import { isActive } from "./activities/store.js";
import { api, Failure } from "./api.js";

/**
 * @typedef {{ stage?: string, name?: string, source?: string, position?: number[], share?: number, seconds_left?: number }} Progress
 * @typedef {{ onProgress?: (progress: Progress) => void, signal?: AbortSignal }} Watchers
 */

/**
 * Run a tool and return its result. Aborting `signal` cancels the work.
 * @param {string} tool
 * @param {object} values
 * @param {Watchers} [watchers]
 * @returns {Promise<{ data: any, images: string[] }>}
 */
export async function run(tool, values, { onProgress, signal } = {}) {
  signal?.throwIfAborted();
  let call = await api("POST", "calls", { tool, arguments: values });
  while (isActive(call) && !signal?.aborted) {
    onProgress?.(call.progress ?? {});
    // The server holds each answer until the call ends or half a second passes.
    call = await api("GET", `activities/${call.id}`);
  }
  if (isActive(call)) await api("POST", `activities/${call.id}/cancel`);
  signal?.throwIfAborted();
  if (call.error) throw new Failure(call.error.code, call.error.message, call.error.values);
  return call.result;
}
