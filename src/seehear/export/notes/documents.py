"""Notes as Markdown, and as one page that loads nothing and runs no script."""

import base64
import hashlib
import os
import re
import shutil
from collections.abc import Iterator, Mapping
from contextlib import ExitStack
from importlib.resources import files
from pathlib import Path
from urllib.parse import quote

from seehear.destination import Destination
from seehear.diagnostics import tolerate
from seehear.export.notes.pipeline import gather_notes
from seehear.export.notes.sections import Notes, NoteSection
from seehear.export.request import Export
from seehear.locations import is_url
from seehear.sources.links import jump_link
from seehear.text.quoting import one_line, sanitize
from seehear.timecode import clock

# Besides markup: "$" starts a formula on GitHub, and viewers make links of bare addresses.
_MARKDOWN_SIGN = re.compile(r"[\\`*_\[\]<>&#|~!$@]|:(?=//)|(?<=www)\.")
_URL_PUNCTUATION = "%/:?#&=@+,;"


def write_html(export: Export) -> None:
    from jinja2 import Environment

    notes = gather_notes(export)
    environment = Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True, keep_trailing_newline=True)
    environment.filters |= {
        "clock": clock,
        "inert": sanitize,
        "link": lambda seconds: jump_link(notes.location, seconds),
        "data_url": _encode_picture,
    }
    template = files(__package__).joinpath("notes.html").read_text(encoding="utf-8")
    export.deliver(environment.from_string(template).generate(notes=notes))


def write_markdown(export: Export) -> None:
    """Write notes with their pictures in a folder beside them, named by content so that none replaces another."""
    notes = gather_notes(export)
    target = export.request.destination.path
    folder = target.with_name(f"{target.stem}_files")
    places = {
        picture: folder / f"{number:03}-{hashlib.sha256(picture.read_bytes()).hexdigest()[:10]}{picture.suffix}"
        for number, section in enumerate(notes.sections, 1)
        if (picture := section.picture)
    }
    with ExitStack() as undo:
        if places and not folder.exists():
            undo.callback(shutil.rmtree, folder, ignore_errors=True)
        for picture, place in places.items():
            if not place.exists():
                Destination(place).save(picture.read_bytes())
                undo.callback(place.unlink)
        export.deliver(_format_markdown(notes, target.parent, places))
        undo.pop_all()
    export.report.picture_folder = folder if places else None


def _format_markdown(notes: Notes, folder: Path, pictures: Mapping[Path, Path]) -> Iterator[str]:
    """Yield notes for a file in `folder`. `pictures` gives the place of each section's picture."""
    yield f"# {_escape(notes.title)}\n"
    for number, section in enumerate(notes.sections, 1):
        if section.picture:
            yield f"\n## {number}. {_escape(section.heading) or clock(section.showings[0].link_time)}\n"
            yield f"\n![Picture {number}]({_relative_url(pictures[section.picture], folder)})\n"
        yield from _format_section(notes, section, folder)


def _format_section(notes: Notes, section: NoteSection, folder: Path) -> Iterator[str]:
    if section.picture:
        links = [_link(notes, folder, str(showing.span), showing.link_time) for showing in section.showings]
        yield f"\nShown at {', '.join(links)}\n"
    if text := sanitize(section.screen_text):
        fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
        yield f"\n{fence}text\n{text}\n{fence}\n"
    for turn in (turn for showing in section.showings for turn in showing.turns):
        speaker = f"**{_escape(turn.speaker)}**: " if notes.shows_speakers else ""
        yield f"\n{_link(notes, folder, clock(turn.start), turn.start)} {speaker}{_escape(turn.text)}\n"


def _link(notes: Notes, folder: Path, text: str, seconds: float) -> str:
    url = quote(jump_link(notes.location, seconds), _URL_PUNCTUATION)
    # Markdown viewers refuse file: links. Only a file on another Windows drive has no relative path.
    if not is_url(notes.location):
        with tolerate(ValueError):
            url = f"{_relative_url(Path(notes.location), folder)}#{url.rpartition('#')[2]}"
    return f"[{text}]({url})"


def _relative_url(path: Path, folder: Path) -> str:
    return quote(os.fsencode(Path(os.path.relpath(path, folder)).as_posix()))


def _escape(text: str) -> str:
    return _MARKDOWN_SIGN.sub(r"\\\g<0>", one_line(text))


def _encode_picture(path: Path) -> str:
    kind = "png" if path.suffix == ".png" else "jpeg"
    return f"data:image/{kind};base64,{base64.b64encode(path.read_bytes()).decode()}"
