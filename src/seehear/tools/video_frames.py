"""The tool that takes exact stills."""

import re
import unicodedata
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import takewhile
from typing import TYPE_CHECKING, Annotated, Any

from pydantic import BeforeValidator

from seehear.context import current_call
from seehear.errors import SeehearError, UsageError
from seehear.locations import Location
from seehear.operations import READS_FILES_OR_URLS, ResultBudget, call_text, from_setting, tool
from seehear.result import Picture, Result
from seehear.text.quoting import CLOSE, OPEN, one_line, sanitize, wrap_untrusted
from seehear.timecode import Time, parse_time, precise_clock

if TYPE_CHECKING:
    from seehear.frames.regions import Box
    from seehear.frames.stills import SavedFrame
    from seehear.sources.resolution import Source

MAX_STILLS = 8

# A comma parts two times, unless it is SRT's decimal mark.
_TIME_IN_LIST = re.compile(r"""\d+:\d\d:\d\d,\d{3}(?![\d:.])|[^,，;\[\]"']+""")
_END_ROUNDING_SECONDS = 0.05
# The server puts a line of its own before a result that is not finished.
_SERVER_NOTE = " " * 200
_TEXT_SHARE = 0.5


def _each_time(items: Sequence[Any]) -> list[Any]:
    parts = (_TIME_IN_LIST.findall(item) if isinstance(item, str) else [item] for item in items)
    return [part for found in parts for part in found if not isinstance(part, str) or part.strip()]


def _as_text(value: Any) -> Any:
    return ",".join(map(str, value)) if isinstance(value, list | tuple) else value


@tool(command="frames PATH", effects=READS_FILES_OR_URLS)
def video_frames(
    path: Location,
    at: Annotated[list[Time], BeforeValidator(_each_time)],
    crop: Annotated[str | None, BeforeValidator(_as_text)] = None,
    ocr: bool = from_setting("ocr", "ocr_stills"),
) -> Result:
    """See up to 8 exact, full-size stills of a video, after video_read or a search has given the times.

    Each is the frame that a player shows at that time, and is labelled with its own time.

    Args:
        path: File or URL.
        at: Times, as seconds or 1:30.
        crop: x,y,w,h in the video's pixels, for small text.
        ocr: Add each still's text.
    """
    from seehear.frames.stills import damage_reason, require_video, save_frames
    from seehear.sources.resolution import open_source

    if not 1 <= len(at) <= MAX_STILLS:
        raise UsageError("bad_argument", f"at takes 1 to {MAX_STILLS} times, not {len(at)}.")
    times, asked_box = [parse_time(time, "at") for time in at], _parse_crop(crop) if crop else None
    source = open_source(path)
    size = require_video(source)
    box = asked_box and _inside(asked_box, size)
    if max(times) > source.info.duration + _END_ROUNDING_SECONDS:
        late, length = precise_clock(max(times)), precise_clock(source.info.duration)
        raise SeehearError("bad_range", f"at ({late}) is past the end: the file lasts {length}.")
    stills = save_frames(source, times, crop=box)
    frames = [frame for frame in stills.frames if frame]
    if not frames:
        raise SeehearError("damaged_media", f"Cannot decode {source.location}. {damage_reason(stills.damaged)}")
    missing = [{"part": "frames", "reason": damage_reason(stills.damaged)}] if stills.damaged else []
    texts: list[str] = []
    if ocr:
        try:
            texts = _read_texts(source, frames, box, missing)
        except SeehearError as error:
            missing.append({"part": "text", "reason": error.message})
    return _result(source, frames, box, texts, missing, suggest_ocr=not ocr)


def _parse_crop(crop: str) -> "Box":
    numbers = re.split(r"[\s,]+", unicodedata.normalize("NFKC", crop).strip("[]() "))
    if len(numbers) == 4 and all(re.fullmatch(r"\d{1,9}(\.\d*)?", number) for number in numbers):
        x, y, width, height = (round(float(number)) for number in numbers)
        if width and height:
            return x, y, width, height
    raise UsageError("bad_crop", f"crop {crop!r:.100} is not x,y,w,h in whole pixels, such as 100,50,640,360.")


