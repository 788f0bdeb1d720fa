// A conversation's items, fetched a page at a time. The address holds how far they have been opened.

import { run } from "../calls.js";
import { h, whenShown } from "../dom.js";
import { t } from "../i18n.js";
import { href, noteQuery } from "../router.js";
import { button } from "../widgets/buttons.js";
import { emptyState } from "../widgets/layout.js";
import { load } from "../widgets/progress.js";
import { itemRow } from "./items.js";
import { withMarkdown } from "./markdown.js";

const PAGE_SIZE = 100;
const ITEMS_BEFORE_HIT = 12;

const KINDS = {
  "": null,
  user: ["user"],
  assistant: ["assistant"],
  tools: ["tool", "result"],
  errors: ["error"],
  context: ["context"],
};

/** Return the kinds of item that stand around `at`. Context has an index only where it is shown. */
export function kindsInPlace(query) {
  return query.context ? Object.values(KINDS).flat().filter(Boolean) : null;
}

/**
 * Draw the items that a view's query names. With `at`, all items around that one are shown, and otherwise those that
 * match. `onFirstPage` is given the first page's data.
 */
export function drawTimeline(id, query, onFirstPage, signal) {
  const at = query.at ? Number(query.at) : null;
  const isFiltered = at === null && Boolean(query.q || query.kind);
  const words = query.q ?? "";
  const filter =
    at === null ? { query: words, kinds: KINDS[query.kind] } : { highlight: words, kinds: kindsInPlace(query) };
  const start = query.from ? Number(query.from) : Math.max((at ?? 0) - ITEMS_BEFORE_HIT, 0);
  const list = h("ol.timeline", { ariaLabel: t("Timeline") });
  const head = h(".stack", null, earlierButton(start));
  const foot = h(".stack");
  const lastIndex = () => list.lastElementChild?.getAttribute("data-item");

  function drawRow(item) {
    const context = query.kind === "context" ? 1 : null;
    const row = itemRow(item, isFiltered && href("conversations", id, { q: query.q, at: item.index, context }));
    if (at !== null && [item.index, item.result?.index].includes(at)) row.ariaCurrent = "true";
    return row;
  }

  async function fetchPage(offset, watchers) {
    const values = { action: "show", id, ...filter, offset, limit: PAGE_SIZE, paired: true };
    const { data } = await run("session_replay", values, watchers);
    return { ...data, items: await withMarkdown(data.items, watchers.signal) };
  }

  function addPage(offset) {
    return load(foot, t("Loading…"), signal, async (watchers) => {
      const data = await fetchPage(offset, watchers);
      const rows = data.items.map(drawRow);
      const [next, opened] = [data.next_offset, Number(query.to ?? start)];
      list.append(...rows);
      if (offset === start) {
        onFirstPage(data);
        if (query.q && at === null && rows.length) revealMatch(rows[0]);
      } else if (offset > opened) {
        takeFocus(rows[0]);
        noteQuery({ to: lastIndex() });
      }
      if (next === null)
        return !list.childElementCount && emptyState("search", t("No match"), t("Try other words, or another filter."));
      if (next <= opened) setTimeout(addPage, 0, next);
      return button(t("Show more"), () => addPage(next));
    });
  }

  function earlierButton(end) {
    return end > 0 && button(t("Show earlier"), () => addEarlier(end));
  }

  async function addEarlier(end) {
    const from = Math.max(end - PAGE_SIZE, 0);
    const first = list.firstElementChild ?? foot;
    const { top } = first.getBoundingClientRect();
    await load(head, t("Loading…"), signal, async (watchers) => {
      const rows = [];
      for (let offset = from; offset !== null && offset < end; ) {
        const data = await fetchPage(offset, watchers);
        rows.push(...data.items.filter(({ index }) => index < end).map(drawRow));
        offset = data.next_offset;
      }
      list.prepend(...rows);
      takeFocus(rows.at(-1));
      noteQuery({ from, to: lastIndex() });
      return earlierButton(from);
    });
    // What was being read stays where it is, below the new items.
    if (!signal.aborted) scrollBy(0, first.getBoundingClientRect().top - top);
  }

  addPage(start);
  return [start > 0 && head, list, foot];
}

/** Scroll a row's first match into view, unless a place that the reader left has been restored. */
function revealMatch(row) {
  whenShown(row, () => scrollY || (row.querySelector("mark") ?? row).scrollIntoView({ block: "nearest" }));
}

// The button that was pressed is gone, so the keyboard carries on from the first new row.
function takeFocus(row) {
  if (!row) return;
  row.tabIndex = -1;
  row.focus({ preventScroll: true });
}
