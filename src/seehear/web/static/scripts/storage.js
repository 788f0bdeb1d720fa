// What the browser remembers. Where it refuses to store anything, values last until the tab is reloaded.

function openStore(getStorage) {
  const memory = new Map();
  return {
    get(name) {
      try {
        return memory.get(name) ?? getStorage().getItem(`seehear.${name}`);
      } catch {
        return null;
      }
    },
    set(name, value) {
      memory.set(name, value);
      try {
        getStorage().setItem(`seehear.${name}`, value);
      } catch {
        // The copy in memory serves.
      }
    },
  };
}

export const { get: recall, set: remember } = openStore(() => localStorage);
export const { get: recallInTab, set: rememberInTab } = openStore(() => sessionStorage);

// Each launch has another port and so another storage, but cookies are shared by all ports.
const cookies = {
  getItem: (name) => document.cookie.match(new RegExp(`(?:^|; )${name}=(\\w+)`))?.[1] ?? null,
  setItem(name, value) {
    // biome-ignore lint/suspicious/noDocumentCookie: cookieStore cannot be read before the first paint.
    document.cookie = `${name}=${value}; max-age=34560000; SameSite=Lax`;
  },
};

export const { get: recallPreference, set: rememberPreference } = openStore(() => cookies);
