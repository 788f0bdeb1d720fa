"""The videos that a site offers for a query. Replies are kept for a while, since sites refuse those who ask often."""

import hashlib
import json
import time
from dataclasses import asdict, dataclass
from pathlib import Path

from seehear.context import current_call
from seehear.diagnostics import tolerate
from seehear.errors import SeehearError
from seehear.files import write_atomically
from seehear.search.ranking.ranker import term_weights
from seehear.search.ranking.terms import query_terms, terms_of
from seehear.settings import cache_dir
from seehear.sources.downloads import open_session
from seehear.sources.links import bilibili_video
from seehear.sources.sites import Hit, bilibili_parts, search_bilibili, search_youtube

_MAX_VIDEOS = 5
_REPLY_SECONDS = 3600


@dataclass(frozen=True)
class Candidate:
    """A video, with its parts in the order in which they are worth searching."""

    video: Hit
    parts: list[Hit]


def find_candidates(site: str, query: str, count: int) -> list[Candidate]:
    current_call().progress(f"Asking {site}")
    with open_session() as session:
        if (videos := _remembered(f"{site} {query}")) is None:
            search = search_bilibili if site == "bilibili" else search_youtube
            videos = _remember(f"{site} {query}", search(session, query, _MAX_VIDEOS))
        candidates = []
        for video in videos[:count]:
            parts = _remembered(video.url)
            if parts is None and (named := bilibili_video(video.url)):
                # Without the list, the first part can still be searched.
                with tolerate(SeehearError):
                    parts = _remember(video.url, bilibili_parts(session, named[0]))
            candidates.append(Candidate(video, _likeliest_first(parts or [video], query)))
    return candidates


def _likeliest_first(parts: list[Hit], query: str) -> list[Hit]:
    titles = {part: set(terms_of(part.title)) for part in parts}
    counts = {term: sum(term in title for title in titles.values()) for term in query_terms(query)}
    weights = term_weights(counts, len(parts))
    return sorted(parts, key=lambda part: -sum(weight for term, weight in weights.items() if term in titles[part]))


def _path(question: str) -> Path:
    return cache_dir() / "searches" / f"{hashlib.sha256(question.encode()).hexdigest()[:20]}.v1.json"


def _remembered(question: str) -> list[Hit] | None:
    with tolerate(OSError, ValueError, TypeError):
        if _is_fresh(_path(question)):
            return [Hit(**hit) for hit in json.loads(_path(question).read_bytes())]
    return None


def _remember(question: str, hits: list[Hit]) -> list[Hit]:
    with tolerate(OSError):
        if hits:
            write_atomically(_path(question), json.dumps([asdict(hit) for hit in hits]))
        for path in _path(question).parent.iterdir():
            if not _is_fresh(path):
                path.unlink()
    return hits


def _is_fresh(path: Path) -> bool:
    return time.time() - path.stat().st_mtime < _REPLY_SECONDS
