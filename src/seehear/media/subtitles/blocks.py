"""SRT, WebVTT and SBV: blocks of a timing line and its text.

pysubs2 takes any line with two times in it for a timing, and a mistyped timing for words, so these are read here.
"""

import html
import re
from dataclasses import dataclass, field

from seehear.media.subtitles.cues import ParsedCues, StyledCue
from seehear.media.subtitles.escapes import unescape
from seehear.text.quoting import quoted

# Only the tags that subtitle formats define, so that `List<int>` in a caption stays.
_MARKUP = re.compile(
    r"</?(?:[bius]|c|v|br|em|font|lang|ruby|span|strong)(?:[\s./][^<>\n]{0,200})?>|<rt>[^<\n]{0,200}(?:</rt>)?"
    r"|\{\\[^{}\n]{0,400}\}|<(?:\d{1,4}:)?\d\d:\d\d\.\d{3}>",
    re.IGNORECASE,
)
_VOICE = re.compile(r"<v(?:\.[^\s<>]{1,99})?[ \t]{1,9}([^<>\n]{1,99})>")
_LINE_BREAK = re.compile(r"\\N|<br\s?/?>|\[br\]", re.IGNORECASE)
_ENTITY = re.compile(r"&#?\w{1,8};")

# Times typed by hand or by a model may lack hours or milliseconds.
_TIME = r"(-?)(?:(\d{1,3})[:：])?(\d{1,3})[:：](\d{1,2})(?:[.,:，] ?(\d{1,3})\d{0,6})?"
_FULL_TIME = r"(-?)(\d{1,3}):(\d\d):(\d\d)[.,](\d{1,3})"
_ARROW_TIMING = re.compile(
    rf"(?:\d{{1,6}}\s{{1,9}})?\[?{_TIME}\s{{0,9}}(?:[-–—]{{1,3}} ?[>＞]|→)\s{{0,9}}{_TIME}\]?(\s.*)?"
)
# Without an arrow, as in SBV, only two whole times alone on their line are a timing.
_BARE_TIMING = re.compile(rf"{_FULL_TIME}[\s,~>–—-]{{1,9}}{_FULL_TIME}()")
_SETTINGS = re.compile(r"(?:^|\s)(?:align|line|position|region|size|vertical|[XY][12]):\S*")
_MISTYPED_TIMING = re.compile(
    r"\S{0,4}[:：]\S{1,14}\s{0,9}--?>.{0,80}|.{0,14}-->\s?\d{1,3}:\S{1,14}|\S{1,3}:\S\S:\S\S\.\S{3},\S{8,14}"
)
_NUMBER = re.compile(r"[0-9]{1,9}")
_MAX_QUOTED = 60


@dataclass
class _Block:
    """A cue in the making. One whose timing is unreadable has no `times`, and its text goes to no other."""

    times: tuple[float, float] | None
    lines: list[str] = field(default_factory=list)


def parse_blocks(text: str, *, is_vtt: bool) -> ParsedCues:
    """Read the cues of SRT, SBV or WebVTT, in which alone a blank line ends a cue's text."""
    parsed = ParsedCues()
    blocks = [_Block(None)]
    raw_lines = text.replace("\ufeff", "").split("\n")
    lines = [line.strip() for line in raw_lines]
    next_number = None
    for index, line in enumerate(lines):
        following = lines[index + 1] if index + 1 < len(lines) else ""
        starts_block = index == 0 or not lines[index - 1]
        if timing := _match_timing(line):
            blocks.append(_Block(_read_times(timing), [_SETTINGS.sub("", timing[11] or "")]))
        elif _is_mistyped_timing(line):
            blocks.append(_Block(None))
            parsed.bad_cues.append(f"line {index + 1} ({quoted(line[:_MAX_QUOTED])})")
        elif _NUMBER.fullmatch(line) and _is_cue_number(lines, index):
            next_number = int(line) + 1
        elif starts_block and following and line == str(next_number):
            blocks.append(_Block(None))
            parsed.bad_cues.append(f"line {index + 2} ({quoted(following[:_MAX_QUOTED])})")
            next_number = int(line) + 1
        # YouTube puts a line of one space after the timing. Later, it is one that an editor left for a blank line.
        elif is_vtt and not line and (not raw_lines[index] or len(blocks[-1].lines) > 1):
            blocks.append(_Block(None))
        else:
            blocks[-1].lines.append(line)
    for block in blocks:
        if block.times:
            markup = "\n".join(block.lines).strip()
            parsed.cues.append(StyledCue(*block.times, strip_markup(markup), markup))
    return parsed


def strip_markup(text: str) -> str:
    """Return the words of text with HTML-like tags. A WebVTT voice becomes a name before them."""
    text = _MARKUP.sub("", _VOICE.sub(r"\1: ", _LINE_BREAK.sub("\n", text)))
    return unescape(_ENTITY.sub(lambda entity: html.unescape(entity[0]), text))


def _match_timing(line: str) -> re.Match[str] | None:
    return _ARROW_TIMING.fullmatch(line) or _BARE_TIMING.fullmatch(line)


def _is_mistyped_timing(line: str) -> bool:
    return bool(_MISTYPED_TIMING.fullmatch(line)) and sum(map(str.isdigit, line)) >= 4


def _is_cue_number(lines: list[str], index: int) -> bool:
    """Tell a cue's number from a last line of digits, such as a year."""
    starts_block = index == 0 or not lines[index - 1]
    # Some editors double every line end.
    following = lines[index + 1 : index + (3 if starts_block and not _is_only_text(lines, index) else 2)]
    line = next(filter(None, following), "")
    return bool(_match_timing(line)) or _is_mistyped_timing(line)


def _is_only_text(lines: list[str], index: int) -> bool:
    return index >= 2 and bool(_match_timing(lines[index - 2]))


def _read_times(timing: re.Match[str]) -> tuple[float, float]:
    fields = timing.groups("0")
    start, end = (
        0.0 if sign == "-" else int(hours) * 3600 + int(minutes) * 60 + float(f"{seconds}.{fraction}")
        for sign, hours, minutes, seconds, fraction in (fields[:5], fields[5:10])
    )
    return start, end
