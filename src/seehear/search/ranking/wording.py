"""Text as an exact search compares it, so that a phrase is found by looking for its bytes."""

import re
import struct
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cache

import regex

from seehear.search.db.rows import SCREEN, SUBTITLES, EvidenceLine, Wording
from seehear.text.writing import UNSPACED_LETTER, fold_case, fold_characters

_UNSPACED = rf"[{UNSPACED_LETTER}\p{{Hangul}}]"
_LETTER = rf"[[\p{{L}}\p{{N}}\p{{M}}]--{_UNSPACED}]"
# "3.5" holds no 3, "can't" no "can", and "C++" no C.
_WORD = rf"{_LETTER}+(?:(?<=\d)[.,]\d+)*(?:'t\b|(?:\+\+|#)(?!{_LETTER}))?"
_BREAK = "\n"
_MAX_PAUSE_SECONDS = 3
_PLACE = struct.Struct("<qq")
_NAME_BEFORE = re.compile(r"([^\s:：\d][^:：]{0,59})(?:: |：)")
_LEAST_NAMED_SHARE = 0.8


def locate(phrase: bytes, wording: Wording) -> Iterator[tuple[int, int]]:
    """Yield for each mention of a spelt phrase the ids of the lines in which it starts and ends."""
    places = memoryview(wording.lines).cast("q")
    offsets, numbers = places[::2], places[1::2]
    end = 0
    while (start := wording.spelling.find(phrase, end)) >= 0:
        end = start + len(phrase)
        yield numbers[bisect_right(offsets, start) - 1], numbers[bisect_right(offsets, end - 1) - 1]


def spell(text: str) -> bytes:
    """Return a phrase without case, width, Chinese script and punctuation. Words match only whole."""
    return _spell_line(text).strip(_BREAK).encode()


def make_wordings(lines: Mapping[int, EvidenceLine]) -> list[Wording]:
    """Spell a medium's lines, given by id. A phrase may run on into the next line, but not over a pause or a turn."""
    spellings: dict[tuple[str, int, str], bytearray] = defaultdict(bytearray)
    places: dict[tuple[str, int, str], bytearray] = defaultdict(bytearray)
    previous = None
    for number, line in lines.items():
        voice = line.kind, line.track, line.speaker
        runs_on = previous and previous[0] == voice and line.start - previous[1] <= _MAX_PAUSE_SECONDS
        if not runs_on or line.kind == SCREEN:
            spellings[voice] += _BREAK.encode()
        places[voice] += _PLACE.pack(len(spellings[voice]), number)
        spellings[voice] += _spell_line(line.words).encode()
        previous = voice, line.end
    return [Wording(*voice, bytes(spelling), bytes(places[voice])) for voice, spelling in spellings.items()]


def name_speakers(lines: Mapping[int, EvidenceLine]) -> dict[int, EvidenceLine]:
    """Return the cues with their speakers, of the tracks that put a name before nearly each, as Zoom and Teams do."""
    tracks: dict[int, dict[int, re.Match[str] | None]] = defaultdict(dict)
    for number, line in lines.items():
        if line.kind == SUBTITLES:
            tracks[line.track][number] = _NAME_BEFORE.match(line.text)
    named: dict[int, EvidenceLine] = {}
    for matches in tracks.values():
        names = {number: match[1] for number, match in matches.items() if match}
        # Where no name comes twice, they are more likely headings.
        if len(set(names.values())) < len(names) >= len(matches) * _LEAST_NAMED_SHARE:
            named |= {number: replace(lines[number], speaker=name) for number, name in names.items()}
    return named


def _spell_line(text: str) -> str:
    # Punctuation keeps characters apart that would make a word: 干预，算了 holds no 预算.
    parts = _compile_parts().findall(fold_characters(fold_case(text)))
    return "".join(f"<{word}>" if word else run or _BREAK for run, word in parts)


@cache
def _compile_parts() -> regex.Pattern[str]:
    return regex.compile(rf"({_UNSPACED}+)|({_WORD})|(?<={_UNSPACED})\s*[,.;:?!。、…]+", regex.V1)
