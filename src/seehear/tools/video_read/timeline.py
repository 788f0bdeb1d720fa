"""Frames, their text and the speech, in one order of time."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby

from seehear.ocr.differences import LineChanges, diff_lines
from seehear.speech.transcript import Line, join_words
from seehear.tools.video_read.pipeline import MediaContents
from seehear.tools.video_read.speech_lines import list_spoken


@dataclass(frozen=True)
class Stretch:
    """A picture going up, and all that is said until the next does.

    Attributes:
        frame: The index of its frame. None before the first frame, and for a shot that got none.
        is_return: Whether that frame has been up before.
        changes: How its text differs from that of the frame before. None without OCR, and on a return.
    """

    start: float
    frame: int | None = None
    is_return: bool = False
    changes: LineChanges | None = None
    lines: list[Line] = field(default_factory=list)


def arrange_timeline(contents: MediaContents) -> list[Stretch]:
    """Put each word under the picture that was up when it was said."""
    stretches = list(_list_pictures(contents))
    starts = [stretch.start for stretch in stretches]
    for line in _list_speech(contents):
        # Evenly spaced frames mark no event, so they are no reason to break a sentence.
        for part in _split_line(line, starts) if contents.options.mode != "even" else [line]:
            stretches[max(bisect_right(starts, part.start) - 1, 0)].lines.append(part)
    for stretch in stretches:
        stretch.lines.sort(key=lambda line: line.start)
    return stretches


def _list_pictures(contents: MediaContents) -> Iterator[Stretch]:
    selection = contents.selection
    began = {change.time: change.began for change in selection.changes}
    frame_at: dict[float, int | None] = dict.fromkeys([contents.span.start, *selection.cuts])
    for index, frame in enumerate(selection.frames):
        starts = [span.start for span in frame.spans] or [began.get(frame.time, frame.time)]
        for start in starts:
            frame_at[start if frame_at.get(start) is None else frame.time] = index
    shown: set[int] = set()
    text: list[str] = []
    for start, frame_index in sorted(frame_at.items()):
        if frame_index is None:
            yield Stretch(start)
            continue
        before = text
        has_text = frame_index < len(contents.texts)
        text = contents.texts[frame_index].text.splitlines() if has_text else []
        is_return = frame_index in shown
        shown.add(frame_index)
        yield Stretch(start, frame_index, is_return, diff_lines(before, text) if has_text and not is_return else None)


def _list_speech(contents: MediaContents) -> Sequence[Line]:
    if track := contents.timeline_track:
        return [Line(cue.start, cue.end, cue.text) for cue in track.cues]
    return list_spoken(contents.transcript) if contents.transcript else ()


def _split_line(line: Line, starts: list[float]) -> list[Line]:
    """Cut a line between its words wherever another picture goes up."""
    runs = groupby(line.words, lambda word: max(bisect_right(starts, (word.start + word.end) / 2) - 1, 0))
    parts = [(index, tuple(words)) for index, words in runs]
    if len(parts) == 1:
        return [replace(line, start=max(line.start, starts[parts[0][0]]))]
    return [
        replace(line, start=max(words[0].start, starts[index]), end=words[-1].end, text=join_words(words), words=words)
        for index, words in parts
    ] or [line]
