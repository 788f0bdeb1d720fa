"""A medium's summary and chapters. Each outline is an edit, and the newest that is not undone counts."""

from typing import TYPE_CHECKING

from seehear.speech.edits import db
from seehear.speech.edits.records import Outline, OutlineChapter
from seehear.text.quoting import one_line
from seehear.timecode import clock

if TYPE_CHECKING:
    from seehear.sources.resolution import Source


def load_outline(key: str) -> Outline:
    """Return the outline in effect, which is empty if there is none."""
    return next((edit for edit in reversed(db.load_edits(key).values()) if isinstance(edit, Outline)), Outline())


def chapters_of(source: "Source") -> list[OutlineChapter]:
    """Return the outline's chapters, or else the file's own."""
    own = [OutlineChapter(each.start, one_line(each.title) or clock(each.start)) for each in source.info.chapters]
    return list(load_outline(source.key).chapters) or own
