// Light, dark, or as the system has it. The style sheets do the rest.

import { recallPreference, rememberPreference } from "./storage.js";

export function theme() {
  return recallPreference("theme") ?? "system";
}

export function useTheme(name) {
  if (name) rememberPreference("theme", name);
  document.documentElement.dataset.theme = theme();
}
