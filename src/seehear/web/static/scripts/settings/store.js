// The settings in force, with their wording in the reader's language. They follow changes that are made elsewhere.

import { api, insist } from "../api.js";
import { fetchLocale } from "../i18n.js";
import { keepFresh, warnBeforeLeaving } from "../lifetime.js";

let lastRequest = Promise.resolve();

export async function openSettings(signal) {
  let [state, wording] = await Promise.all([api("GET", "settings", undefined, signal), fetchLocale("settings")]);
  const listeners = [];

  // Requests are made one after another, so that changes land in order and no older answer replaces a newer one.
  function request(send) {
    const answered = lastRequest.then(async () => {
      state = await send();
      for (const listener of listeners) listener();
    });
    lastRequest = answered.catch(() => {});
    return answered;
  }

  const refresh = () => request(() => api("GET", "settings"));
  keepFresh(refresh, signal);
  addEventListener("focus", () => refresh().catch(console.debug), { signal });
  return {
    path: state.path,
    groups: state.groups,
    problems: () => state.problems,

    get(name) {
      const setting = state.settings[name];
      const [label = setting.title, help = setting.description] = wording[name] ?? [];
      return { ...setting, label, help };
    },

    /** Store changes, as soon as seehear can be reached. Null returns a setting to its default. */
    save(changes, onDelay = console.debug) {
      let allowLeaving;
      const noteDelay = (error) => {
        if (!allowLeaving) onDelay(error);
        allowLeaving ??= warnBeforeLeaving();
      };
      return request(() => insist("PATCH", "settings", { changes }, noteDelay)).finally(() => allowLeaving?.());
    },

    /** Call `listener` now, and whenever the settings have been read again. */
    watch(listener) {
      listeners.push(listener);
      listener();
    },

    /** Wait until every change made so far has been answered. */
    settle: () => lastRequest,
  };
}
