"""Leaving seehear's own page out of a recording that was started from it."""

import re
from collections.abc import Sequence
from dataclasses import replace

from seehear.ocr.doubts import without_marks
from seehear.skills.prompts import Prompts
from seehear.skills.screens import Row, Screen
from seehear.text.writing import HAN

_ADDRESS = re.compile(r":\d+/#/recordings")
_TITLE = re.compile(r"[·•.-]\s*seehear\b")
_BRAND = re.compile(r"\S{0,2}\s*seehear\b")
# By then the page and the browser's sharing bar have shown all their words, and nobody has begun the task.
_OPENING_SECONDS = 2.0
# The share of a row's pieces that the opening had. Icons and covered ends make up the rest.
_KNOWN_SHARE = 0.6


def hide_own_page(screens: Sequence[Screen], prompts: Prompts) -> list[Screen]:
    """Take the page's rows out of the screens that show it. Its words are learnt where it first shows."""
    showing = [screen for screen in screens if _shows_page(screen)]
    opening = [screen for screen in showing if screen.time <= showing[0].time + _OPENING_SECONDS]
    known = {piece for screen in opening for row in screen.rows for piece in _list_pieces(row.text)}

    def is_new(row: Row) -> bool:
        pieces = _list_pieces(row.text)
        return len(pieces & known) < _KNOWN_SHARE * len(pieces)

    def hide(screen: Screen) -> Screen:
        at_prompts = [row for row in screen.rows if prompts.strip_prompt(row.text) is not None]
        rows = tuple(row for row in screen.rows if is_new(row) or any(at.shares_window_with(row) for at in at_prompts))
        return replace(screen, rows=rows, shows_own_page=True)

    return [hide(screen) if _shows_page(screen) else screen for screen in screens]


def _shows_page(screen: Screen) -> bool:
    # The title alone may be that of a tab in the background.
    texts = [row.text.strip() for row in screen.rows]
    return any(map(_ADDRESS.search, texts)) or (any(map(_TITLE.search, texts)) and any(map(_BRAND.match, texts)))


def _list_pieces(text: str) -> set[str]:
    """Return the Chinese characters of a text, and its runs of three other letters."""
    return {*HAN.findall(text), *re.findall(r"(?=([a-z]{3}))", without_marks(text).casefold())}
