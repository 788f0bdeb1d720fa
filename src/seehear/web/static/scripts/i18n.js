// Wording. The English text is the key, and each other language maps it in a file under locales/.

import { recallPreference, rememberPreference } from "./storage.js";

export const LANGUAGES = { en: "English", zh: "中文" };

// A command, a flag or a tool call: advice for a terminal or an agent, which the page gives with a button.
const COMMAND = /`seehear |: seehear |(^|\s)--[a-z]|\b[a-z]+_[a-z_]+\(/;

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

/** Translate a stage of work, which the server names in English. What follows a known prefix, such as a name, stays. */
export function translateStage(stage) {
  const prefix = Object.keys(serverWording.stages)
    .filter((start) => stage.startsWith(start))
    .sort((a, b) => b.length - a.length)[0];
  const translated = prefix ? serverWording.stages[prefix] + stage.slice(prefix.length) : stage;
  return translated.replace(/\((\d+) of (\d+)\)$/, "($1/$2)");
}

/** Return a failure's `summary` in the page's words, and as `detail` the server's message if that says more. */
export function explainFailure({ code, message }) {
  // The refusal of a setting starts with its name, for which there may be better words.
  const about = `${code}.${message.split(" ", 1)[0]}`;
  return explain(serverWording.failures[about] ?? serverWording.failures[code], message);
}

/** Return the same for a part that a result lacks. */
export function explainMissingPart({ part, reason }) {
  return explain(serverWording.parts[part] ?? serverWording.parts["*"], reason);
}

function explain(wording, message) {
  const sentences = message.split(/(?<=[.?!])\s+/);
  const plain = sentences.filter((sentence) => !COMMAND.test(sentence));
  const summary = wording ?? (plain.length && plain.length < sentences.length ? plain.join(" ") : message);
  return { summary, detail: summary === message ? "" : message };
}

/** Return the text in the reader's language, with each `{name}` filled in. */
export function t(text, values = {}) {
  const wording = Object.hasOwn(translations, text) ? translations[text] : text;
  return wording.replace(/\{(\w+)\}/g, (whole, name) => values[name] ?? whole);
}
