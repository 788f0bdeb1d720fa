"""Giving a transcript the wording of subtitles, where they show what is being said."""

import math
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from functools import lru_cache
from heapq import merge
from itertools import accumulate, chain, combinations, compress, pairwise, product
from statistics import fmean

import regex
from rapidfuzz.distance import Levenshtein

from seehear.media.subtitles import Cue
from seehear.speech.fillers import hide_flagged
from seehear.speech.transcript import CROSSTALK, Line, Word, estimate_words, join_words
from seehear.text.writing import fold, fold_letters, has_cjk, is_hesitation, split_words

_PUNCTUATED = regex.compile(r"([^\w$¥€£]*)(.*?)([^\w%+#]*)$", regex.DOTALL)

# How far from its cue a word may be heard.
_REACH_SECONDS = 1.0
_EDGES_TRIED = 10
# What a word costs, in wrong words, for being given to a cue outside whose time it lies, or kept from one inside.
_MISPLACED_COST = 0.4
# Shares of words that agree. A translation or a caption has a fifth at most, and poor recognition over half.
_LITTLE_AGREEMENT = 0.2
_AGREEMENT_AROUND = 0.45
_AGREEMENT_ALONE = 0.75
_CUES_AROUND = 12
# Subtitles leave out a stutter or a false start. A longer run that was heard clearly is other speech, and stays.
_MAX_OMITTED_WORDS = 3
_CLEAR_CONFIDENCE = 0.7


@dataclass(frozen=True)
class _Heard:
    """A word, or one character of Chinese, with the index of its line and its form for comparing."""

    line: int
    word: Word
    folded: str

    @property
    def time(self) -> float:
        return (self.word.start + self.word.end) / 2

    @property
    def confidence(self) -> float:
        return 1.0 if self.word.confidence is None else self.word.confidence


@dataclass(frozen=True)
class _Match:
    """A cue's words beside those heard at `places`.

    Attributes:
        agreed: How many words are the same in both.
        confirmed: The confidence of those words, summed.
        said: The same sum for those words and all others in the cue's time.
    """

    cue: Cue
    shown: list[str]
    places: list[int]
    agreed: int
    confirmed: float
    said: float


def reword_lines(lines: Sequence[Line], cues: Sequence[Cue]) -> list[Line]:
    """Return the lines in the cues' wording, with their own times, speakers and punctuation.

    A cue that is a translation or a caption changes nothing. Of a bilingual one, the row that is spoken counts.
    """
    heard = [
        _Heard(index, part, _fold(part.text))
        for index, line in enumerate(lines)
        if line.text != CROSSTALK
        for word in line.words
        for part in _split_word(word)
    ]
    matches = _match_cues(heard, cues)
    reworded: dict[int, list[Word]] = {}
    added: dict[int, list[Word]] = {}
    for index, match in enumerate(matches):
        own = [heard[place] for place in match.places]
        around = matches[max(index - _CUES_AROUND, 0) : index + _CUES_AROUND + 1]
        line = _find_speaking_line(lines, match.cue) if _measure_surplus(match) < 0 else None
        if own and (line is None or lines[line].text != CROSSTALK):
            line = own[0].line
        else:
            own = []
        if line is None or not _is_spoken(match, own, around, lines[line]):
            continue
        if own:
            reworded |= zip(match.places, _reword(own, match.shown), strict=True)
        else:
            start, end = max(match.cue.start, lines[line].start), min(match.cue.end, lines[line].end)
            added.setdefault(line, []).extend(estimate_words(" ".join(match.shown), start, end))
    words: dict[int, list[Word]] = {index: [] for index in (*added, *(heard[place].line for place in reworded))}
    for place, each in enumerate(heard):
        if each.line in words:
            words[each.line] += reworded.get(place, [each.word])
    # An engine's words may overlap in time, so their order is kept.
    in_order = {index: merge(own, added.get(index, ()), key=lambda word: word.start) for index, own in words.items()}
    kept = {index: tuple(hide_flagged(list(own))) for index, own in in_order.items()}
    return [
        replace(line, text=join_words(kept[index]), words=kept[index]) if index in kept else line
        for index, line in enumerate(lines)
        if kept.get(index, True)
    ]


def _find_speaking_line(lines: Sequence[Line], cue: Cue) -> int | None:
    """Return the index of a line whose speaker is heard during a cue, with no words that could be made out."""
    middle = (cue.start + cue.end) / 2
    wordless = [
        index
        for index, line in enumerate(lines)
        if line.start < middle < line.end
        and (line.text == CROSSTALK or not any(word.start < cue.end and word.end > cue.start for word in line.words))
    ]
    return max(wordless, key=lambda index: lines[index].text == CROSSTALK, default=None)


def _split_word(word: Word) -> Sequence[Word]:
    parts = estimate_words(word.text, word.start, word.end)
    return [replace(part, confidence=word.confidence) for part in parts] if len(parts) > 1 else [word]


@lru_cache(maxsize=10_000)
def _fold(text: str) -> str:
    return fold_letters(fold(text))


