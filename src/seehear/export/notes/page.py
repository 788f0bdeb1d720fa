"""Notes as one web page. It loads nothing but the medium, which it plays when a time is clicked."""

import base64
import hashlib
import os
import re
from collections.abc import Iterator
from importlib.resources import files
from pathlib import Path
from urllib.parse import quote

from seehear.export.notes.pipeline import gather_notes
from seehear.export.notes.sections import Notes, split_paragraphs
from seehear.export.request import Export
from seehear.locations import is_url
from seehear.sources.links import jump_link
from seehear.text.quoting import sanitize
from seehear.timecode import clock


def write_html(export: Export) -> None:
    export.deliver(format_page(gather_notes(export)))


def format_page(notes: Notes) -> Iterator[str]:
    from jinja2 import Environment

    environment = Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True, keep_trailing_newline=True)
    environment.filters |= {
        "clock": clock,
        "inert": sanitize,
        "paragraphs": split_paragraphs,
        "link": lambda seconds: time_link(notes, seconds),
        "data_url": _encode_picture,
    }
    player = None if is_url(notes.location) else _describe_player(Path(notes.location))
    return environment.from_string(_read_part("notes.html")).generate(notes=notes, player=player)


def time_link(notes: Notes, seconds: float, player_page: str = "") -> str:
    """Return a link to a moment: on the medium's site, or for a file in the page that plays it."""
    return jump_link(notes.location, seconds) if is_url(notes.location) else f"{player_page}#t={int(seconds)}"


def _describe_player(medium: Path) -> dict[str, str]:
    """Return the script and where it is to look. Notes are shared, so a path in a home folder starts below it."""
    script = _read_part("player.js")
    home = re.escape(Path.home().resolve().as_posix())
    path, in_home = re.subn(rf"^(?:{home}|.*?/(?:home|Users)/[^/]+)/", "", medium.as_posix())
    return {
        "script": script,
        "digest": base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        "name": medium.name,
        "path": quote(os.fsencode(path.lstrip("/"))),
        "address": "" if in_home else medium.as_uri(),
    }


def _read_part(name: str) -> str:
    return files(__package__).joinpath(name).read_text(encoding="utf-8")


def _encode_picture(path: Path) -> str:
    kind = "png" if path.suffix == ".png" else "jpeg"
    return f"data:image/{kind};base64,{base64.b64encode(path.read_bytes()).decode()}"
