"""Giving words to another speaker than the one that was heard."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from seehear.speech.edits.names import is_label, match_names
from seehear.speech.edits.phrases import locate_words
from seehear.speech.edits.records import Assignment, Edit, Naming
from seehear.speech.transcript import Line, Transcript, Word


def change_speakers(transcript: Transcript, lines: Sequence[Line], edit: Edit) -> tuple[Sequence[Line], list[Line]]:
    """Return `lines` after an edit, and those that it gave to another speaker. `transcript` is as it was heard.

    A speaker whom only an assignment brought in has a name in place of a label, which a naming with no times changes.
    """
    if isinstance(edit, Naming) and not edit.spans:
        renamed = {line: replace(line, speaker=edit.new) for line in lines if line.speaker == edit.old}
        return [renamed.get(line, line) for line in lines], list(renamed.values())
    if not isinstance(edit, Assignment) or not (takers := _find_speaker(transcript, edit.taker)):
        return lines, []
    givers = _find_speaker(transcript, edit.giver) if edit.giver else {line.speaker for line in lines}
    kept: list[Line] = []
    moved: list[Line] = []
    for line in lines:
        may_move = line.speaker in givers and line.speaker not in takers and edit.holds_any(line.start, line.end)
        for is_moved, part in _split_line(line, edit) if may_move else [(False, line)]:
            kept.append(replace(part, speaker=takers[0]) if is_moved else part)
            moved += kept[-1:] * is_moved
    return sorted(kept, key=lambda line: line.start), moved


def _find_speaker(transcript: Transcript, anchor: Naming) -> list[str]:
    """Return the labels of whoever speaks at an anchor's times. Where none fits, a name stands by itself."""
    return list(match_names(transcript, [anchor])) or ([] if is_label(anchor.new) else [anchor.new])


def _split_line(line: Line, assignment: Assignment) -> Iterator[tuple[bool, Line]]:
    """Yield the parts of a line, each after whether it is said in the assignment's range."""

    def is_inside(located: tuple[int, int, Word]) -> bool:
        middle = (located[2].start + located[2].end) / 2
        return assignment.holds_any(middle, middle)

    runs = [(inside, list(run)) for inside, run in groupby(locate_words(line), is_inside)]
    for inside, run in runs:
        words = tuple(word for _, _, word in run)
        part = replace(
            line, start=words[0].start, end=words[-1].end, text=line.text[run[0][0] : run[-1][1]], words=words
        )
        yield inside, part if runs[1:] else line
