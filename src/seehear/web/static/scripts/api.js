// Requests to seehear, each with this launch's token.

import { t } from "./i18n.js";
import { pause } from "./lifetime.js";
import { recall, remember } from "./storage.js";

const RETRY_MILLISECONDS = 1000;

export class Failure extends Error {
  constructor(code, message, values = {}) {
    super(message);
    this.code = code;
    this.values = values;
  }
}

/** Move the token out of the address bar, where a screen recording or a bookmark would keep it. */
export function adoptToken() {
  const token = new URLSearchParams(location.search).get("token");
  if (!token) return;
  remember("token", token);
  history.replaceState(null, "", `/${location.hash}`);
}

/** Make a request and return the decoded answer. A body that is no file is sent as JSON. */
export async function api(method, path, body, signal) {
  const content = body === undefined || body instanceof Blob ? body : JSON.stringify(body);
  const options = { method, headers: { Authorization: bearer() }, body: content, signal };
  const response = await fetch(`/api/${path}`, options).catch((error) => {
    throw error.name === "AbortError" ? error : makeUnreachable();
  });
  if (!response.ok) throw parseRefusal(response.status, await response.text());
  return response.json();
}

/** Make a request that is safe to repeat, until seehear answers. `onFailure` hears of each attempt that it did not. */
export async function insist(method, path, body, onFailure) {
  for (; ; await pause(RETRY_MILLISECONDS)) {
    try {
      return await api(method, path, body);
    } catch (error) {
      if (error.code !== "unreachable") throw error;
      onFailure(error);
    }
  }
}

/** Make a request that is still delivered after the tab has closed. */
export function sendWhileLeaving(method, path, body) {
  fetch(`/api/${path}`, {
    method,
    headers: { Authorization: bearer() },
    body: JSON.stringify(body),
    keepalive: true,
  }).catch(console.debug);
}

/** Send a file, and report the bytes that have gone. `fetch` cannot tell, so this is an XMLHttpRequest. */
export async function upload(path, file, onBytes, signal) {
  // A file that cannot be read fails like a server that is not there.
  await file
    .slice(0, 1)
    .arrayBuffer()
    .catch(() => {
      throw new Failure("unreadable_file", t("The browser cannot read {name}.", file));
    });
  signal.throwIfAborted();
  return new Promise((resolve, reject) => {
    const sender = new XMLHttpRequest();
    sender.open("POST", `/api/${path}`);
    sender.setRequestHeader("Authorization", bearer());
    sender.upload.onprogress = (event) => onBytes(event.loaded);
    sender.onload = () => {
      if (sender.status === 200) resolve(JSON.parse(sender.response));
      else reject(parseRefusal(sender.status, sender.response));
    };
    sender.onerror = () => reject(makeUnreachable());
    sender.onabort = () => reject(signal.reason);
    signal.addEventListener("abort", () => sender.abort());
    sender.send(file);
  });
}

/** Add the values that are not empty to a path, as its query. */
export function withQuery(path, values) {
  const given = Object.entries(values).filter(([, value]) => value !== undefined && value !== null && value !== "");
  return given.length ? `${path}?${new URLSearchParams(given)}` : path;
}

function bearer() {
  return `Bearer ${recall("token")}`;
}

function makeUnreachable() {
  return new Failure("unreachable", t("seehear is not running. Start it again with “seehear ui”."));
}

function parseRefusal(status, text) {
  if (status === 401) return new Failure("stale_token", t("seehear was restarted. Open the new address it printed."));
  try {
    const { code, message, values } = JSON.parse(text).error;
    return new Failure(code, message, values);
  } catch {
    return new Failure("server_error", text);
  }
}
