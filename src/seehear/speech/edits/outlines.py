"""A medium's summary and chapters. Each outline is an edit, and the newest that is not undone counts."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from seehear.errors import ErrorCode, UsageError
from seehear.speech.edits import db
from seehear.speech.edits.records import Outline, OutlineChapter
from seehear.text.quoting import one_line, quoted, sanitize
from seehear.timecode import clock, precise_clock

if TYPE_CHECKING:
    from seehear.sources.resolution import Source

# An MP4's list of chapters holds 255 bytes of a title, and a Chinese character takes three.
_MAX_TITLE_CHARACTERS = 80


def load_outline(key: str) -> Outline:
    """Return the outline in effect, which is empty if there is none."""
    return next((edit for edit in reversed(db.load_edits(key).values()) if isinstance(edit, Outline)), Outline())


def chapters_of(source: "Source") -> list[OutlineChapter]:
    """Return the outline's chapters, or else the file's own."""
    own = [OutlineChapter(each.start, one_line(each.title) or clock(each.start)) for each in source.info.chapters]
    return list(load_outline(source.key).chapters) or own


def revise_outline(source: "Source", summary: str | None, chapters: Sequence[OutlineChapter] | None) -> Outline:
    """Return the outline to store. A part that is None stays as it was."""
    before = load_outline(source.key)
    return Outline(
        before.summary if summary is None else _tidy(summary),
        before.chapters if chapters is None else _check_chapters(chapters, source.info.duration),
    )


def _check_chapters(written: Sequence[OutlineChapter], duration: float) -> tuple[OutlineChapter, ...]:
    chapters = [OutlineChapter(round(each.start, 3), one_line(each.title), _tidy(each.summary)) for each in written]
    starts = set()
    for chapter in chapters:
        name = f"The chapter {quoted(chapter.title[:_MAX_TITLE_CHARACTERS])} at {precise_clock(chapter.start)}"
        if not 0 < len(chapter.title) <= _MAX_TITLE_CHARACTERS:
            raise UsageError(
                ErrorCode.BAD_ARGUMENT, f"{name} needs a title of 1 to {_MAX_TITLE_CHARACTERS} characters."
            )
        if chapter.start >= duration:
            raise UsageError(ErrorCode.BAD_RANGE, f"{name} is past the end: the file lasts {precise_clock(duration)}.")
        if chapter.start in starts:
            raise UsageError(ErrorCode.BAD_RANGE, f"{name} starts at the same time as another.")
        starts.add(chapter.start)
    return tuple(sorted(chapters, key=lambda chapter: chapter.start))


def _tidy(summary: str) -> str:
    return sanitize("\n".join(summary.splitlines())).strip()
