"""Putting new words into lines, so that the words that stay keep their times."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from difflib import SequenceMatcher

from seehear.speech.edits.phrases import Occurrence, locate_words, split_terms
from seehear.speech.transcript import Line, Word, estimate_words

_PAUSE_MARKS = ",;:，、；："
_END_MARKS = ".?!。？！"


def rewrite(lines: Sequence[Line], occurrences: Sequence[Occurrence], old: str, new: str) -> list[Line]:
    """Return the lines with `new` at each of the ordered occurrences of `old`. A line with no words left is dropped."""
    changed = list(lines)
    for occurrence in reversed(occurrences):
        ranges = _include_marks(changed, occurrence, old, new).ranges(changed)
        parts = [changed[number].text[start:end] for number, start, end in ranges]
        for (number, start, end), text in zip(ranges, _share_out(parts, _match_case(parts[0], old, new)), strict=True):
            line = changed[number]
            before = line.text[:start]
            after = line.text[end:]
            changed[number] = _retime(
                line, before + text + after if text else _close_gap(before, line.text[start:end], after)
            )
    return [line for line, original in zip(changed, lines, strict=True) if line is original or split_terms(line.text)]


def _include_marks(lines: Sequence[Line], occurrence: Occurrence, old: str, new: str) -> Occurrence:
    """Widen an occurrence over the punctuation around it that `old` names or that `new` brings again."""
    before = lines[occurrence.first_line].text[: occurrence.start]
    after = lines[occurrence.last_line].text[occurrence.end :]
    leading, trailing = zip(_find_outer_marks(old), _find_outer_marks(new), strict=True)
    left = max((len(marks) for marks in leading if before.endswith(marks)), default=0)
    right = max((len(marks) for marks in trailing if after.startswith(marks)), default=0)
    if not right and new.endswith(tuple(_PAUSE_MARKS + _END_MARKS)):
        right = len(after) - len(after.lstrip(_PAUSE_MARKS + _END_MARKS))
    return replace(occurrence, start=occurrence.start - left, end=occurrence.end + right)


def _find_outer_marks(text: str) -> tuple[str, str]:
    terms = split_terms(text)
    return (text[: terms[0].start], text[terms[-1].end :]) if terms else ("", "")


def _match_case(found: str, old: str, new: str) -> str:
    """Keep the capital that starts a sentence, unless the correction is about case."""
    is_capitalised = found[:1].isupper() and old[:1].islower() and new.split(" ")[0].islower()
    return new[0].upper() + new[1:] if is_capitalised else new


def _share_out(parts: list[str], new: str) -> Iterator[str]:
    """Divide `new` among the lines that held `parts`, at the places where it agrees with them."""
    old_terms = [term.folded for part in parts for term in split_terms(part)]
    new_terms = split_terms(new)
    opcodes = SequenceMatcher(a=old_terms, b=[term.folded for term in new_terms], autojunk=False).get_opcodes()
    passed = 0
    offset = 0
    for part in parts[:-1]:
        passed += len(split_terms(part))
        position = next(
            (
                new_start if passed == start else max(new_start, new_stop - (stop - passed))
                for _, start, stop, new_start, new_stop in opcodes
                if start <= passed < stop
            ),
            len(new_terms),
        )
        border = new_terms[position].start if position < len(new_terms) else len(new)
        yield new[offset:border].strip()
        offset = border
    yield new[offset:].strip()


def _close_gap(before: str, deleted: str, after: str) -> str:
    """Join what stood around deleted words, without the marks that set them apart. Their capital moves on."""
    starts_sentence = not before.strip("- ") or before.rstrip().endswith(tuple(_END_MARKS))
    if starts_sentence:
        after = after.lstrip(f"{_PAUSE_MARKS}{_END_MARKS}… ")
        if deleted[:1].isupper() and after.split(" ")[0].islower():
            after = after[0].upper() + after[1:]
    elif before.rstrip().endswith(tuple(_PAUSE_MARKS)):
        after = after.lstrip(_PAUSE_MARKS)
    if after.startswith(tuple(_PAUSE_MARKS + _END_MARKS)):
        before = before.rstrip(f" {_PAUSE_MARKS}")
    return re.sub(r" *(\s) *", r"\1", before + after).strip()


def _retime(line: Line, text: str) -> Line:
    """Give a line new text. Words that changed share the time of those that they replace, and are not in doubt."""
    old = [word for _, _, word in locate_words(line)]
    old_parts = [part for word in old for part in _split_word(word)]
    new_parts = estimate_words(text, line.start, line.end)
    matcher = SequenceMatcher(a=[w.text for w in old_parts], b=[w.text for w in new_parts], autojunk=False)
    words: list[Word] = []
    for tag, start, stop, new_start, new_stop in matcher.get_opcodes():
        if tag == "equal":
            words += old_parts[start:stop]
            continue
        begin = old_parts[start].start if stop > start else words[-1].end if words else line.start
        end = old_parts[stop - 1].end if stop > start else old_parts[start].start if start < len(old_parts) else begin
        timed = estimate_words(" ".join(word.text for word in new_parts[new_start:new_stop]), begin, max(begin, end))
        words += [replace(word, confidence=1.0) for word in timed]
    return replace(line, text=text, words=tuple(words))


def _split_word(word: Word) -> Sequence[Word]:
    """Split a Chinese word of several characters, so that it can be compared with new text."""
    parts = estimate_words(word.text, word.start, word.end)
    return [replace(part, confidence=word.confidence) for part in parts] if len(parts) > 1 else [word]
