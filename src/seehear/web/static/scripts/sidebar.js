// The sections, and the choices of language and theme.

import { fill, h } from "./dom.js";
import { LANGUAGES, language, t } from "./i18n.js";
import { icon } from "./icons.js";
import { href } from "./router.js";
import { theme, useTheme } from "./theme.js";
import { segments, toOptions } from "./widgets/fields.js";

const sidebar = document.getElementById("sidebar");

export function sectionNames() {
  return {
    library: t("Library"),
    live: t("Live"),
    conversations: t("Conversations"),
    recordings: t("Recordings"),
    settings: t("Settings"),
  };
}

export function drawSidebar(onLanguage) {
  const themes = [
    { value: "system", label: t("Follow the system"), icon: "screen" },
    { value: "light", label: t("Light"), icon: "light" },
    { value: "dark", label: t("Dark"), icon: "dark" },
  ];
  fill(
    sidebar,
    h("button.button.skip", { onclick: () => document.getElementById("page").focus() }, t("Skip to content")),
    h(".brand", null, h("img", { src: "/static/logo.svg", alt: "", width: 28, height: 28 }), "seehear"),
    h(
      "nav",
      { ariaLabel: t("Sections") },
      Object.entries(sectionNames()).map(([name, label]) =>
        h("a", { href: href(name), "data-section": name }, icon(name), label),
      ),
    ),
    h(
      ".stack.tight",
      null,
      segments(t("Language"), toOptions(LANGUAGES), language(), onLanguage),
      segments(t("Theme"), themes, theme(), useTheme),
    ),
  );
}

export function markSection(section) {
  for (const link of sidebar.querySelectorAll("nav a")) {
    link.ariaCurrent = link.getAttribute("data-section") === section ? "page" : null;
  }
}
