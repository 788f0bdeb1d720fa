// One conversation: its timeline with a search and filters, and what can be done with it.

import { run } from "../calls.js";
import { fill, h } from "../dom.js";
import { date, facts } from "../format.js";
import { t } from "../i18n.js";
import { icon } from "../icons.js";
import { debounce, makeSignals } from "../lifetime.js";
import { currentRoute, href, lastListAddress, noteQuery } from "../router.js";
import { button } from "../widgets/buttons.js";
import { searchBox, segments, toOptions } from "../widgets/fields.js";
import { pageHead } from "../widgets/layout.js";
import { explanation, missingNotices, notice } from "../widgets/notices.js";
import { askToDelete } from "./deleting.js";
import { askToExport } from "./exporting.js";
import { hostNames, titleOf } from "./hosts.js";
import { rerunPanel } from "./rerun.js";
import { drawTimeline, kindsInPlace } from "./timeline.js";

export async function conversationView({ id, query, signal }) {
  const opening = { action: "show", id, query: query.at ? (query.q ?? "") : "", limit: 1, paired: true };
  const { data } = await run("session_replay", { ...opening, kinds: kindsInPlace(query) }, { signal });
  const { session } = data;
  const place = h(".stack");
  const matches = h(".row.matches", { role: "status" });
  const nextSignal = makeSignals(signal);

  function refresh() {
    const view = currentRoute().query;
    const showCount = ({ total }) =>
      !view.at && (view.q || view.kind) && fill(matches, h("span.muted", null, t("Matches: {total}", { total })));
    fill(matches, view.at && view.q && matchLinks(id, view, data.match_indexes ?? []));
    fill(place, drawTimeline(id, view, showCount, nextSignal()));
  }

  function change(changes) {
    noteQuery({ ...changes, at: null, context: null, from: null, to: null });
    refresh();
  }

  const search = searchBox(t("Search this conversation"), { value: query.q ?? "" });
  search.input.oninput = debounce(() => change({ q: search.input.value.trim() }), signal);
  const kinds = {
    "": t("All"),
    user: t("User"),
    assistant: t("Assistant"),
    tools: t("Tools"),
    errors: t("Errors"),
    context: t("Context"),
  };
  const filter = segments(t("Show"), toOptions(kinds), query.kind ?? "", (kind) => change({ kind }));
  const rerun = await rerunPanel(session, signal);
  const back = { href: lastListAddress("conversations"), label: t("Conversations") };
  const head = pageHead(
    { title: titleOf(session), about: facts(hostNames()[session.host], date(session.created_at), session.cwd), back },
    button(t("Export"), () => askToExport(session), { icon: "download" }),
    rerun.button,
    session.deletable &&
      button(t("Delete"), async () => (await askToDelete(session)) && location.replace(back.href), { icon: "trash" }),
  );
  signal.throwIfAborted();
  refresh();
  const controls = h(".row.timeline-controls", { role: "search" }, search.element, filter, matches);
  return h(".stack.conversation", null, head, drawNotices(data), rerun.element, controls, place);
}

function drawNotices(data) {
  const summaries = {
    withdrawn: (count) => t("Turns that were withdrawn by going back: {count}", { count }),
    unknown_records: (count) => t("Records of an unknown kind that are not shown: {count}", { count }),
  };
  const noteOnLog = ({ code, count, text }) => notice("plain", summaries[code]?.(count) ?? text);
  return [
    missingNotices(data),
    (data.notes ?? []).map(noteOnLog),
    data.session.notes &&
      notice("plain", explanation({ summary: data.session.notes }, t("Note from whoever made this pack"))),
  ];
}

function matchLinks(id, view, indexes) {
  const { q, at, context } = view;
  const position = indexes.indexOf(Number(at));
  const link = (step, iconName, label) => {
    const index = indexes.at((position + step) % indexes.length);
    return h(
      "a.button.quiet",
      { href: href("conversations", id, { q, at: index, context }), ariaLabel: label, title: label },
      icon(iconName),
    );
  };
  return [
    h("span.muted.time", null, t("Match {number} of {count}", { number: position + 1, count: indexes.length })),
    indexes.length > 1 && [link(-1, "back", t("Previous match")), link(1, "forward", t("Next match"))],
    h("a.muted", { href: href("conversations", id, { q, kind: context && "context" }) }, t("Show only the matches")),
  ];
}
