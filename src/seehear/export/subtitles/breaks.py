"""How much text a subtitle holds, and where it is best broken."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import accumulate, pairwise
from typing import TYPE_CHECKING

import regex

from seehear.speech.edits.phrases import locate_words
from seehear.speech.transcript import Line
from seehear.text.writing import HAN, KANA, ends_clause, ends_sentence, has_cjk

if TYPE_CHECKING:
    import budoux

MAX_CHARACTERS = 42
MAX_CJK_CHARACTERS = 16
MAX_SECONDS = 7.0

_SEGMENTERS = {"japanese": KANA, "simplified_chinese": HAN, "thai": regex.compile(r"\p{Thai}")}
_STARTS_PHRASE = re.compile(
    "although|and|because|before|but|if|or|since|so|that|though|unless|until|when|where|whether|which|while|who|"
    "about|after|at|by|for|from|in|into|on|to|with|aber|dass|oder|und|weil|et|mais|que|pero|porque|"
    "[但而所因如并或和与在把被对从将就也都].*",
    re.IGNORECASE,
)
_ENDS_PHRASE = frozenset("的了着吗呢吧们はがをにでとも")
_NEEDS_NEXT_WORD = re.compile(
    "a|an|the|my|your|his|its|our|their|of|to|in|on|at|for|from|with|by|and|or|but|very|i|we|they|he|she|"
    "der|die|das|ein|eine|le|la|les|un|une|el|los|las|de",
    re.IGNORECASE,
)


@dataclass(frozen=True, slots=True)
class CueWord:
    """Text that stays on one line. `gap` is the space, if any, before the next word.

    Chinese, Japanese and Thai are timed in characters, so `is_word_part` marks those that a break must not follow.
    """

    start: float
    end: float
    text: str
    gap: str = " "
    is_label: bool = False
    is_word_part: bool = False


Words = Sequence[CueWord]


def line_limit(text: str) -> int:
    return MAX_CJK_CHARACTERS if has_cjk(text) else MAX_CHARACTERS


def fits_line(text: str) -> bool:
    return len(text) <= line_limit(text)


def join_cue_words(words: Words) -> str:
    return "".join(word.text + word.gap for word in words).strip()


def split_line(line: Line) -> list[CueWord]:
    """Return a line's words. One that is longer than a line of a subtitle, such as a URL, comes in parts."""
    words = []
    located = locate_words(line)
    borders = _find_word_borders(line.text)
    for (start, _, word), following in zip(located, [*(start for start, _, _ in located[1:]), None], strict=False):
        text = line.text[start:following]
        gap = " " if text[-1:].isspace() or (following is None and not has_cjk(text[-1:])) else ""
        is_part = not gap and following is not None and following not in borders
        end = max(word.end, word.start)
        words += split_long_word(CueWord(word.start, end, " ".join(text.split()), gap, is_word_part=is_part))
    return words


def _find_word_borders(text: str) -> set[int]:
    """Return where words start in a script with no spaces."""
    script = next((name for name, letter in _SEGMENTERS.items() if letter.search(text)), None)
    return set(accumulate(map(len, _load_segmenter(script).parse(text)))) if script else set()


@cache
def _load_segmenter(script: str) -> "budoux.Parser":
    import budoux

    parser: budoux.Parser = getattr(budoux, f"load_default_{script}_parser")()
    return parser


def split_long_word(word: CueWord) -> list[CueWord]:
    if fits_line(word.text):
        return [word]
    # A cut before a combining mark would leave it hanging.
    too_long = regex.compile(rf".{{1,{line_limit(word.text)}}}(?!\p{{M}})|.")
    borders = sorted({0, *_find_word_borders(word.text), len(word.text)})
    parts = [part for start, end in pairwise(borders) for part in too_long.findall(word.text[start:end])]
    step = (word.end - word.start) / len(parts)
    gaps = [""] * (len(parts) - 1) + [word.gap]
    return [
        CueWord(word.start + index * step, word.start + (index + 1) * step, text, gap, word.is_label)
        for index, (text, gap) in enumerate(zip(parts, gaps, strict=True))
    ]


def is_sentence_break(word: CueWord, following: CueWord) -> bool:
    return ends_sentence(word.text) and not following.text[:1].islower()


def rate_break(word: CueWord, following: CueWord) -> float:
    """Return how badly a break between two words reads: 0 after a sentence, and about 1 within a phrase."""
    if word.is_label:
        return 5.0
    if is_sentence_break(word, following):
        return 0.0
    # Chinese subtitles often have a space where a comma would be.
    is_chinese_space = word.gap and HAN.match(word.text[-1]) and HAN.match(following.text)
    if is_chinese_space or ends_clause(word.text):
        return 0.15
    pause = min(max(following.start - word.end, 0), 0.5)
    if word.is_word_part:
        return 2.5 - pause
    is_abbreviation = word.text.endswith(".") and not ends_sentence(word.text)
    if is_abbreviation or _NEEDS_NEXT_WORD.fullmatch(word.text):
        return 1.6 - pause
    is_joint = _STARTS_PHRASE.fullmatch(following.text) or word.text[-1] in _ENDS_PHRASE
    return (0.75 if is_joint else 1.1) + (following.text[0] in _ENDS_PHRASE) - pause


def wrap_words(words: Words) -> list[str] | None:
    """Return the words as one line or two, or None if they need more."""
    return min(_list_wrappings(words), default=(0, None))[1]


def fits_two_lines(words: Words) -> bool:
    return any(_list_wrappings(words))


def _list_wrappings(words: Words) -> Iterator[tuple[float, list[str]]]:
    """Yield each way to set the words in one line or two, after how badly it reads."""
    text = join_cue_words(words)
    if fits_line(text):
        yield 0, [text]
    elif len(text) <= 2 * MAX_CHARACTERS + 1:
        for (word, following), offset in zip(pairwise(words), _offsets(words), strict=False):
            if fits_line(second := text[offset:]) and fits_line(first := text[:offset].strip()):
                yield rate_break(word, following) + abs(2 * offset / len(text) - 1), [first, second]


def halve_words(words: Words) -> tuple[Words, Words]:
    """Split two words or more at the best place, which leaves neither part very short."""
    offsets = _offsets(words)
    room = 2 * line_limit(join_cue_words(words))
    # Beside a long text, a part that half fills a cue is long enough.
    enough = min(offsets[-1], room) / 2

    def rate(place: int) -> float:
        shorter = min(offsets[place - 1], offsets[-1] - offsets[place - 1])
        shortfall = max(1 - shorter / enough, 0)
        return rate_break(words[place - 1], words[place]) + 1.5 * shortfall**2 - shorter / offsets[-1]

    place = min(range(1, len(words)), key=rate)
    return words[:place], words[place:]


def _offsets(words: Words) -> list[int]:
    return list(accumulate(len(word.text) + len(word.gap) for word in words))
