"""From scored openings to the clips that are shown: reranked, apart from each other, and judged."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from seehear.search.db.rows import EvidenceLine, Medium
from seehear.search.ranking.openings import Opening, WordQuery, limit_seconds
from seehear.search.ranking.passages import Layout
from seehear.search.ranking.sentences import find_sentence
from seehear.search.ranking.terms import extract_terms, is_english_prose, may_be_english

Rerank = Callable[[str, Sequence[str]], list[float]]
"""Gives the log odds that each passage answers a query."""

_RERANKED = 16
_READ_SECONDS = 45
_RERANKED_SECONDS_APART = 12
_WORTH_READING = 0.45
_RERANKER_WEIGHT = 0.35
# An answer may start at any of several lines, so each lends its likelihood to those this near it.
_NEAR_SECONDS = 6

_GOOD_WORDS = 0.6
_GOOD_MEANING = 0.5
_GOOD_TOGETHER = 0.75
_GOOD_LINE = 0.45
# The reranker's log odds for a passage that surely answers, and for one that surely does not.
_SURELY_RELEVANT = 2.0
_SURELY_IRRELEVANT = -9.0
# A clip this far behind the best, in log odds, is no rival answer.
_FAR_BEHIND = 5.0
# The log odds at which a good clip's score is three quarters.
_TYPICAL_LOG_ODDS = 6.0


@dataclass(frozen=True)
class Moment:
    """A clip's lines. `match` is the best sentence, and `score` lies between 0 and 1: over a half if it is good."""

    medium: Medium
    lines: tuple[EvidenceLine, ...]
    start: float
    end: float
    match: EvidenceLine
    score: float
    is_good: bool


def choose_moments(
    query: WordQuery, openings: Sequence[Opening], count: int, layout: Layout, rerank: Rerank | None
) -> list[Moment]:
    """Return the best `count` clips that leave each other room, given `openings` with the best first."""
    if not openings:
        return []
    if rerank:
        openings = _rerank(query, openings, rerank)
    if may_be_english(query.text):
        openings = _pool_neighbours(openings)
    chosen = _drop_overlaps(openings, count, layout)
    moments = [_make_moment(query, opening, seconds, chosen[0][0].log_odds) for opening, seconds in chosen]
    return sorted(moments, key=lambda moment: -moment.score)


def _rerank(query: WordQuery, openings: Sequence[Opening], rerank: Rerank) -> Sequence[Opening]:
    """Have the reranker read the best few English clips, and move each opening as it moves the nearest of those."""
    read = _select_for_reranker(query, openings)
    if not read:
        return openings
    relevances = rerank(query.text, [_join_lines(opening) for opening in read])
    # Clips that it did not read, such as those in other languages, stay where they were.
    usual = float(np.mean(relevances))
    moved = []
    for opening in openings:
        distance, relevance = min(zip((_measure_gap(opening, other) for other in read), relevances, strict=True))
        if distance < _RERANKED_SECONDS_APART:
            log_odds = opening.log_odds + _RERANKER_WEIGHT * (relevance - usual)
            opening = replace(opening, log_odds=log_odds, relevance=relevance)
        moved.append(opening)
    return moved


def _select_for_reranker(query: WordQuery, openings: Sequence[Opening]) -> list[Opening]:
    distinct: list[Opening] = []
    # Reading is the slowest step of a search, so none is spent on clips that stand no chance.
    for opening in (opening for opening in openings if opening.words + opening.meaning >= _WORTH_READING):
        if all(_measure_gap(opening, other) >= _RERANKED_SECONDS_APART for other in distinct):
            distinct.append(opening)
        if len(distinct) == _RERANKED:
            break
    english = [opening for opening in distinct if is_english_prose(_join_lines(opening))]
    # A question in another Latin script shares few words with English answers, and the reranker cannot read it.
    shared = query.weights.keys() & {term for opening in english for term in extract_terms(_join_lines(opening))}
    return english if 2 * len(shared) >= len(query.weights) or is_english_prose(query.text) else []


def _join_lines(opening: Opening) -> str:
    return " ".join(line.text for line in opening.lines if line.start < opening.start + _READ_SECONDS)


def _measure_gap(first: Opening, second: Opening) -> float:
    """Return the seconds between two openings of one track."""
    return abs(first.start - second.start) if _name_track(first) == _name_track(second) else math.inf


def _name_track(opening: Opening) -> tuple[int, str, int]:
    return opening.medium.id, opening.lines[0].kind, opening.lines[0].track


def _pool_neighbours(openings: Sequence[Opening]) -> list[Opening]:
    """Add to each opening's likelihood that of the openings near it, and put the best first."""
    numbers: dict[tuple[int, str, int], int] = {}
    tracks = np.array([numbers.setdefault(_name_track(opening), len(numbers)) for opening in openings])
    starts = np.array([opening.start for opening in openings])
    nearness = (tracks == tracks[:, None]) * np.exp(-np.abs(starts - starts[:, None]) / _NEAR_SECONDS)
    pooled = np.log(nearness @ np.exp([opening.log_odds for opening in openings]))
    return [replace(openings[number], log_odds=float(pooled[number])) for number in np.argsort(-pooled, kind="stable")]


def _drop_overlaps(openings: Sequence[Opening], count: int, layout: Layout) -> list[tuple[Opening, float]]:
    """Return the first `count` openings that leave each other room, each with the seconds that its clip may last."""
    chosen: list[tuple[Opening, float]] = []
    for opening in openings:
        # Copies of a file have one key, and give one clip.
        rivals = [(other.start, seconds) for other, seconds in chosen if other.medium.key == opening.medium.key]
        if any(start <= opening.start < start + seconds for start, seconds in rivals):
            continue
        room = min((start - opening.start for start, _ in rivals if start > opening.start), default=math.inf)
        longest = limit_seconds(opening.lines[0], layout.window)
        # A clip that ran into a better one so soon would owe its score to that one's words.
        if room >= longest * 2 / 3:
            chosen.append((opening, min(room, longest)))
        if len(chosen) == count:
            break
    return chosen


def _make_moment(query: WordQuery, opening: Opening, seconds: float, best_log_odds: float) -> Moment:
    lines = tuple(line for line in opening.lines if line.start < opening.start + seconds)
    end = min(max(line.end for line in lines), opening.start + seconds)
    best = int(np.argmax(opening.line_scores[: len(lines)]))
    match = find_sentence(lines, best)
    # A clip that ends where a better one starts may owe its score to that one's words.
    is_good = not query.is_noise and opening.line_scores[best] >= _GOOD_LINE and _is_good(opening, best_log_odds)
    strength = 1 / (1 + math.exp((_TYPICAL_LOG_ODDS - opening.log_odds) / 3))
    return Moment(opening.medium, lines, opening.start, end, match, (is_good + strength) / 2, is_good)


def _is_good(opening: Opening, best_log_odds: float) -> bool:
    """Tell whether a clip is likely to be an answer, and not merely the closest thing in the library."""
    if opening.words >= _GOOD_WORDS:
        return True
    if best_log_odds - opening.log_odds > _FAR_BEHIND:
        return False
    if opening.relevance is not None and not _SURELY_IRRELEVANT < opening.relevance < _SURELY_RELEVANT:
        return opening.relevance >= _SURELY_RELEVANT
    return opening.meaning >= _GOOD_MEANING or opening.words + opening.meaning >= _GOOD_TOGETHER
