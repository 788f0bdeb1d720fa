"""Times as people type and read them."""

import math
import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass

from seehear.errors import ErrorCode, SeehearError, UsageError

Time = float | str
"""Seconds, or text such as `1:30`, `00:01:30.5` and `1m30s`."""

_NUMBER = r"\d+(?:\.\d*)?|\.\d+"
# The comma is SRT's decimal mark.
_CLOCK = re.compile(r"(?:(\d+):(?=[0-5]?\d:))?(\d+):([0-5]?\d(?:[.,]\d+)?)")
_UNITS = re.compile(
    rf"(?:({_NUMBER})\s*(?:h|小时|时)\s*)?(?:({_NUMBER})\s*(?:min|m|分钟|分)\s*)?(?:({_NUMBER})\s*(?:sec|s|秒)?)?"
)


@dataclass(frozen=True, order=True)
class Span:
    """A stretch of a medium, in seconds from its start."""

    start: float
    end: float

    @property
    def seconds(self) -> float:
        return self.end - self.start

    def shift(self, seconds: float) -> "Span":
        return Span(self.start + seconds, self.end + seconds)

    def without(self, holes: Iterable["Span"]) -> list["Span"]:
        """Return the parts that `holes`, which are separate and in order, leave of it."""
        inner = (min(max(time, self.start), self.end) for hole in holes for time in (hole.start, hole.end))
        edges = [self.start, *inner, self.end]
        return [part for part in map(Span, edges[::2], edges[1::2]) if part.seconds > 0]

    def __str__(self) -> str:
        return f"{clock(self.start)}-{clock(self.end)}"


def parse_time(value: Time, name: str = "time") -> float:
    """Read a time as seconds. `name` is the argument to blame."""
    seconds = _seconds_in(value) if isinstance(value, str) else float(value)
    if not math.isfinite(seconds) or seconds < 0:
        raise UsageError(
            ErrorCode.BAD_TIME, f"{name} {value!r} is not a time. Write it as 90, 1:30, 00:01:30.5 or 1m30s."
        )
    return seconds


def count_from_end(value: Time | None, duration: float, name: str = "start") -> Time | None:
    """Turn a negative time, such as -30 or -1:30, into seconds from the start. Any other is left as it is."""
    if (text := unicodedata.normalize("NFKC", str(value)).strip()).startswith(("-", "−")):
        return round(max(duration - parse_time(text[1:], name), 0.0), 3)
    return value


def _seconds_in(text: str) -> float:
    # NFKC folds the full-width digits and colons of Chinese keyboards.
    text = unicodedata.normalize("NFKC", text).strip().lower()
    match = _CLOCK.fullmatch(text) or _UNITS.fullmatch(text)
    if not match or not any(match.groups()):
        return math.nan
    hours, minutes, seconds = (float((part or "0").replace(",", ".")) for part in match.groups())
    return hours * 3600 + minutes * 60 + seconds


def parse_span(
    start: Time | None, end: Time | None, duration: float, names: tuple[str, str] = ("start", "end")
) -> Span:
    """Return the part of a medium that two optional times select. An end past the medium's is its end."""
    first = 0.0 if start is None else parse_time(start, names[0])
    last = math.inf if end is None else parse_time(end, names[1])
    if last <= first:
        raise SeehearError(
            ErrorCode.BAD_RANGE,
            f"{names[1]} ({precise_clock(last)}) must be after {names[0]} ({precise_clock(first)}).",
        )
    if first > 0 and first >= duration:
        raise SeehearError(
            ErrorCode.BAD_RANGE,
            f"{names[0]} ({precise_clock(first)}) is past the end: the file lasts {precise_clock(duration)}.",
        )
    return Span(first, min(last, duration))


def merge_spans(spans: list[Span], max_gap: float = 0.0) -> list[Span]:
    """Join the spans that overlap or lie within `max_gap` of each other, in order."""
    merged: list[Span] = []
    for span in sorted(spans):
        if merged and span.start - merged[-1].end <= max_gap:
            merged[-1] = Span(merged[-1].start, max(merged[-1].end, span.end))
        else:
            merged.append(span)
    return merged


def clock(seconds: float) -> str:
    """Format a time as a player shows it: `1:30`, or `1:01:30` past an hour."""
    minutes, second = divmod(int(seconds), 60)
    hours, minute = divmod(minutes, 60)
    return f"{hours}:{minute:02}:{second:02}" if hours else f"{minute}:{second:02}"


def precise_clock(seconds: float, decimals: int = 3) -> str:
    """Format a time with the decimals that are not zero: `1:30.5`."""
    whole, fraction = f"{seconds:.{decimals}f}".split(".")
    return f"{clock(int(whole))}.{fraction}".rstrip("0").rstrip(".")