def _match_cues(heard: Sequence[_Heard], cues: Sequence[Cue]) -> list[_Match]:
    """Give each cue in turn the run of words near it that fits it best, and then those left over in its time."""
    by_time = sorted(range(len(heard)), key=lambda place: heard[place].time)
    times = [heard[place].time for place in by_time]
    taken: set[int] = set()

    def list_free(cue: Cue, reach: float) -> list[int]:
        first, last = (bisect_left(times, time) for time in (cue.start - reach, cue.end + reach))
        return sorted(set(by_time[first:last]) - taken)

    matches = []
    for cue in cues:
        rows = [_list_words(row) for row in cue.text.splitlines()]
        choices = [list(chain(*rows[top:bottom])) for top, bottom in combinations(range(len(rows) + 1), 2)]
        if options := [_match_words(cue, shown, list_free(cue, _REACH_SECONDS), heard) for shown in choices if shown]:
            best = max(options, key=_measure_surplus)
            # A cue that agrees so little must not take the words of the next.
            matches.append(best if _measure_surplus(best) >= 0 else replace(best, places=[]))
            taken.update(matches[-1].places)
    return [replace(match, places=sorted(match.places + list_free(match.cue, 0))) for match in matches]


def _measure_surplus(match: _Match) -> float:
    """Return how many more words agree than would by chance."""
    return match.agreed - _LITTLE_AGREEMENT * len(match.shown)


def _list_words(row: str) -> list[str]:
    return [word for word in split_words(row) if (letters := fold_letters(word)) and not is_hesitation(letters, "")]


def _match_words(cue: Cue, shown: list[str], near: list[int], heard: Sequence[_Heard]) -> _Match:
    wanted = [_fold(word) for word in shown]
    found = [heard[place].folded for place in near]
    is_inside = [cue.start <= heard[place].time < cue.end for place in near]

    misplaced = [0, *accumulate(-_MISPLACED_COST if inside else _MISPLACED_COST for inside in is_inside)]

    def cost(run: tuple[int, int]) -> float:
        first, last = run
        return round(Levenshtein.distance(found[first:last], wanted) + misplaced[last] - misplaced[first], 3)

    edges = range(len(near) + 1)
    runs = (run for run in product(edges[:_EDGES_TRIED], edges[-_EDGES_TRIED:]) if run[0] < run[1])
    run = slice(*min([(0, 0), *runs], key=cost))
    blocks = Levenshtein.editops(found[run], wanted).as_matching_blocks()
    agreed = [place for block in blocks for place in near[run][block.a : block.a + block.size]]
    said = {*agreed, *compress(near, is_inside)}
    confidences = (sum(heard[place].confidence for place in places) for places in (agreed, said))
    return _Match(cue, shown, near[run], len(agreed), *confidences)


def _is_spoken(match: _Match, heard: Sequence[_Heard], around: Sequence[_Match], line: Line) -> bool:
    """Return whether a cue shows what is said. One that agrees little needs its neighbours to agree."""
    own = match.agreed / max(len(match.shown), len(heard))
    support = sum(each.confirmed for each in around) / max(sum(each.said for each in around), 1)
    if line.language == "yue":
        # Cantonese is mostly subtitled in Mandarin, which shares half its characters.
        return support >= _AGREEMENT_ALONE
    if own < _LITTLE_AGREEMENT and heard:
        is_same_script = has_cjk("".join(match.shown)) == has_cjk("".join(each.folded for each in heard))
        if not is_same_script or (len(heard) > _MAX_OMITTED_WORDS and _is_clear(heard)):
            return False
    return own >= _AGREEMENT_ALONE or support >= _AGREEMENT_AROUND


def _is_clear(heard: Sequence[_Heard]) -> bool:
    return fmean(each.confidence for each in heard) >= _CLEAR_CONFIDENCE


def _reword(heard: Sequence[_Heard], shown: Sequence[str]) -> list[list[Word]]:
    """Return the words that take the place of each one heard."""
    found, wanted = [each.folded for each in heard], [_fold(word) for word in shown]
    texts = [[_split_marks(each.word.text)[1]] for each in heard]
    is_sure = [True] * len(heard)
    for _, first, last, new_first, new_last in SequenceMatcher(None, found, wanted, autojunk=False).get_opcodes():
        new = [_split_marks(word)[1] for word in shown[new_first:new_last]]
        count = last - first
        # OCR may lose a space.
        if "".join(found[first:last]) == "".join(wanted[new_first:new_last]):
            continue
        if count - len(new) > _MAX_OMITTED_WORDS and _is_clear(heard[first:last]):
            is_sure[first:last] = [False] * count
        elif count:
            ends = [math.ceil(len(new) * step / count) for step in range(count + 1)]
            texts[first:last] = [new[start:end] for start, end in pairwise(ends)]
        elif first == 0 or (first < len(heard) and _split_marks(heard[first - 1].word.text)[2]):
            texts[first][:0] = new
        else:
            texts[first - 1] += new
    return [
        _respell(each.word, new) if sure else [each.word] for each, new, sure in zip(heard, texts, is_sure, strict=True)
    ]


def _respell(word: Word, texts: list[str]) -> list[Word]:
    """Share a word's time and punctuation among `texts`. With none, flag it to be left out."""
    if not texts:
        return [replace(word, flags=("not shown",))]
    before, _, after = _split_marks(word.text)
    parts = estimate_words(before + " ".join(texts) + after, word.start, word.end)
    return [replace(part, confidence=1.0) for part in parts]


def _split_marks(text: str) -> tuple[str, str, str]:
    """Return the punctuation before a word, the word, and the punctuation after it."""
    before, bare, after = _PUNCTUATED.findall(text)[0]
    return before, bare, after
