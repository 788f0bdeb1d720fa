// The settings in force, with their wording in the reader's language. They follow changes that are made elsewhere.

import { api } from "../api.js";
import { fetchLocale } from "../i18n.js";
import { keepFresh } from "../lifetime.js";

export async function openSettings(signal) {
  let [state, wording] = await Promise.all([api("GET", "settings", undefined, signal), fetchLocale("settings")]);
  let lastRequest = Promise.resolve();
  const listeners = [];

  // Requests are made one after another, so that changes land in order and no older answer replaces a newer one.
  function request(method, body) {
    const answered = lastRequest.then(async () => {
      state = await api(method, "settings", body);
      for (const listener of listeners) listener();
    });
    lastRequest = answered.catch(() => {});
    return answered;
  }

  keepFresh(() => request("GET"), signal);
  addEventListener("focus", () => request("GET").catch(console.debug), { signal });
  return {
    path: state.path,
    groups: state.groups,
    problems: () => state.problems,

    get(name) {
      const setting = state.settings[name];
      const [label = setting.title, help = setting.description] = wording[name] ?? [];
      return { ...setting, label, help };
    },

    /** Store changes. Null returns a setting to its default. */
    save: (changes) => request("PATCH", { changes }),

    /** Call `listener` now, and whenever the settings have been read again. */
    watch(listener) {
      listeners.push(listener);
      listener();
    },

    /** Wait until every change made so far has been answered. */
    settle: () => lastRequest,
  };
}
