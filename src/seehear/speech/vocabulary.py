"""The user's names and jargon: tidying the list, and putting their spelling on words that have their letters."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from seehear.speech.transcript import Word, join_words
from seehear.text.writing import fold_letters

MAX_TERMS = 100
_SEPARATORS = re.compile(r"[,;，；、\n]")
_WRAPPING = "[]\"'“” "
_MAX_TERM_CHARACTERS = 60
_MAX_TERM_WORDS = 6
# "us" is not "US", nor "go" "Go".
_MIN_LETTERS = 5
_ONE_PHRASE = re.compile(r"(\W*)(\w[\w -]*?)((?:['’]s)?\W*)")


def collect_terms(entries: Iterable[str]) -> tuple[str, ...]:
    """Return the first `MAX_TERMS` distinct terms. An entry may hold several, with commas between them."""
    terms: dict[str, str] = {}
    for entry in entries:
        for part in _SEPARATORS.split(entry.encode(errors="ignore").decode()):
            term = " ".join(part.split()).strip(_WRAPPING)
            if fold_letters(term) and len(term) <= _MAX_TERM_CHARACTERS:
                terms.setdefault(term.lower(), term)
    return tuple(terms.values())[:MAX_TERMS]


def spell_terms(words: Sequence[Word], terms: Sequence[str]) -> list[Word]:
    """Write a term as the user does where words have exactly its letters, as "git hub" has those of GitHub."""
    # A term such as "C++" has the letters of other words.
    spellings = {fold_letters(term): term for term in terms if term[0].isalnum() and term[-1].isalnum()}
    spelt = list(words)
    for first in range(len(spelt) if terms else 0):
        for last in range(min(first + _MAX_TERM_WORDS, len(spelt)), first, -1):
            run = spelt[first:last]
            match = _ONE_PHRASE.fullmatch(join_words(run))
            term = spellings.get(fold_letters(match[2])) if match else None
            if match and term and term != match[2] and len(term) >= _MIN_LETTERS and not any(w.flags for w in run):
                spelt[first:last] = [replace(run[0], end=run[-1].end, text=match[1] + term + match[3])]
                break
    return spelt
