"""Notes as Markdown, with a folder beside it for the pictures and for a page that plays a local medium."""

import hashlib
import os
import re
import shutil
from collections.abc import Iterator, Mapping
from contextlib import ExitStack
from pathlib import Path
from urllib.parse import quote

from seehear.destination import Destination
from seehear.export.notes.page import format_page, time_link
from seehear.export.notes.pipeline import gather_notes
from seehear.export.notes.sections import Notes, split_paragraphs
from seehear.export.request import Export
from seehear.locations import is_url
from seehear.text.quoting import one_line, sanitize
from seehear.timecode import clock

# Besides markup: "$" starts a formula on GitHub, and viewers make links of bare addresses.
_MARKDOWN_SIGN = re.compile(r"[\\`*_\[\]<>&#|~!$@]|:(?=//)|(?<=www)\.|^-")
_URL_PUNCTUATION = "%/:?#&=@+,;"


def write_markdown(export: Export) -> None:
    """Write notes, and name the files beside them by content so that none replaces another."""
    notes = gather_notes(export)
    target = export.request.destination.path
    folder = target.with_name(f"{target.stem}_files")
    with ExitStack() as undo:
        if not folder.exists():
            undo.callback(shutil.rmtree, folder, ignore_errors=True)

        def attach(stem: str, suffix: str, content: bytes) -> str:
            place = folder / f"{stem}-{hashlib.sha256(content).hexdigest()[:10]}{suffix}"
            if not place.exists():
                Destination(place).save(content)
                undo.callback(place.unlink)
            export.report.picture_folder = folder
            return quote(os.fsencode(f"{folder.name}/{place.name}"))

        pictures = {
            picture: attach(f"{number:03}", picture.suffix, picture.read_bytes())
            for number, picture in enumerate(dict.fromkeys(each.picture for each in notes.sections if each.picture), 1)
        }
        player = ""
        if not is_url(notes.location):
            page = "".join(format_page(Notes(notes.title, notes.location)))
            player = attach("play", ".html", page.encode(errors="replace"))
        export.deliver(_format_markdown(notes, pictures, player))
        undo.pop_all()


def _format_markdown(notes: Notes, pictures: Mapping[Path, str], player: str) -> Iterator[str]:
    """Yield the notes. `pictures` and `player` are addresses from where they will lie."""

    def link(text: object, seconds: float) -> str:
        return f"[{text}]({quote(time_link(notes, seconds, player), _URL_PUNCTUATION)})"

    yield f"# {_escape(notes.title)}\n\n{_escape(notes.facts)}\n"
    yield from _format_summary(notes.summary)
    if contents := notes.contents:
        # Another sign than the summary's, which would otherwise run on into this list.
        yield "\n" + "".join(
            f"* [{_escape(each.heading)}](#part-{number}) {clock(each.showings[0].link_time)}\n"
            for number, each in contents.items()
        )
    for number, section in enumerate(notes.sections, 1):
        if number in contents:
            yield f'\n<a id="part-{number}"></a>\n'
        if section.heading:
            yield f"\n{'#' * (section.level + 1)} {_escape(section.heading)}\n"
            yield f"\n{', '.join(link(showing.span, showing.link_time) for showing in section.showings)}\n"
        yield from _format_summary(section.summary)
        if section.picture:
            yield f"\n![{_escape(section.heading)}]({pictures[section.picture]})\n"
        if text := sanitize(section.screen_text):
            fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
            yield f"\n{fence}text\n{text}\n{fence}\n"
        for turn in section.turns:
            speaker = f"**{_escape(turn.speaker)}**: " if notes.shows_speakers else ""
            yield f"\n{link(clock(turn.start), turn.start)} {speaker}{_escape(turn.text)}\n"


def _format_summary(summary: str) -> Iterator[str]:
    return (f"\n{'- ' * is_item}{_escape(text)}\n" for is_item, text in split_paragraphs(summary))


def _escape(text: str) -> str:
    return _MARKDOWN_SIGN.sub(r"\\\g<0>", one_line(text))