def _inside(box: "Box", size: tuple[int, int]) -> "Box":
    x, y, width, height = box
    if x >= size[0] or y >= size[1]:
        raise SeehearError("bad_crop", f"crop starts at {x},{y}, outside the picture, which is {size[0]}x{size[1]}.")
    return x, y, min(width, size[0] - x), min(height, size[1] - y)


def _read_texts(
    source: "Source", frames: "list[SavedFrame]", box: "Box | None", missing: list[dict[str, str]]
) -> list[str]:
    from seehear.ocr.pipeline import read_pictures

    def publish(texts: list[str]) -> None:
        if len(texts) < len(frames):
            current_call().publish(lambda: _result(source, frames, box, texts, missing, suggest_ocr=False))

    publish([])
    return read_pictures([frame.path for frame in frames], publish, owner=source.key)


def _result(
    source: "Source",
    frames: "list[SavedFrame]",
    box: "Box | None",
    texts: list[str],
    missing: list[dict[str, str]],
    *,
    suggest_ocr: bool,
) -> Result:
    budget, crop = ResultBudget.for_call(), box and ",".join(map(str, box))
    budget.reserve(_SERVER_NOTE)
    times = [precise_clock(frame.time) for frame in frames]
    count = f"{len(frames)} still{'s' if frames[1:] else ''}"
    lines = [f"{count} of {one_line(source.location)}, {frames[0].width}x{frames[0].height}"]
    lines[0] += f" (crop {crop}):" if crop else ":"
    lines += [f"{time}  {frame.path}" for time, frame in zip(times, frames, strict=True)]
    lines += [f"Missing ({part['part']}): {one_line(part['reason'])}" for part in missing]
    if suggest_ocr:
        again = call_text("video_frames", path=source.location, at=times, crop=crop, ocr=True)
        lines.append(f"To read {'them' if frames[1:] else 'it'} as text: {again}")
    lines = [budget.reserve(line) for line in lines]
    if texts:
        lines += _text_lines(source, times, texts, crop, budget)
    entries: list[dict[str, Any]] = [
        {"time": frame.time, "path": str(frame.path), "width": frame.width, "height": frame.height} for frame in frames
    ]
    for entry, text in zip(entries, texts, strict=False):
        entry["text"] = text
    data = {"status": "partial" if missing else "complete", "frames": entries, "missing": missing}
    return Result(data, "\n".join(lines), _pictures(frames, budget))


def _text_lines(
    source: "Source", times: list[str], texts: list[str], crop: str | None, budget: ResultBudget
) -> list[str]:
    """The texts that fit in their share of the room, and the call for the others."""
    share = ResultBudget(budget.tokens * _TEXT_SHARE, budget.chars)

    def rest(shown: int) -> str:
        again = call_text("video_frames", path=source.location, at=times[shown:], crop=crop, ocr=True)
        return f"The text of {len(times) - shown} more did not fit: {again}"

    clipped = "The first text goes on. Use crop to read the rest."
    share.reserve(f"{OPEN}\n{CLOSE}\n{clipped}\n{rest(0)}")
    blocks = [sanitize(f"[{time}] {text or '(no text)'}") for time, text in zip(times, texts, strict=False)]
    shown = list(takewhile(share.try_add, blocks))
    lines = [wrap_untrusted("\n".join(shown))] if shown else [wrap_untrusted(share.prefix(blocks[0])), clipped]
    if (count := max(len(shown), 1)) < len(blocks):
        lines.append(rest(count))
    return [budget.reserve(line) for line in lines]


def _pictures(frames: "list[SavedFrame]", budget: ResultBudget) -> list[Picture]:
    from seehear.media.pictures import picture_from_file

    if current_call().caller.face == "cli":
        return []
    pixels = budget.pixels_each(len(frames))
    with ThreadPoolExecutor(4) as pool:
        return list(pool.map(lambda frame: picture_from_file(frame.path, max_pixels=pixels), frames))
