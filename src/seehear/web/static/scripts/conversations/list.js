// The Conversations page: every agent's logs and the imported packs, and one search through the text of them all.

import { listUpload } from "../activities/store.js";
import { upload, withQuery } from "../api.js";
import { run } from "../calls.js";
import { h, markPhrases } from "../dom.js";
import { date, facts } from "../format.js";
import { formats } from "../formats.js";
import { language, t } from "../i18n.js";
import { debounce, makeSignals, wasCancelled } from "../lifetime.js";
import { go, href, noteQuery } from "../router.js";
import { fileButton, iconButton } from "../widgets/buttons.js";
import { searchBox, segments, toOptions } from "../widgets/fields.js";
import { badge, emptyState, pageHead, pageLinks, pageNumber } from "../widgets/layout.js";
import { clearFailures, toast, toastFailure } from "../widgets/notices.js";
import { load } from "../widgets/progress.js";
import { askToDelete } from "./deleting.js";
import { hostNames, titleOf } from "./hosts.js";

const PAGE_SIZE = 50;
const SEARCH_PAGE_SIZE = 20;

export async function conversationsView({ query, signal }) {
  const filters = { q: query.q ?? "", host: query.host ?? "", page: query.page ? pageNumber(query) : null };
  const place = h(".stack");
  const nextSignal = makeSignals(signal);
  const refresh = () =>
    load(place, filters.q ? t("Searching") : t("Loading…"), nextSignal(), (watchers) =>
      drawList(filters, refresh, watchers),
    );

  function change(changes) {
    noteQuery(Object.assign(filters, changes, { page: null }));
    refresh();
  }

  const search = searchBox(t("Search all conversations"), { value: filters.q });
  search.input.oninput = debounce(() => change({ q: search.input.value.trim() }), signal);
  const hosts = toOptions({ "": t("All"), ...hostNames(), pack: t("Packs") });
  refresh();
  return h(
    ".stack",
    null,
    pageHead(
      { title: t("Conversations"), about: t("Replay what your agents did, and share it as a pack.") },
      fileButton(t("Import a pack"), importPack, { accept: ".json" }),
    ),
    h(
      ".row",
      { role: "search" },
      search.element,
      segments(t("Agent"), hosts, filters.host, (host) => change({ host })),
    ),
    place,
  );
}

async function drawList(filters, refresh, watchers) {
  const page = filters.page ?? 1;
  const { entries, pageCount, damaged } = await (filters.q ? findEntries : listEntries)(filters, page, watchers);
  const rows = entries.map((entry) => sessionRow(entry, filters.q, refresh));
  const nothing =
    filters.q || filters.host || page > 1
      ? emptyState("search", t("No match"), t("Try other words, or another filter."))
      : nothingYet();
  return [
    rows.length ? h("ul.card.rows", null, rows) : nothing,
    pageLinks(page, pageCount, (number) => href("conversations", "", { ...filters, page: number })),
    damaged.length > 0 && damagedLogs(damaged),
  ];
}

async function listEntries({ host }, page, watchers) {
  const values = { action: "list", host: host || null, offset: (page - 1) * PAGE_SIZE, limit: PAGE_SIZE };
  const { data } = await run("session_replay", values, watchers);
  const entries = data.sessions.map((session) => ({ session }));
  return { entries, pageCount: Math.ceil(data.total / PAGE_SIZE), damaged: [] };
}

/** Find conversations by their text, and after them those that match only by title, folder or id. */
async function findEntries({ q, host }, page, watchers) {
  const ask = async (values) =>
    (await run("session_replay", { query: q, host: host || null, ...values }, watchers)).data;
  const end = page * SEARCH_PAGE_SIZE;
  // Logs are read only until there is a hit beyond this page.
  const { results, damaged, next_offset: unread } = await ask({ action: "search", limit: end + 1 });
  const named = unread === null ? (await ask({ action: "list" })).sessions : [];
  const onlyNamed = named.filter(({ id }) => !results.some(({ session }) => session.id === id));
  const found = [...results, ...onlyNamed.map((session) => ({ session }))];
  const pageCount = unread === null ? Math.ceil(found.length / SEARCH_PAGE_SIZE) : Infinity;
  return { entries: found.slice(end - SEARCH_PAGE_SIZE, end), pageCount, damaged };
}

function damagedLogs(sessions) {
  const summary = t("Damaged logs that could be searched only in part: {count}", { count: sessions.length });
  const link = (session) => h("li", null, h("a", { href: href("conversations", session.id) }, titleOf(session)));
  return h("details.muted", null, h("summary", null, summary), h("ul", null, sessions.map(link)));
}

/** @param {File[]} files */
async function importPack([file]) {
  clearFailures();
  const row = listUpload(file.name);
  const onBytes = (bytes) => row.report({ share: bytes / file.size });
  try {
    const route = withQuery("conversations/import", { name: file.name });
    const { id, already } = await upload(route, file, onBytes, row.signal);
    toast(already ? t("{name} was imported before.", file) : t("{name} is imported.", file));
    go("conversations", id);
  } catch (error) {
    if (!wasCancelled(error)) toastFailure(error, file.name);
  } finally {
    row.remove();
  }
}

function nothingYet() {
  const explanation = t("Conversations of {agents} on this machine appear here. You can also import a pack.", {
    agents: new Intl.ListFormat(language()).format(Object.values(formats.logs)),
  });
  return emptyState("conversations", t("No conversations yet"), explanation);
}

function sessionRow({ session, count = 0, hits = [] }, question, refresh) {
  const messages = t("Messages: {count}", { count: session.messages });
  const hitRow = ({ index, name, snippet, matches, withdrawn }) => {
    const text = markPhrases(
      snippet,
      matches.map((match) => match.text),
    );
    return h(
      "a.hit",
      { href: href("conversations", session.id, { q: question, at: index }) },
      withdrawn && [badge(t("Withdrawn"), "warning"), " "],
      name && [h("code.tool-name", null, name), " "],
      text,
    );
  };
  const all =
    count > hits.length &&
    h("a.muted", { href: href("conversations", session.id, { q: question }) }, t("Show all {count}", { count }));
  return h(
    session.parent && !question ? "li.list-row.session.subagent" : "li.list-row.session",
    { "data-item": session.id },
    h(
      ".grow",
      null,
      h(
        "a.title-link.one-line",
        { href: href("conversations", session.id) },
        markPhrases(titleOf(session), question.split(/\s+/)),
      ),
      h("span.muted.one-line", null, facts(date(session.updated_at ?? session.created_at), messages, session.cwd)),
    ),
    session.problem && h("span.badge.warning", { title: session.problem }, t("Damaged")),
    session.parent && badge(t("Subagent")),
    session.deletable && iconButton("trash", t("Delete"), async () => (await askToDelete(session)) && refresh()),
    badge(hostNames()[session.host], session.host === "pack" ? "good" : "plain"),
    hits.length > 0 && h(".hits", null, hits.map(hitRow), all),
  );
}
