"""Leaving out hesitations, which Parakeet writes down and nobody wants in notes or subtitles."""

from collections.abc import Sequence
from dataclasses import replace

from seehear.speech.transcript import Word

# They differ by language: "um" is a word in German and Portuguese.
_FILLERS = {"en": ("uh", "um", "uhm", "erm"), "de": ("äh", "ähm"), "fr": ("euh",), "nl": ("eh", "ehm", "uh", "uhm")}


def remove_fillers(words: Sequence[Word], language: str) -> list[Word]:
    """Return the other words. They take over a filler's capital letter, or the end of its sentence."""
    kept: list[Word] = []
    needs_capital = False
    for word in words:
        spelling, marks = _split_marks(word.text)
        if spelling.isupper() or spelling.lower() not in _FILLERS.get(language, ()):
            is_plain = needs_capital and word.text.islower()
            kept.append(replace(word, text=word.text[0].upper() + word.text[1:]) if is_plain else word)
            needs_capital = False
            continue
        needs_capital = needs_capital or spelling.istitle()
        if kept and marks.strip(",") and not needs_capital:
            kept[-1] = replace(kept[-1], text=_split_marks(kept[-1].text)[0] + marks)
    return kept


def _split_marks(text: str) -> tuple[str, str]:
    spelling = text.rstrip(",.?!…")
    return spelling, text[len(spelling) :]
