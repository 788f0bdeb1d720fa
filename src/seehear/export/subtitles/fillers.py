"""Leaving out "um" and its like."""

import re
from functools import cache

from seehear.speech.edits.phrases import find_phrase, fold_terms
from seehear.speech.edits.rewriting import rewrite
from seehear.speech.transcript import Line

_ANY_LANGUAGE = frozenset(("uh", "uhh", "uhm", "umm", "erm", "äh", "ähm", "euh", "呃", "嗯"))
# "Um" is a word in German and Portuguese, and "er" in German and Dutch.
_ENGLISH = frozenset(("um", "er"))
_ENGLISH_CODE = re.compile(r"en(?:g|glish)?(?:[-_].*)?", re.IGNORECASE)
_ONLY_ENGLISH = frozenset(("and", "are", "it", "think", "that", "the", "they", "this", "to", "what", "with", "you"))
# "Uh-huh" means yes, and the ER is a place.
_MEANT = re.compile(r"\w-(?:uh|um|er)\b|\b(?:uh|um)-\w|(?-i:\b(?:ER|UM|UH|ERM)\b)|\d ?um\b|呃逆", re.IGNORECASE)


def drop_fillers(lines: list[Line]) -> list[Line]:
    """Return the lines without fillers. A sentence that began with one gets a new capital."""

    @cache
    def looks_english() -> bool:
        terms = [term for line in lines for term in fold_terms(line.text)]
        return sum(term in _ONLY_ENGLISH for term in terms) > 0.04 * len(terms)

    kept = []
    for line in lines:
        fillers = (_ANY_LANGUAGE | _ENGLISH).intersection(fold_terms(line.text))
        if fillers & _ENGLISH and not (_ENGLISH_CODE.fullmatch(line.language) if line.language else looks_english()):
            fillers -= _ENGLISH
        kept += _drop_from_line(line, fillers)
    return kept


def _drop_from_line(line: Line, fillers: frozenset[str]) -> list[Line]:
    lines = [line]
    for filler in sorted(fillers):
        meant = [match.span() for each in lines for match in _MEANT.finditer(each.text)]
        found = [each for each in find_phrase(lines, filler) if not any(a <= each.start < b for a, b in meant)]
        lines = rewrite(lines, found, filler, "")
    return lines
