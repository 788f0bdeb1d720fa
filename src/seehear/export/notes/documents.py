"""Notes as Markdown, and as one page that loads nothing and runs no script."""

import base64
import os
import re
from collections.abc import Iterator, Mapping
from importlib.resources import files
from pathlib import Path
from urllib.parse import quote

from seehear.diagnostics import tolerate
from seehear.export.notes.sections import Notes, NoteSection
from seehear.locations import is_url
from seehear.sources.links import jump_link
from seehear.text.quoting import one_line, sanitize
from seehear.timecode import clock

# Besides markup: "$" starts a formula on GitHub, and viewers make links of bare addresses.
_MARKDOWN_SIGN = re.compile(r"[\\`*_\[\]<>&#|~!$@]|:(?=//)|(?<=www)\.")
_URL_PUNCTUATION = "%/:?#&=@+,;"


def format_html(notes: Notes) -> Iterator[str]:
    from jinja2 import Environment

    environment = Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True, keep_trailing_newline=True)
    environment.filters |= {
        "clock": clock,
        "inert": sanitize,
        "link": lambda seconds: jump_link(notes.location, seconds),
        "data_url": _encode_picture,
    }
    template = files(__package__).joinpath("notes.html").read_text(encoding="utf-8")
    return environment.from_string(template).generate(notes=notes)


def format_markdown(notes: Notes, folder: Path, pictures: Mapping[Path, Path]) -> Iterator[str]:
    """Write notes for a file in `folder`. `pictures` gives the place of each section's picture."""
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
