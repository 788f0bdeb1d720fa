"""A clip's chapters: those of its sources, timed to the edit."""

from fractions import Fraction
from itertools import groupby
from typing import TYPE_CHECKING

from seehear.export.edit import Edit
from seehear.speech.edits.outlines import chapters_of

if TYPE_CHECKING:
    from av.container.core import Chapter

# A cut in the pause before a chapter's first word keeps a moment of the chapter before.
_MIN_SECONDS = 1.0


def list_chapters(edit: Edit) -> list["Chapter"]:
    """Return chapters with no gap, as MP4 needs them. What lies in none is named after its source."""
    sources = {part.source.key: part.source for part in edit.parts}.values()
    shown = []
    for source in sources:
        chapters = chapters_of(source)
        titles = [None, *(chapter.title for chapter in chapters)]
        for index, span in edit.place_sections(source, [0, *(chapter.start for chapter in chapters)]):
            if span.seconds >= _MIN_SECONDS:
                shown.append((span.start, titles[index] or source.title, index > 0))
    if not any(is_chapter for _, _, is_chapter in shown):
        return []
    firsts = [next(run) for _, run in groupby(sorted(shown), lambda each: each[1])]
    edges = [0, *(round(start * 1000) for start, _, _ in firsts[1:]), round(edit.seconds * 1000)]
    return [
        {"id": number, "start": start, "end": end, "time_base": Fraction(1, 1000), "metadata": {"title": title}}
        for number, ((_, title, _), start, end) in enumerate(zip(firsts, edges, edges[1:], strict=False))
    ]
