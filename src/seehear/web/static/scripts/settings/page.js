// The Settings page: the few that matter first, a tab for each topic, and a search of them all.

import { fill, h } from "../dom.js";
import { t } from "../i18n.js";
import { href, noteQuery } from "../router.js";
import { button } from "../widgets/buttons.js";
import { searchBox } from "../widgets/fields.js";
import { emptyState, pageHead } from "../widgets/layout.js";
import { actionNotice, explanation, notice } from "../widgets/notices.js";
import { askScreenConsent } from "./consent.js";
import { modelsCard } from "./models.js";
import { previewCard } from "./preview.js";
import { regionRow } from "./region.js";
import { settingRow } from "./row.js";
import { openSettings } from "./store.js";
import { voicesCard } from "./voices.js";

const COMMON = [
  "screen_enabled",
  "live_enabled",
  "language",
  "vocabulary",
  "auto_setup",
  "vision_base_url",
  "vision_model",
];

export async function settingsView({ id, query, signal }) {
  const store = await openSettings(signal);
  const tabs = listTabs(store.groups);
  const tab = Object.hasOwn(tabs, id) ? id : "common";
  const models = tab === "models" ? modelsCard(signal) : null;
  const below = {
    screen: () => previewCard(store, signal),
    speech: () => [keyNotice("SEEHEAR_ASR_API_KEY"), voicesCard(signal)],
    vision: () => keyNotice("SEEHEAR_VISION_API_KEY"),
  }[tab]?.();
  const search = searchBox(t("Search the settings"), { value: query.q ?? "", oninput: draw });
  const links = Object.entries(tabs).map(([name, { title }]) =>
    h("a", { href: href("settings", name), ariaCurrent: name === tab ? "page" : null }, title),
  );
  const nav = h("nav.tabs", { ariaLabel: t("Groups of settings") }, links);
  const panel = h(".stack");
  // Each row is made once, so that a search keeps what was typed into it.
  const rows = new Map();

  function rowOf(name) {
    const onSaved = name === "screen_enabled" ? askScreenConsent : models?.refresh;
    if (!rows.has(name)) {
      rows.set(name, name === "screen_region" ? regionRow(store, signal) : settingRow(store, name, signal, onSaved));
    }
    return rows.get(name);
  }

  function draw() {
    const wanted = search.input.value.trim();
    const every = new Set(Object.values(tabs).flatMap(({ names }) => names));
    const names = wanted ? [...every].filter((name) => mentions(store.get(name), wanted)) : tabs[tab].names;
    const list = names.length ? h(".card.rows", null, names.map(rowOf)) : emptyState("search", t("No match"));
    nav.hidden = Boolean(wanted);
    fill(panel, wanted ? list : [models?.element, list, below]);
  }

  search.input.addEventListener("input", () => noteQuery({ q: search.input.value.trim() }));
  draw();
  return h(
    ".stack.settings",
    null,
    pageHead(
      { title: t("Settings"), about: t("Changes are saved at once, and apply from the next call.") },
      search.element,
    ),
    problemNotices(store),
    nav,
    panel,
    h("p.muted", null, t("Stored in"), " ", h("code", null, store.path)),
  );
}

function listTabs({ screen, speech, sound, vision, reading, search, models, replay, calls }) {
  return {
    common: { title: t("Common"), names: COMMON },
    // The process is shown with the region, which replaces it.
    screen: { title: t("Screen"), names: screen.filter((name) => name !== "screen_process") },
    speech: { title: t("Speech"), names: [...speech, ...sound, "allow_uploads"] },
    vision: { title: t("Vision"), names: [...vision, ...reading, "allow_uploads"] },
    search: { title: t("Search"), names: search },
    models: { title: t("Models"), names: models },
    advanced: { title: t("Advanced"), names: [...replay, ...calls] },
  };
}

/** Return whether each word is in the setting's name, label or help. The English help counts in any language. */
function mentions({ name, label, help, description }, words) {
  const fold = (text) => text.normalize("NFKC").toLowerCase().replaceAll("-", "");
  const text = fold([name, label, help, description].join(" "));
  return fold(words)
    .split(/\s+/)
    .every((word) => text.includes(word));
}

function keyNotice(variable) {
  return notice(
    "plain",
    t("An endpoint's key is never stored. Give it in the environment variable {variable}.", { variable }),
  );
}

/** Say which lines of the file cannot be used. Other calls fail until they are mended. */
function problemNotices(store) {
  const place = h(".stack.tight");
  const problemNotice = ([name, detail]) => {
    const summary = name
      ? t("The setting {name} cannot be used, and calls fail until it is mended.", { name })
      : t("The settings file cannot be read, and calls fail until it is mended in a text editor.");
    const remove = name && button(t("Remove it from the file"), () => store.save({ [name]: null }));
    return actionNotice("bad", explanation({ summary, detail }), remove);
  };
  let shown;
  store.watch(() => {
    if (shown === JSON.stringify(store.problems())) return;
    shown = JSON.stringify(store.problems());
    fill(place, Object.entries(store.problems()).map(problemNotice));
  });
  return place;
}
