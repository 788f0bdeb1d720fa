// Starts the page, and shows the view that the address names.

import { drawDock } from "./activities/dock.js";
import { followActivities } from "./activities/store.js";
import { adoptToken } from "./api.js";
import { conversationsView } from "./conversations/list.js";
import { conversationView } from "./conversations/reader.js";
import { fill, h, isTyping } from "./dom.js";
import { loadFormats } from "./formats.js";
import { t, useLanguage } from "./i18n.js";
import { mediumView } from "./library/medium.js";
import { libraryView } from "./library/page.js";
import { makeSignals, wasCancelled } from "./lifetime.js";
import { drawListening } from "./live/banner.js";
import { liveView } from "./live/page.js";
import { recordingsView } from "./recordings/list.js";
import { recordingView } from "./recordings/recording.js";
import {
  beginVisit,
  currentRoute,
  href,
  lastListAddress,
  onNavigation,
  rememberPlace,
  replaceAddress,
  restorePlace,
} from "./router.js";
import { askScreenConsent } from "./settings/consent.js";
import { settingsView } from "./settings/page.js";
import { drawSidebar, markSection, sectionNames } from "./sidebar.js";
import { useTheme } from "./theme.js";
import { button } from "./widgets/buttons.js";
import { pageHead } from "./widgets/layout.js";
import { clearFailures, failureNotice, toastFailure } from "./widgets/notices.js";
import { loadingBar } from "./widgets/progress.js";

const VIEWS = new Map([
  ["library", { all: libraryView, one: mediumView }],
  ["live", { all: liveView, one: liveView }],
  ["conversations", { all: conversationsView, one: conversationView }],
  ["recordings", { all: recordingsView, one: recordingView }],
  ["settings", { all: settingsView, one: settingsView }],
]);

const page = document.getElementById("page");
const nextSignal = makeSignals(new AbortController().signal);

async function show() {
  const route = currentRoute();
  const section = VIEWS.has(route.section) ? route.section : "library";
  const view = VIEWS.get(section)[route.id ? "one" : "all"];
  const signal = nextSignal();
  markSection(section);
  fill(page, loadingBar());
  const content = await loadFormats()
    .then(() => view({ ...route, signal }))
    .catch((error) => failedView(error, section, route.id));
  if (signal.aborted) return;
  fill(page, content);
  restorePlace(page.firstElementChild, signal);
  document.title = [page.querySelector("h1")?.textContent, "seehear"].filter(Boolean).join(" · ");
}

function failedView(error, section, id) {
  const back = id && { href: lastListAddress(section), label: sectionNames()[section] };
  const head = pageHead({ title: t("This cannot be shown"), back }, button(t("Try again"), show, { icon: "refresh" }));
  return h(".stack", null, head, failureNotice(error));
}

function drawShell() {
  drawSidebar(changeLanguage);
  drawDock();
  drawListening();
  askScreenConsent();
}

async function changeLanguage(code) {
  await useLanguage(code);
  rememberPlace(location.hash);
  drawShell();
  /** @type {HTMLElement} */ (document.querySelector(`#sidebar input[value="${code}"]`)).focus({ preventScroll: true });
  await show();
}

onNavigation(() => {
  clearFailures();
  page.focus({ preventScroll: true });
  show();
});

addEventListener("pagehide", () => rememberPlace(location.hash));

// Whatever a button's work throws ends here, so no failure is silent.
addEventListener("unhandledrejection", (event) => {
  if (event.reason.code || wasCancelled(event.reason)) event.preventDefault();
  if (!wasCancelled(event.reason)) toastFailure(event.reason);
});

addEventListener("keydown", (event) => {
  const search = page.querySelector("input[type=search]");
  if (event.key !== "/" || !(search instanceof HTMLElement) || isTyping(event)) return;
  event.preventDefault();
  search.focus();
});

// A file that is dropped where no view takes it would replace the page.
const keepPage = (event) => event.dataTransfer.types.includes("Files") && event.preventDefault();
addEventListener("dragover", keepPage);
addEventListener("drop", keepPage);

history.scrollRestoration = "manual";
adoptToken();
if (!location.hash.replace(/^#\/?/, "")) replaceAddress(href("library"));
beginVisit();
useTheme();
await useLanguage();
drawShell();
followActivities();
show();
