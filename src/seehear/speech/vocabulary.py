"""The user's names and jargon: tidying the list, and putting their spelling on words that came close."""

import re
from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher

from seehear.speech.transcript import Word, fold_letters, is_unspaced, join_words

MAX_TERMS = 100
_SEPARATORS = re.compile(r"[,;，；、\n]")
_WRAPPING = "[]\"'“” "
_MAX_TERM_CHARACTERS = 60
_MAX_EXTRA_WORDS = 2
# Shorter words differ from other real words by a letter.
_MIN_FUZZY_LETTERS = 5
_MIN_SIMILARITY = 0.75
_SURE_CONFIDENCE = 0.85
_EDGE_MARKS = re.compile(r"(\W*).*?((?:['’]s)?\W*)")


def collect_terms(entries: Iterable[str]) -> tuple[str, ...]:
    """Return the first `MAX_TERMS` distinct terms. An entry may hold several, with commas between them."""
    terms: dict[str, str] = {}
    for entry in entries:
        for part in _SEPARATORS.split(entry.encode(errors="ignore").decode()):
            term = " ".join(part.split()).strip(_WRAPPING)
            if fold_letters(term) and len(term) <= _MAX_TERM_CHARACTERS:
                terms.setdefault(term.lower(), term)
    return tuple(terms.values())[:MAX_TERMS]


def respell_terms(words: Sequence[Word], terms: Sequence[str]) -> list[Word]:
    """Write terms as the user does, where words have their letters, or are doubtful and nearly have them."""
    respelt = list(words)
    for term in terms:
        if is_unspaced(term):
            continue
        while match := _find_best_match(respelt, term, terms):
            run = respelt[match]
            marks = _EDGE_MARKS.fullmatch(join_words(run))
            before, after = marks.groups() if marks else ("", "")
            text = before + term + after
            confidences = [word.confidence for word in run if word.confidence is not None]
            respelt[match] = [Word(run[0].start, run[-1].end, text, min(confidences, default=None))]
    return respelt


def _find_best_match(words: Sequence[Word], term: str, terms: Sequence[str]) -> slice | None:
    # A term such as "C++" has the letters of other words.
    if not (term[0].isalnum() and term[-1].isalnum()):
        return None
    letters = fold_letters(term)
    settled = [any(known in word.text or known.capitalize() in word.text for known in terms) for word in words]
    matcher = SequenceMatcher(None, "", letters)
    best = None
    best_similarity = _MIN_SIMILARITY
    for first in range(len(words)):
        for last in range(first + 1, min(first + len(term.split()) + _MAX_EXTRA_WORDS, len(words)) + 1):
            run = words[first:last]
            text = join_words(run)
            if any(settled[first:last]) or term in text:
                break
            matcher.set_seq1(fold_letters(re.sub(r"['’]s\W*$", "", text)))
            if matcher.real_quick_ratio() < best_similarity:
                continue
            is_doubtful = any(word.confidence is None or word.confidence < _SURE_CONFIDENCE for word in run)
            similarity = matcher.ratio()
            is_long = len(letters) >= _MIN_FUZZY_LETTERS
            # "us" is not "US", nor "go" "Go".
            if similarity > best_similarity and is_long and (similarity == 1 or is_doubtful):
                best = slice(first, last)
                best_similarity = similarity
    return best
