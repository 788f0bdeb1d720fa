// Wording. The English text is the key, and each other language maps it in a file under locales/.

import { recallPreference, rememberPreference } from "./storage.js";

export const LANGUAGES = { en: "English", zh: "中文" };

let translations = {};
let serverWording = { stages: {}, failures: {}, parts: {} };

export function language() {
  const wanted = [recallPreference("language"), ...navigator.languages].map((tag) => tag?.split("-")[0]);
  return wanted.find((code) => Object.hasOwn(LANGUAGES, code)) ?? "en";
}

/** Load the wording of a language and remember the choice. Without `code`, load that of the language in force. */
export async function useLanguage(code) {
  if (code) rememberPreference("language", code);
  [translations, serverWording] = await Promise.all([
    language() === "en" ? {} : fetchLocale("page"),
    fetchLocale("server"),
  ]);
  document.documentElement.lang = language() === "zh" ? "zh-CN" : language();
}

export async function fetchLocale(name) {
  return (await fetch(`/static/locales/${name}.${language()}.json`)).json();
}

/** Word a call's stage, with the file that it is about. */
export function describeStage({ stage, name, source, position }) {
  const text = fillIn(serverWording.stages[stage] ?? stage, { name });
  return [text, source && `: ${source}`, position && ` (${position.join("/")})`].filter(Boolean).join("");
}

/**
 * Return a failure's `summary`, and as `detail` the server's message, unless the summary has its values already.
 * @param {{ code: string, message: string, values?: { cause?: string } }} failure
 */
export function explainFailure({ code, message, values = {} }) {
  const wording = serverWording.failures[`${code}.${values.cause}`] ?? serverWording.failures[code];
  if (!wording) return { summary: message };
  const summary = fillIn(wording, values);
  return { summary, detail: summary === wording ? message : "" };
}

/** Return the same for a part that a result lacks. */
export function explainMissingPart({ part, reason }) {
  const summary = serverWording.parts[part] ?? serverWording.parts["*"];
  return summary ? { summary, detail: reason } : { summary: reason };
}

/** Return the text in the reader's language, with each `{name}` filled in. */
export function t(text, values = {}) {
  return fillIn(Object.hasOwn(translations, text) ? translations[text] : text, values);
}

function fillIn(wording, values) {
  return wording.replace(/\{(\w+)\}/g, (whole, name) => values[name] ?? whole);
}
