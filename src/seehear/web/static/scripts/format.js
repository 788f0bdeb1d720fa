// Times, dates, sizes and names for reading.

import { language } from "./i18n.js";

/** Format seconds as `1:05` or `1:02:05`. */
export function clock(seconds) {
  const whole = Math.floor(seconds || 0);
  const hours = Math.floor(whole / 3600);
  const minutes = Math.floor(whole / 60) % 60;
  const pad = (number) => String(number).padStart(2, "0");
  return `${hours ? `${hours}:${pad(minutes)}` : minutes}:${pad(whole % 60)}`;
}

/** Format seconds as `1:05.25`. */
export function exactClock(seconds) {
  const hundredths = Math.round(seconds * 100);
  return `${clock(hundredths / 100)}.${String(hundredths % 100).padStart(2, "0")}`;
}

export function size(bytes) {
  const units = ["B", "kB", "MB", "GB", "TB"];
  const rank = Math.min(Math.floor(Math.log10(Math.max(bytes, 1)) / 3), units.length - 1);
  const amount = bytes / 1000 ** rank;
  return `${amount.toFixed(rank && amount < 10 ? 1 : 0)} ${units[rank]}`;
}

/**
 * Format an ISO date, or milliseconds since 1970, in the reader's language.
 * @param {string | number} moment
 * @param {Intl.DateTimeFormatOptions["timeStyle"]} [timeStyle]
 */
export function date(moment, timeStyle = "short") {
  const parsed = new Date(moment || NaN);
  return Number.isNaN(parsed.getTime()) ? "" : parsed.toLocaleString(locale(), { dateStyle: "medium", timeStyle });
}

/** Format a day such as `2026-03-05` in the reader's language. */
export function day(iso) {
  return iso && new Date(`${iso}T12:00`).toLocaleDateString(locale(), { dateStyle: "medium" });
}

function locale() {
  return navigator.languages.find((tag) => tag.split("-")[0] === language()) ?? language();
}

/** Join the parts that are not empty. */
export function facts(...parts) {
  return parts.filter(Boolean).join(" · ");
}

/** Return the last part of a path. A URL stays whole. */
export function fileName(location) {
  return /^https?:/i.test(location) ? location : (location.split(/[\\/]/).findLast(Boolean) ?? location);
}

/** Name a language, given as a code such as `zh` or `eng`, in the reader's language. */
export function languageName(code) {
  try {
    return new Intl.DisplayNames(language(), { type: "language" }).of(code);
  } catch {
    // A subtitle file's name may hold anything where its language should be.
    return code;
  }
}
