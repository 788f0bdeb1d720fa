"""From scored candidates to the clips that are shown: reranked, apart from each other, and judged."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from seehear.search.db.rows import SUBTITLES, EvidenceLine, Medium
from seehear.search.ranking.passages import Layout
from seehear.search.ranking.scoring import ClipCandidate, WordQuery, limit_seconds
from seehear.search.ranking.terms import extract_terms, is_english_prose
from seehear.text.writing import ends_sentence

Rerank = Callable[[str, Sequence[str]], list[float]]
"""Gives the log odds that each passage answers a query."""

_RERANKED = 16
_READ_SECONDS = 45
_RERANKED_SECONDS_APART = 12
_WORTH_READING = 0.45
_RERANKER_WEIGHT = 0.35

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

# Subtitles cut sentences wherever the screen is full, so a match takes in the cues around it.
_MAX_LINES_EACH_WAY = 2
_MAX_PAUSE_SECONDS = 1.0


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
    query: WordQuery, candidates: Sequence[ClipCandidate], layout: Layout, rerank: Rerank | None
) -> list[Moment]:
    """Return the clips that leave each other room, given `candidates` with the best first."""
    if not candidates:
        return []
    if rerank:
        candidates = _rerank(query, candidates, rerank)
    chosen = _drop_overlaps(candidates, layout)
    moments = [_make_moment(query, candidate, seconds, chosen[0][0].log_odds) for candidate, seconds in chosen]
    ranked = sorted(zip(moments, chosen, strict=True), key=lambda pair: -pair[0].score)
    # A weak clip without a word of the query is only padding, unless there is nothing better.
    return [one for place, (one, (candidate, _)) in enumerate(ranked) if one.is_good or candidate.words or not place]


def _rerank(query: WordQuery, candidates: Sequence[ClipCandidate], rerank: Rerank) -> Sequence[ClipCandidate]:
    """Have the reranker read the best few English clips, and move each candidate as it moves the nearest of those."""
    read = _select_for_reranker(query, candidates)
    if not read:
        return candidates
    relevances = rerank(query.text, [_join_lines(candidate) for candidate in read])
    # Clips that it did not read, such as those in other languages, stay where they were.
    usual = float(np.mean(relevances))
    moved = []
    for candidate in candidates:
        distance, relevance = min(zip((_measure_gap(candidate, other) for other in read), relevances, strict=True))
        if distance < _RERANKED_SECONDS_APART:
            log_odds = candidate.log_odds + _RERANKER_WEIGHT * (relevance - usual)
            candidate = replace(candidate, log_odds=log_odds, relevance=relevance)
        moved.append(candidate)
    return sorted(moved, key=lambda candidate: -candidate.log_odds)


def _select_for_reranker(query: WordQuery, candidates: Sequence[ClipCandidate]) -> list[ClipCandidate]:
    distinct: list[ClipCandidate] = []
    # Reading is the slowest step of a search, so none is spent on clips that stand no chance.
    for candidate in (candidate for candidate in candidates if candidate.words + candidate.meaning >= _WORTH_READING):
        if all(_measure_gap(candidate, other) >= _RERANKED_SECONDS_APART for other in distinct):
            distinct.append(candidate)
        if len(distinct) == _RERANKED:
            break
    english = [candidate for candidate in distinct if is_english_prose(_join_lines(candidate))]
    if is_english_prose(query.text):
        return english
    # A question in another Latin script shares few words with English answers, and the reranker cannot read it.
    shared: set[str] = set()
    for candidate in english:
        shared |= query.weights.keys() & extract_terms(_join_lines(candidate))
        if 2 * len(shared) >= len(query.weights):
            return english
    return []


def _join_lines(candidate: ClipCandidate) -> str:
    return " ".join(line.text for line in candidate.lines if line.start < candidate.start + _READ_SECONDS)


def _measure_gap(first: ClipCandidate, second: ClipCandidate) -> float:
    """Return the seconds between two candidates of one track."""
    return abs(first.start - second.start) if _name_track(first) == _name_track(second) else math.inf


def _name_track(candidate: ClipCandidate) -> tuple[int, str, int]:
    return candidate.medium.id, candidate.lines[0].kind, candidate.lines[0].track


def _drop_overlaps(candidates: Sequence[ClipCandidate], layout: Layout) -> list[tuple[ClipCandidate, float]]:
    """Return the first candidates that leave each other room, each with the seconds that its clip may last."""
    chosen: list[tuple[ClipCandidate, float]] = []
    for candidate in candidates:
        # Copies of a file have one key, and give one clip.
        rivals = [(other.start, seconds) for other, seconds in chosen if other.medium.key == candidate.medium.key]
        if any(start <= candidate.start < start + seconds for start, seconds in rivals):
            continue
        room = min((start - candidate.start for start, _ in rivals if start > candidate.start), default=math.inf)
        longest = limit_seconds(candidate.lines[0], layout.window)
        # A clip that ran into a better one so soon would owe its score to that one's words.
        if room >= longest * 2 / 3:
            chosen.append((candidate, min(room, longest)))
    return chosen


def _make_moment(query: WordQuery, candidate: ClipCandidate, seconds: float, best_log_odds: float) -> Moment:
    lines = tuple(line for line in candidate.lines if line.start < candidate.start + seconds)
    end = min(max(line.end for line in lines), candidate.start + seconds)
    best = int(np.argmax(candidate.line_scores[: len(lines)]))
    match = _find_sentence(lines, best)
    # A clip that ends where a better one starts may owe its score to that one's words.
    is_good = not query.is_noise and candidate.line_scores[best] >= _GOOD_LINE and _is_good(candidate, best_log_odds)
    strength = 1 / (1 + math.exp((_TYPICAL_LOG_ODDS - candidate.log_odds) / 3))
    return Moment(candidate.medium, lines, candidate.start, end, match, (is_good + strength) / 2, is_good)


def _is_good(candidate: ClipCandidate, best_log_odds: float) -> bool:
    """Tell whether a clip is likely to be an answer, and not merely the closest thing in the library."""
    if candidate.words >= _GOOD_WORDS:
        return True
    if best_log_odds - candidate.log_odds > _FAR_BEHIND:
        return False
    if candidate.relevance is not None and not _SURELY_IRRELEVANT < candidate.relevance < _SURELY_RELEVANT:
        return candidate.relevance >= _SURELY_RELEVANT
    return candidate.meaning >= _GOOD_MEANING or candidate.words + candidate.meaning >= _GOOD_TOGETHER


def _find_sentence(lines: Sequence[EvidenceLine], best: int) -> EvidenceLine:
    """Return line number `best`, joined with the cues that complete its sentence. Its times are true ones."""
    # Without punctuation, nothing tells where a sentence ends.
    if lines[best].kind != SUBTITLES or not any(ends_sentence(line.text) for line in lines):
        return lines[best]
    first = last = best
    while first > max(best - _MAX_LINES_EACH_WAY, 0) and _runs_on(lines[first - 1], lines[first]):
        first -= 1
    while last < min(best + _MAX_LINES_EACH_WAY, len(lines) - 1) and _runs_on(lines[last], lines[last + 1]):
        last += 1
    # Joined as a clip's text is, so that the sentence can be found in that.
    text = " ".join(line.text for line in lines[first : last + 1])
    return replace(lines[first], end=lines[last].end, text=text)


def _runs_on(line: EvidenceLine, following: EvidenceLine) -> bool:
    is_open = line.speaker == following.speaker and not ends_sentence(line.text)
    return is_open and following.start - line.end <= _MAX_PAUSE_SECONDS
