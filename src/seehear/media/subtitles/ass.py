"""ASS and SSA, with their signs, karaoke and danmaku."""

import re
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

from seehear.diagnostics import tolerate
from seehear.media.subtitles.cues import ParsedCues, StyledCue
from seehear.media.subtitles.escapes import unescape
from seehear.text.quoting import quoted

_BLOCK = re.compile(r"(?<!\\)\{[^{}]*\}")
_DRAWING = re.compile(r"\\p[1-9]")
_PLACED = re.compile(r"\\(?:pos|move)\(")
_MOVE = re.compile(r"\\move\(" + r"\s*,".join([r"\s*(-?\d{1,9})(?:\.\d*)?"] * 4))
# Danmaku is at least this share or this many of a track's events. A film has a few notices that scroll.
_FLYING_SHARE = 1 / 3
_FLYING_COUNT = 20
_MIN_FLIGHT_PIXELS = 300
_SIGN_STYLE = re.compile(r"sign|title|song|kara|lyric|romaji|^(?:op|ed)(?![a-z])|标题|注释|屏幕|歌词", re.IGNORECASE)
_SUBTITLE_STYLE = re.compile(r"sub ?title", re.IGNORECASE)
_EVENT = re.compile(r"\s{0,99}(?:Dialogue|Comment):")
_EVENT_COMMAS = 9
_MAX_SYLLABLE_LETTERS = 6
_MIN_SYLLABLES = 4
_SYLLABLE_SECONDS = 1.0
_MAX_QUOTED = 60


@dataclass(frozen=True)
class AssEvent:
    start: float
    end: float
    style: str
    effect: str
    markup: str
    is_comment: bool = False

    @property
    def text(self) -> str:
        """Its words. A drawing has none."""
        if _DRAWING.search(self.markup):
            return ""
        text = _BLOCK.sub("", self.markup).replace(r"\{", "{").replace(r"\}", "}")
        return unescape(text.replace(r"\h", " ").replace(r"\n", " ").replace(r"\N", "\n"))


def parse_ass(text: str) -> ParsedCues:
    lines = {number: line.strip() for number, line in enumerate(text.split("\n"), 1) if _EVENT.match(line)}
    bad_cues = []
    if (events := _parse_events(list(lines.values()))) is None:
        events = []
        for number, line in lines.items():
            if (found := _parse_events([line])) is None and line.startswith("Dialogue"):
                bad_cues.append(f"line {number} ({quoted(line[:_MAX_QUOTED])})")
            events += found or []
    parsed = select_lines(events)
    parsed.bad_cues = bad_cues
    return parsed


def select_lines(events: list[AssEvent]) -> ParsedCues:
    """Return the events that are lines of text, without danmaku or the syllables that karaoke draws one by one.

    Aegisub keeps the whole line as a comment with the effect `karaoke`, and marks what it made from it with `fx`.
    """
    sung = [event for event in events if event.is_comment and event.effect.lower() == "karaoke"]
    sung_styles = {event.style for event in sung}
    shown = [
        event
        for event in events
        if not event.is_comment and event.text.strip() and not (event.effect == "fx" and event.style in sung_styles)
    ]
    comments = _find_danmaku(shown)
    fragments = set(_find_syllables([event for event in shown if event not in comments]))
    cues = [
        StyledCue(event.start, event.end, event.text, event.markup, _is_sign(event))
        for event in [*sung, *shown]
        if event not in fragments and event not in comments
    ]
    left_out = {"viewers' comments (danmaku)": comments, "karaoke syllables, drawn one by one,": fragments}
    note = " ".join(f"{len(events)} {name} were left out." for name, events in left_out.items() if events)
    return ParsedCues(cues, note=note or None)


def _find_danmaku(events: list[AssEvent]) -> set[AssEvent]:
    """Return viewers' comments. Most fly across the picture, and the others are pinned to a place in it."""
    flying = sum(map(_flies_across, events))
    is_danmaku = flying >= min(_FLYING_SHARE * len(events), _FLYING_COUNT)
    return {event for event in events if is_danmaku and _PLACED.search(event.markup)}


def _flies_across(event: AssEvent) -> bool:
    if event.effect == "fx" or not (move := _MOVE.search(event.markup)):
        return False
    x, y, end_x, end_y = map(int, move.groups())
    return y == end_y and min(x, end_x) <= 0 and abs(x - end_x) >= _MIN_FLIGHT_PIXELS


def _parse_events(lines: list[str]) -> list[AssEvent] | None:
    """Return None if any line is unreadable. The styles are left out, so that a bad one spoils nothing."""
    import pysubs2

    if all(line.count(",") >= _EVENT_COMMAS for line in lines):
        with tolerate(pysubs2.Pysubs2Error, ValueError, LookupError), warnings.catch_warnings(action="ignore"):
            return [
                AssEvent(event.start / 1000, event.end / 1000, event.style, event.effect, event.text, event.is_comment)
                for event in pysubs2.SSAFile.from_string("\n".join(["[Events]", *lines, ""]), "ass").events
            ]
    return None


def _find_syllables(events: list[AssEvent]) -> Iterator[AssEvent]:
    """Yield the events that each place a few letters, in quick succession."""
    candidates = sorted(filter(_is_syllable, events), key=lambda event: (event.style, event.start))
    for _, styled in groupby(candidates, lambda event: event.style):
        runs: list[list[AssEvent]] = []
        for event in styled:
            if not runs or event.start - runs[-1][-1].start > _SYLLABLE_SECONDS:
                runs.append([])
            runs[-1].append(event)
        for run in runs:
            # Words that appear together are the labels of a chart or a menu.
            is_sung = len({event.start for event in run}) >= _MIN_SYLLABLES <= len({event.text for event in run})
            yield from (event for event in run if is_sung or event.effect == "fx")


def _is_syllable(event: AssEvent) -> bool:
    text = event.text.strip()
    is_drawn = event.effect == "fx" or bool(_PLACED.search(event.markup))
    return is_drawn and len(text) <= _MAX_SYLLABLE_LETTERS and " " not in text


def _is_sign(event: AssEvent) -> bool:
    return bool(_PLACED.search(event.markup) or _SIGN_STYLE.search(_SUBTITLE_STYLE.sub("", event.style)))
