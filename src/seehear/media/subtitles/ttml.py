"""TTML and its forerunner DFXP. pysubs2 reads neither the ticks and frames of real files nor the older namespace."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from seehear.errors import ErrorCode, SeehearError
from seehear.media.subtitles.cues import MAX_SECONDS, ParsedCues, StyledCue
from seehear.text.quoting import quoted

_CLOCK_TIME = re.compile(r"(?:(\d{1,4}):)?(\d{1,2}):(\d{1,2}(?:[.,]\d{1,9})?)(?::(\d{1,3})(?:\.\d+)?)?")
_OFFSET_TIME = re.compile(r"(\d{1,18}(?:\.\d{1,9})?)(h|ms|m|s|f|t)?")
# The text is decoded already, whatever encoding its declaration names.
_DECLARATION = re.compile(r"^\s*<\?xml[^>]*>")
_BARE_AMPERSAND = re.compile(r"&(?!(?:amp|lt|gt|quot|apos|#\d+|#x[0-9a-fA-F]+);)")
_READINGS = ("text", "textContainer", "delimiter")
_MAX_DEPTH = 100
_MAX_QUOTED = 40


@dataclass(frozen=True)
class _Rates:
    frames: float
    ticks: float


def parse_ttml(text: str) -> ParsedCues:
    """Read the paragraphs. Those before a break in the XML are kept."""
    parsed = ParsedCues()
    parser: ElementTree.XMLPullParser[Element] = ElementTree.XMLPullParser(["start"])
    # With every other ampersand escaped, no entity can be expanded.
    parser.feed(_BARE_AMPERSAND.sub("&amp;", _DECLARATION.sub("", text.replace("&nbsp;", " "))))
    elements: list[Element] = []
    try:
        elements.extend(event[-1] for event in parser.read_events() if isinstance(event[-1], Element))
        parser.close()
    except ElementTree.ParseError as error:
        parsed.bad_cues.append(f"line {error.position[0]} (broken XML) and all after it")
    if not elements or _get_name(elements[0]) != "tt":
        raise SeehearError(ErrorCode.NOT_SUBTITLES, "It is XML, but not TTML.")
    rates = _read_rates(elements[0])
    for body in (child for child in elements[0] if _get_name(child) == "body"):
        _add_cues(body, (0.0, math.inf), rates, parsed, 0)
    return parsed


def _add_cues(element: Element, parent: tuple[float, float], rates: _Rates, parsed: ParsedCues, depth: int) -> float:
    """Add the cues within an element, whose times count from its parent's start, and return its end."""
    try:
        start, end = _read_interval(element, parent, rates)
        if depth > _MAX_DEPTH:
            raise ValueError
    except ValueError:
        parsed.bad_cues.append(quoted("".join(element.itertext()).strip()[:_MAX_QUOTED]))
        return parent[0]
    is_timed_within = end == math.inf and any(child.get("end") or child.get("dur") for child in element)
    if _get_name(element) in ("p", "span") and not is_timed_within:
        text = "".join(_read_text(element, depth))
        parsed.cues.append(StyledCue(start, start if end == math.inf else end, text))
        return parsed.cues[-1].end
    reached = start
    for child in element:
        if _get_name(child) in ("div", "p", "span"):
            origin = reached if element.get("timeContainer") == "seq" else start
            reached = _add_cues(child, (origin, end), rates, parsed, depth + 1)
    return reached if end == math.inf else end


def _read_interval(element: Element, parent: tuple[float, float], rates: _Rates) -> tuple[float, float]:
    origin, parent_end = parent
    start = origin + _read_time(element.get("begin", "0s"), rates)
    if end := element.get("end"):
        # Apple's lyrics give a paragraph the same absolute times as its division, against the standard.
        if origin + _read_time(end, rates) > parent_end >= _read_time(end, rates) and start >= 2 * origin:
            return start - origin, _read_time(end, rates)
        return start, origin + _read_time(end, rates)
    return start, start + _read_time(duration, rates) if (duration := element.get("dur")) else parent_end


def _read_time(expression: str, rates: _Rates) -> float:
    seconds = math.inf
    if clock := _CLOCK_TIME.fullmatch(expression.strip()):
        hours, minutes, seconds, frames = (float(field.replace(",", ".")) for field in clock.groups("0"))
        seconds += hours * 3600 + minutes * 60 + frames / rates.frames
    elif offset := _OFFSET_TIME.fullmatch(expression.strip()):
        units = {"h": 3600, "m": 60, "s": 1, "ms": 0.001, "f": 1 / rates.frames, "t": 1 / rates.ticks}
        seconds = float(offset[1]) * units[offset[2] or "s"]
    if seconds > MAX_SECONDS:
        raise ValueError(expression)
    return seconds


def _read_rates(root: Element) -> _Rates:
    def read_numbers(name: str) -> list[int]:
        return [int(number) for number in re.findall(r"[1-9]\d{0,11}", _get_attribute(root, name))]

    numerator, denominator, *_ = [*read_numbers("frameRateMultiplier"), 1, 1]
    stated = [rate * numerator / denominator for rate in read_numbers("frameRate")]
    return _Rates(frames=[*stated, 30][0], ticks=[*read_numbers("tickRate"), *stated, 1][0])


def _read_text(element: Element, depth: int) -> Iterator[str]:
    yield re.sub(r"\s+", " ", element.text or "")
    for child in element:
        if _get_name(child) == "br":
            yield "\n"
        elif _get_name(child) == "span" and _get_attribute(child, "ruby") not in _READINGS and depth < _MAX_DEPTH:
            yield from _read_text(child, depth + 1)
        yield re.sub(r"\s+", " ", child.tail or "")


def _get_name(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def _get_attribute(element: Element, name: str) -> str:
    return next((value for key, value in element.items() if key.rpartition("}")[2] == name), "")
