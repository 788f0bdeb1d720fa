"""Which lines of text appeared and vanished between two readings of a screen."""

from collections.abc import Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher


@dataclass(frozen=True)
class LineChanges:
    """The lines that differ, each in reading order, and how many stayed."""

    appeared: list[str]
    vanished: list[str]
    kept: int


def diff_lines(before: Sequence[str], after: Sequence[str]) -> LineChanges:
    """Compare two screens in order, so that a line that is printed a second time counts as new.

    A line that only grew at its end, as a typed command does, has appeared and not vanished.
    """
    old = [_squeeze(line) for line in before]
    new = [_squeeze(line) for line in after]
    appeared: list[str] = []
    vanished: list[str] = []
    for kind, old_start, old_end, new_start, new_end in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        if kind == "equal":
            continue
        appeared += after[new_start:new_end]
        grew = kind == "replace" and _is_start_of(old[old_start], new[new_start])
        vanished += before[old_start + grew : old_end]
    return LineChanges(appeared, vanished, len(after) - len(appeared))


def _squeeze(line: str) -> str:
    # Spaces flicker between readings of one line.
    return "".join(line.split())


def _is_start_of(short: str, long: str) -> bool:
    # A number that gains a digit is another number.
    return long.startswith(short) and not long[len(short) - 1 : len(short) + 1].isdigit()
