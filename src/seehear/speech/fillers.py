"""Flagging hesitations, which engines write down and few want to read, and hiding flagged words."""

from collections.abc import Sequence
from dataclasses import replace

from seehear.speech.transcript import Word
from seehear.text.writing import ends_sentence, is_hesitation

_MARKS = ",.?!…，、。？！"
# With the word after it, a hesitation's spelling means something: yes, alas, a hiccup, "grunted".
_COMPOUNDS = frozenset(("uh huh", "uh oh", "um hum", "嗯 哼", "呃 逆", "嗯 了"))
_ANSWER_PAUSE_SECONDS = 1.0


def flag_fillers(words: Sequence[Word], language: str) -> list[Word]:
    """Return the words, with `filler` among the flags of each hesitation."""
    return [
        replace(word, flags=(*word.flags, "filler")) if _is_filler(words, place, language) else word
        for place, word in enumerate(words)
    ]


def hide_flagged(words: Sequence[Word]) -> list[Word]:
    """Return the words without flags. They take over a hidden word's capital letter, or the end of its sentence."""
    kept: list[Word] = []
    needs_capital = False
    for word in words:
        if not word.flags:
            is_plain = needs_capital and word.text.islower()
            kept.append(replace(word, text=word.text[0].upper() + word.text[1:]) if is_plain else word)
            needs_capital = False
        elif not kept or ends_sentence(kept[-1].text):
            needs_capital = needs_capital or word.text[:1].isupper()
        elif ends_sentence(word.text) and (marks := word.text[len(_spell(word)) :]):
            kept[-1] = replace(kept[-1], text=kept[-1].text.rstrip(",，、") + marks)
    return kept


def _is_filler(words: Sequence[Word], place: int, language: str) -> bool:
    word = words[place]
    if not is_hesitation(_spell(word), language):
        return False
    following = words[place + 1] if place + 1 < len(words) else None
    if following and f"{word.text} {_spell(following)}".lower() in _COMPOUNDS:
        return False
    if _spell(word) == "嗯":
        return _leads_on(words, place)
    # After a number, "um" is micrometres.
    return not (_spell(word) == "um" and place and words[place - 1].text[-1:].isdigit())


def _leads_on(words: Sequence[Word], place: int) -> bool:
    """Return whether the sentence goes on after a 嗯. If it does not, that is the answer yes."""
    for following in range(place + 1, len(words)):
        last = words[following - 1]
        if ends_sentence(last.text) or words[following].start - last.end > _ANSWER_PAUSE_SECONDS:
            break
        if _spell(words[following]) != "嗯":
            return True
    return False


def _spell(word: Word) -> str:
    return word.text.rstrip(_MARKS)
