// Short calls to seehear's tools, which end with the view that made them. Longer work is an activity.

import { api, Failure } from "./api.js";

/**
 * @typedef {{ stage?: string, share?: number, seconds_left?: number }} Progress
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
  let job = await api("POST", "jobs", { tool, arguments: values });
  while (job.state === "running" && !signal?.aborted) {
    onProgress?.(job.progress ?? {});
    // The server holds each answer until the job ends or half a second passes.
    job = await api("GET", `jobs/${job.id}`);
  }
  if (job.state === "running") await api("DELETE", `jobs/${job.id}`);
  signal?.throwIfAborted();
  if (job.error) throw new Failure(job.error.code, job.error.message);
  return job.result;
}
