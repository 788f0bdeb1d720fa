// A conversation's items, fetched a page at a time. The address holds how far they have been opened.

import { run } from "../calls.js";
import { h, whenShown } from "../dom.js";
import { t } from "../i18n.js";
import { href, noteQuery } from "../router.js";
import { button } from "../widgets/buttons.js";
import { emptyState } from "../widgets/layout.js";
import { load } from "../widgets/progress.js";
import { itemRow } from "./items.js";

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

/**
 * Draw the items that a view's query names. With `at`, all items around that one are shown, and otherwise those that
 * match. `onFirstPage` is given the first page's data.
 */
export function drawTimeline(id, query, onFirstPage, signal) {
  const at = query.at ? Number(query.at) : null;
  const isFiltered = at === null && Boolean(query.q || query.kind);
  const filter = at === null ? { query: query.q ?? "", kinds: KINDS[query.kind] } : { highlight: query.q ?? "" };
  const start = query.from ? Number(query.from) : Math.max((at ?? 0) - ITEMS_BEFORE_HIT, 0);
  const list = h("ol.timeline", { ariaLabel: t("Timeline") });
  const foot = h(".stack");
  let pages = 0;

  function drawRow(item) {
    const row = itemRow(item, isFiltered && href("conversations", id, { q: query.q, at: item.index }));
    if (at !== null && [item.index, item.result?.index].includes(at)) {
      row.ariaCurrent = "true";
      reveal(row, "center");
    }
    return row;
  }

  function addPage(offset, wantedPages) {
    return load(foot, t("Loading…"), signal, async (watchers) => {
      const values = { action: "show", id, ...filter, offset, limit: PAGE_SIZE, paired: true };
      const { data } = await run("session_replay", values, watchers);
      const rows = data.items.map(drawRow);
      list.append(...rows);
      if (pages++ === 0) {
        onFirstPage(data);
        if (query.q && at === null && rows.length) reveal(rows[0], "nearest");
      } else if (!wantedPages) takeFocus(rows[0]);
      if (pages > 1) noteQuery({ pages: Math.max(pages, wantedPages) });
      if (data.next_offset === null)
        return !list.childElementCount && emptyState("search", t("No match"), t("Try other words, or another filter."));
      if (pages < wantedPages) setTimeout(addPage, 0, data.next_offset, wantedPages);
      return button(t("Show more"), () => addPage(data.next_offset, 0));
    });
  }

  const earlier = { ...query, from: Math.max(start - PAGE_SIZE, 0), pages: (Number(query.pages) || 1) + 1 };
  addPage(start, Number(query.pages) || 1);
  return [start > 0 && h("a.button", { href: href("conversations", id, earlier) }, t("Show earlier")), list, foot];
}

/** Scroll a row's first match into view, unless a place that the reader left has been restored. */
function reveal(row, block) {
  whenShown(row, () => scrollY || (row.querySelector("mark") ?? row).scrollIntoView({ block }));
}

// The button that was pressed is gone, so the keyboard carries on from the first new row.
function takeFocus(row) {
  if (!row) return;
  row.tabIndex = -1;
  row.focus({ preventScroll: true });
}
