// The Settings page: a tab for each group of settings.

import { fill, h } from "../dom.js";
import { t } from "../i18n.js";
import { href } from "../router.js";
import { button } from "../widgets/buttons.js";
import { pageHead } from "../widgets/layout.js";
import { actionNotice, explanation, notice } from "../widgets/notices.js";
import { askScreenConsent } from "./consent.js";
import { modelsCard } from "./models.js";
import { previewCard } from "./preview.js";
import { regionRow } from "./region.js";
import { settingRow } from "./row.js";
import { openSettings } from "./store.js";
import { voicesCard } from "./voices.js";

// These two tabs gather settings that the file keeps with their own topics.
const MODEL_CHOICES = ["asr_model", "auto_setup"];
const ENDPOINTS = [
  "vision_base_url",
  "vision_model",
  "vision_timeout_seconds",
  "asr_base_url",
  "asr_endpoint_model",
  "asr_timeout_seconds",
  "allow_uploads",
];

export async function settingsView({ id, signal }) {
  const store = await openSettings(signal);
  const tabs = { screen: null, models: null, endpoints: null, ...store.groups };
  const tab = Object.hasOwn(tabs, id) ? id : "screen";
  const link = (name) =>
    h("a", { href: href("settings", name), ariaCurrent: name === tab ? "page" : null }, titleOf(name));
  const panel = { screen: screenPanel, models: modelsPanel, endpoints: endpointsPanel, speech: speechPanel }[tab];
  return h(
    ".stack.settings",
    null,
    pageHead({ title: t("Settings"), about: t("Changes are saved at once, and apply from the next call.") }),
    problemNotices(store),
    h("nav.tabs", { ariaLabel: t("Groups of settings") }, Object.keys(tabs).map(link)),
    panel ? panel(store, signal) : settingRows(store, listRemaining(store, tab)),
    h("p.muted", null, t("Stored in"), " ", h("code", null, store.path)),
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

function speechPanel(store, signal) {
  return [settingRows(store, listRemaining(store, "speech")), voicesCard(signal)];
}

function screenPanel(store, signal) {
  const row = (name) =>
    name === "screen_region" ? regionRow(store, signal) : settingRow(store, name, askScreenConsent);
  const names = store.groups.screen.filter((name) => name !== "screen_process");
  return [h(".card.rows", null, names.map(row)), previewCard(store, signal)];
}

function modelsPanel(store, signal) {
  const models = modelsCard(signal);
  return [models.element, settingRows(store, [...MODEL_CHOICES, ...listRemaining(store, "models")], models.refresh)];
}

function endpointsPanel(store) {
  const keys = t("Keys are never stored. Give them in the environment variables {names}.", {
    names: "SEEHEAR_VISION_API_KEY, SEEHEAR_ASR_API_KEY",
  });
  return [settingRows(store, ENDPOINTS), notice("plain", keys)];
}

function listRemaining(store, group) {
  return store.groups[group].filter((name) => !MODEL_CHOICES.includes(name) && !ENDPOINTS.includes(name));
}

function settingRows(store, names, onSaved) {
  return h(
    ".card.rows",
    null,
    names.map((name) => settingRow(store, name, onSaved)),
  );
}

function titleOf(tab) {
  const titles = {
    screen: t("Screen"),
    models: t("Models"),
    endpoints: t("Endpoints"),
    reading: t("Frames"),
    speech: t("Speech"),
    sound: t("Sound"),
    search: t("Search"),
    vision: t("Vision"),
    replay: t("Conversations"),
    calls: t("Calls"),
  };
  return titles[tab] ?? tab;
}
