"""The messages that a vision model gets. The question comes last, since a server short of context drops the start."""

from collections.abc import Sequence
from dataclasses import dataclass

from seehear.endpoints.chat import Attachment, Part
from seehear.text.quoting import one_line, wrap_untrusted
from seehear.timecode import Span, clock, precise_clock


@dataclass(frozen=True)
class PartNote:
    """Words about a stretch of the video: what is said in it, or what the model saw there."""

    span: Span
    text: str


def label_frames(frames: Sequence[tuple[float, Attachment]]) -> list[Part]:
    """Put each frame after its number and time. mlx-vlm parts text from pictures, and only the numbers pair them."""
    return [
        part
        for number, (time, picture) in enumerate(frames, 1)
        for part in (f"Picture {number} is at {precise_clock(time)}.", picture)
    ]


def label_sheet(times: Sequence[float], sheet: Attachment) -> list[Part]:
    stamps = ", ".join(map(precise_clock, times))
    return [f"Frames of one video in a grid, row by row, at {stamps}:", sheet]


def label_video(span: Span | None, video: Attachment) -> list[Part]:
    """Say which `span` of a longer video a clip is, if it was cut from one."""
    return [f"This clip is {span} of a longer video. Give times as in that video.", video] if span else [video]


def quote_speech(lines: Sequence[PartNote]) -> list[Part]:
    said = "\n".join(f"[{clock(line.span.start)}] {one_line(line.text)}" for line in lines)
    return [f"What is said:\n{wrap_untrusted(said)}"] if lines else []


def ask_for_notes(span: Span, question: str) -> str:
    return (
        f"This is only the part {span} of a video. In a few short lines, each with its time, note what is shown and "
        f"said here, above all what bears on the question. Do not guess at other parts.\nQuestion: {question}"
    )


def ask_from_notes(notes: Sequence[PartNote], question: str, *, final: bool) -> list[Part]:
    listed = "\n\n".join(f"[{note.span}]\n{note.text}" for note in notes)
    task = (
        "Answer from these notes, in the language of the question, and give times where they help."
        if final
        else "Merge these notes into a few short lines with their times, keeping all that bears on the question."
    )
    return [f"Notes on the parts of one video, in order:\n{wrap_untrusted(listed)}", f"{task}\nQuestion: {question}"]
