"""Finding fonts on this machine that have a text's characters, and laying out a row in them."""

import logging
import os
import re
import sys
import unicodedata
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import Literal

from PIL import ImageFont, features

from seehear.errors import ErrorCode, SeehearError
from seehear.text.quoting import quoted
from seehear.text.writing import HAN, KANA

Font = ImageFont.FreeTypeFont
Direction = Literal["rtl", "ltr"] | None
"""That of a row. None where its letters need no shaping, for which Pillow may lack the library."""

# File names and faces, as Windows, macOS and Linux have them. Any other font is tried after these.
_WESTERN = [("arial.ttf", 0), ("helvetica.ttc", 0), ("notosans-regular.ttf", 0), ("dejavusans.ttf", 0)]
_CHINESE = [
    ("msyh.ttc", 0),
    ("simhei.ttf", 0),
    ("msjh.ttc", 0),
    ("hiragino sans gb.ttc", 0),
    ("stheiti medium.ttc", 1),
    ("notosanscjk-regular.ttc", 2),
    ("wqy-microhei.ttc", 0),
    ("wqy-zenhei.ttc", 0),
]
_JAPANESE = [("yugothm.ttc", 0), ("meiryo.ttc", 0), ("ヒラギノ角ゴシック w4.ttc", 0), ("notosanscjk-regular.ttc", 0)]
_OTHER = [("malgun.ttf", 0), ("applesdgothicneo.ttc", 0), ("segoeui.ttf", 0), ("arial unicode.ttf", 0)]

# Hebrew, Arabic and the scripts of India, whose letters must be reordered or joined.
_SHAPED = re.compile(r"[\u0590-\u0dff\ufb1d-\ufdff\ufe70-\ufefc]")
# They join, part or order shaped letters, and are not drawn.
_SHAPING_MARKS = "\u200c\u200d\u200e\u200f"
_STRONG_DIRECTIONS: dict[str, Direction] = {"L": "ltr", "R": "rtl", "AL": "rtl"}
_UNASSIGNED = "\U0010fffe"
_MAX_NAMED = 8

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Run:
    """A part of a row in one font, with the row's direction."""

    font: Font
    text: str
    direction: Direction

    @property
    def width(self) -> float:
        return self.font.getlength(self.text, direction=self.direction)


def choose_fonts(text: str, size: int) -> dict[str, Font]:
    """Return a font for each visible character of `text`, or raise `no_font`."""
    if _SHAPED.search(text) and not features.check("raqm"):
        raise SeehearError(
            ErrorCode.NO_FONT,
            "This script cannot be drawn without the FriBiDi library. Install it, or export the subtitles as .srt.",
        )
    lacking = {character for character in text if is_visible(character)}
    chosen: dict[str, Font] = {}
    for font in _load_fonts(text, size):
        chosen |= {each: font for each in lacking if _has_glyph(font, each)}
        lacking -= chosen.keys()
        if not lacking:
            return chosen
    raise SeehearError(
        ErrorCode.NO_FONT,
        f"No font on this machine has the characters {quoted(''.join(sorted(lacking)[:_MAX_NAMED]))}. "
        "Install one that does, such as Noto Sans CJK for Chinese, or export the subtitles as .srt.",
    )


def find_direction(row: str) -> Direction:
    """Return the direction of most of a row's letters, so that a Latin name at its start does not turn it round."""
    if not _SHAPED.search(row):
        return None
    directions = _list_directions(row)
    return "rtl" if directions.count("rtl") >= directions.count("ltr") else "ltr"


def lay_out(row: str, fonts: Mapping[str, Font], direction: Direction) -> list[Run]:
    """Split a row where its font changes, and return the parts from left to right. Pillow orders what is in each."""
    font = next(iter(fonts.values()))
    characters = []
    for character in row:
        # Spaces, digits and marks stay in the font before them if they can, and so in its run.
        if is_visible(character) and (character.isalpha() or not _has_glyph(font, character)):
            font = fonts[character]
        if is_visible(character) or character.isspace() or (direction and character in _SHAPING_MARKS):
            characters.append((font, character))
    directed = []
    own = direction
    for font, same in groupby(characters, itemgetter(0)):
        text = "".join(character for _, character in same)
        own = next(iter(_list_directions(text)), own)
        directed.append((own, Run(font, text, direction)))
    groups = [[run for _, run in same][:: -1 if own == "rtl" else 1] for own, same in groupby(directed, itemgetter(0))]
    return [run for group in groups[:: -1 if direction == "rtl" else 1] for run in group]


def _list_directions(text: str) -> list[Direction]:
    return [direction for each in text if (direction := _STRONG_DIRECTIONS.get(unicodedata.bidirectional(each)))]


def _has_glyph(font: Font, character: str) -> bool:
    # A font draws its placeholder for whatever it lacks. macOS's LastResort has only placeholders.
    return _draw_glyph(font, character) not in (_draw_glyph(font, _UNASSIGNED), None)


def is_visible(character: str) -> bool:
    return unicodedata.category(character)[0] not in "CZ" and not "\ufe00" <= character <= "\ufe0f"


def _draw_glyph(font: Font, character: str) -> bytes | None:
    try:
        return bytes(font.getmask(character)) or None
    except OSError as error:
        _log.debug("Cannot draw with the font %s: %s", font.getname()[0], error)
        return None


def _load_fonts(text: str, size: int) -> Iterator[Font]:
    files = {
        unicodedata.normalize("NFC", path.name).lower(): path
        for folder in _list_font_folders()
        for path in sorted(folder.rglob("*.[oOtT][tT][fFcC]"))
        if not path.name.startswith("LastResort")
    }
    # The three scripts draw some Han characters differently.
    own = _JAPANESE if KANA.search(text) else _CHINESE if HAN.search(text) else []
    others = sorted(files, key=lambda name: ("sans" not in name, "regular" not in name, len(name)))
    for name, face in dict.fromkeys([*own, *_WESTERN, *_CHINESE, *_OTHER, *((name, 0) for name in others)]):
        if name in files:
            try:
                yield ImageFont.FreeTypeFont(files[name], size, face)
            except OSError as error:
                _log.debug("Cannot load the font %s: %s", files[name], error)
    if isinstance(built_in := ImageFont.load_default(size), ImageFont.FreeTypeFont):
        yield built_in


def _list_font_folders() -> list[Path]:
    home = Path.home()
    if sys.platform == "win32":
        own = Path(os.environ.get("LOCALAPPDATA", home), "Microsoft", "Windows", "Fonts")
        folders = [Path(os.environ.get("WINDIR", "C:/Windows"), "Fonts"), own]
    elif sys.platform == "darwin":
        folders = [Path("/System/Library/Fonts"), Path("/Library/Fonts"), home / "Library/Fonts"]
    else:
        roots = (os.environ.get("XDG_DATA_DIRS") or "/usr/local/share:/usr/share").split(":")
        own_root = os.environ.get("XDG_DATA_HOME") or home / ".local/share"
        folders = [*(Path(root, "fonts") for root in (*roots, own_root)), home / ".fonts"]
    return folders
