"""The videos that a site offers for a query. Replies are kept for a while, since sites refuse those who ask often."""

import time
from dataclasses import dataclass

from seehear.context import current_call
from seehear.diagnostics import tolerate
from seehear.errors import SeehearError
from seehear.search.ranking.scoring import weigh_terms
from seehear.search.ranking.terms import extract_query_terms, extract_terms
from seehear.sources.downloads import open_session
from seehear.sources.links import bilibili_video
from seehear.sources.sites import Hit, bilibili_parts, search_bilibili, search_youtube
from seehear.store.cache import CacheEntry

_MAX_VIDEOS = 5
_REPLY_SECONDS = 3600


@dataclass(frozen=True)
class Candidate:
    """A video, with its parts in the order in which they are worth searching."""

    video: Hit
    parts: list[Hit]


@dataclass(frozen=True)
class _Reply:
    received_at: float
    hits: list[Hit]


def find_candidates(site: str, query: str, count: int) -> list[Candidate]:
    current_call().progress("Asking {name}", name=site)
    with open_session() as session:
        if (videos := _recall(f"{site} {query}")) is None:
            search = search_bilibili if site == "bilibili" else search_youtube
            videos = _remember(f"{site} {query}", search(session, query, _MAX_VIDEOS))
        candidates = []
        for video in videos[:count]:
            parts = _recall(video.url)
            if parts is None and (named := bilibili_video(video.url)):
                # Without the list, the first part can still be searched.
                with tolerate(SeehearError):
                    parts = _remember(video.url, bilibili_parts(session, named[0]))
            candidates.append(Candidate(video, _sort_by_title(parts or [video], query)))
    return candidates


def _sort_by_title(parts: list[Hit], query: str) -> list[Hit]:
    titles = {part: set(extract_terms(part.title)) for part in parts}
    counts = {term: sum(term in title for title in titles.values()) for term in extract_query_terms(query)}
    weights = weigh_terms(counts, len(parts))
    return sorted(parts, key=lambda part: -sum(weight for term, weight in weights.items() if term in titles[part]))


def _make_entry(question: str) -> CacheEntry[_Reply]:
    return CacheEntry("searches", _Reply, question)


def _recall(question: str) -> list[Hit] | None:
    reply = _make_entry(question).load()
    return reply.hits if reply and time.time() - reply.received_at < _REPLY_SECONDS else None


def _remember(question: str, hits: list[Hit]) -> list[Hit]:
    entry = _make_entry(question)
    if hits:
        entry.save(_Reply(time.time(), hits))
    # Replies tell what the user searched for, so they do not wait to be evicted.
    for path in entry.folder.rglob("*.json"):
        with tolerate(OSError):
            if time.time() - path.stat().st_mtime >= _REPLY_SECONDS:
                path.unlink()
    return hits
