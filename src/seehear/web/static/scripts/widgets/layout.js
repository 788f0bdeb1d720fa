// The parts that every view is built from.

import { h } from "../dom.js";
import { t } from "../i18n.js";
import { icon } from "../icons.js";

/**
 * Make a view's heading, with its actions beside it.
 * @param {{ title: string, about?: unknown, back?: { href: string, label: string } }} heading
 * @param {...unknown} actions
 */
export function pageHead({ title, about, back }, ...actions) {
  const backLink = back && h("a.back", { href: back.href }, icon("back"), back.label);
  return h(
    "header.page-head",
    null,
    h(".grow", null, backLink, h("h1", null, title), about && h("p", null, about)),
    actions,
  );
}

export function card(title, actions, ...content) {
  return h("section.card", { ariaLabel: title }, h("header.card-head", null, h("h2", null, title), actions), content);
}

export function emptyState(iconName, title, explanation, ...actions) {
  return h(".empty", null, icon(iconName), h("h2", null, title), explanation && h("p", null, explanation), actions);
}

export function badge(text, tone = "plain") {
  return h(`span.badge.${tone}`, null, text);
}

/** Make links to the pages around `page`, which counts from 1. `pageCount` is Infinity while the end is not known. */
export function pageLinks(page, pageCount, addressOf) {
  if (pageCount < 2) return null;
  const counts = { page, count: pageCount };
  const position = pageCount < Infinity ? t("Page {page} of {count}", counts) : t("Page {page}", counts);
  const link = (number, ...content) =>
    number >= 1 && number <= pageCount ? h("a.button", { href: addressOf(number) }, content) : h("span");
  return h(
    "nav.page-links",
    { ariaLabel: t("Pages") },
    link(page - 1, icon("back"), t("Previous")),
    h("span.muted.time", null, position),
    link(page + 1, t("Next"), icon("forward")),
  );
}

/** Return the page that an address names, counting from 1. */
export function pageNumber(query) {
  return Math.max(Number.parseInt(query.page, 10) || 1, 1);
}
