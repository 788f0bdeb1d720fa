"""One page of a capture's frames, as `screen_capture` and `screen_frames_read` return it."""

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path
from typing import Any

from seehear.context import current_call
from seehear.errors import SeehearError
from seehear.media.pictures import picture_from_file
from seehear.operations import ResultBudget, call_text
from seehear.result import Picture, Result
from seehear.screen.capture.captures import Capture, CapturedFrame, frame_texts
from seehear.text.quoting import wrap_untrusted

_LINE_TOKENS = 100
_CUT = "The rest of its text does not fit. Capture a smaller region."
_LOST = "Its file is gone or damaged. Capture again."


@dataclass(frozen=True)
class CapturePageRequest:
    offset: int = 0
    count: int = 20
    changes_only: bool = False
    ocr: bool = False


@dataclass(frozen=True)
class _FrameItem:
    frame: CapturedFrame
    is_only_named: bool
    picture: Picture | None = None
    text: str | None = None

    @property
    def is_lost(self) -> bool:
        return not self.is_only_named and self.picture is None


def capture_page(
    capture: Capture, request: CapturePageRequest, heading: Sequence[str], sheet: Path | None = None
) -> Result:
    """As many of the requested frames as fit, and always one, so that paging moves on."""
    budget = ResultBudget.for_call() if current_call().caller.face == "mcp" else ResultBudget(images=request.count + 1)
    heading = [*heading, f"Overview sheet: {sheet}"] if sheet else heading
    budget.reserve("\n".join([*heading, *_ending(capture, request, request.offset)]) + " " * 20)
    images = [picture_from_file(sheet, max_pixels=budget.pixels_each(2, _LINE_TOKENS))] if sheet else []
    for image in images:
        budget.try_add_image(image.width, image.height)
    items, missing = _pictured(capture, request, copy(budget)), []
    if request.ocr:
        try:
            items = _with_texts(items)
        except SeehearError as error:
            missing.append({"part": "text", "reason": budget.reserve(error.message)})
    while len(items) > 1 and not _fits(items, copy(budget)):
        items.pop()
    lines = _lines(items) if _fits(items, copy(budget)) else _cut_lines(items[0], budget)
    lines += [f"The text was not read: {part['reason']}" for part in missing]
    missing += [{"part": f"frame {item.frame.index}", "reason": _LOST} for item in items if item.is_lost]
    total, read = len(capture.manifest.frames), request.offset + len(items)
    data = {
        "status": "partial" if missing else "complete",
        "manifest": str(capture.path),
        "total_frames": total,
        "read_frames": read,
        "remaining_frames": total - read,
        "frames": list(map(_data, items)),
        "next": _next_call(capture, request, read) if read < total else None,
        "missing": missing,
    }
    text = "\n".join([*heading, *lines, *_ending(capture, request, read)])
    return Result(data, text, images + [item.picture for item in items if item.picture])


def _pictured(capture: Capture, request: CapturePageRequest, budget: ResultBudget) -> list[_FrameItem]:
    # Whoever asks for the text may not see pictures at all, so a picture leaves half the room to it.
    max_pixels = budget.pixels_each(2 if request.ocr else 1, _LINE_TOKENS)
    items: list[_FrameItem] = []
    for frame in capture.frames[request.offset : request.offset + request.count]:
        is_only_named = request.changes_only and frame.unchanged
        try:
            picture = None if is_only_named else picture_from_file(frame.path, max_pixels=max_pixels)
        except OSError:
            picture = None
        if picture and not budget.try_add_image(picture.width, picture.height) and items:
            break
        items.append(_FrameItem(frame, is_only_named, picture))
    return items


def _with_texts(items: list[_FrameItem]) -> list[_FrameItem]:
    """The items up to the first whose text there was no time to read."""
    texts = frame_texts([item.frame for item in items if item.picture])
    read = []
    for item in items:
        if item.picture and not texts:
            break
        read.append(replace(item, text=texts.pop(0)) if item.picture else item)
    return read


def _fits(items: list[_FrameItem], budget: ResultBudget) -> bool:
    pictures = [item.picture for item in items if item.picture]
    return all(budget.try_add_image(picture.width, picture.height) for picture in pictures) and budget.fits(
        "\n".join(_lines(items))
    )


def _lines(items: list[_FrameItem]) -> list[str]:
    lines, text_before = [], None
    for is_only_named, group in groupby(items, lambda item: item.is_only_named):
        run = list(group)
        if is_only_named:
            first, last = run[0].frame, run[-1].frame
            span = f"Frames {first.index}-{last.index} at {first.time:.2f}-{last.time:.2f} s"
            lines.append(f"{span if run[1:] else _label(first)}: unchanged")
            continue
        for item in run:
            lines.append(f"{_label(item.frame)}: {_LOST if item.is_lost else item.frame.path}")
            if item.text is not None:
                same = item.text == text_before
                lines.append(
                    "It shows no text." if not item.text else "Same text." if same else wrap_untrusted(item.text)
                )
                text_before = item.text
    return lines


def _cut_lines(item: _FrameItem, budget: ResultBudget) -> list[str]:
    lines = _lines([replace(item, text=None)])
    if item.picture:
        budget.try_add_image(item.picture.width, item.picture.height)
    budget.reserve("\n".join([*lines, wrap_untrusted(""), _CUT]))
    return [*lines, wrap_untrusted(budget.prefix(item.text)), _CUT] if item.text else lines


def _label(frame: CapturedFrame) -> str:
    return f"Frame {frame.index} at {frame.time:.2f} s"


def _data(item: _FrameItem) -> dict[str, Any]:
    frame = item.frame
    facts = {"index": frame.index, "time": frame.time, "path": str(frame.path), "unchanged": frame.unchanged}
    return facts if item.text is None else facts | {"text": item.text}


def _ending(capture: Capture, request: CapturePageRequest, read: int) -> list[str]:
    rest = capture.frames[read:]
    lines = [f"Read {read} of {read + len(rest)} frames, {len(rest)} remaining."]
    if rest:
        lines.append(f"Next: {_next_call(capture, request, read)}")
    if not request.changes_only and (unchanged := sum(frame.unchanged for frame in rest)):
        lines.append(f"{unchanged} of those equal the frame before, and changes_only would skip them.")
    if not request.ocr:
        lines.append(f"To read it as text: {_reading_call(capture, request)}")
    return lines


def _reading_call(capture: Capture, request: CapturePageRequest) -> str:
    manifest, first = capture.manifest, capture.manifest.frames[0]
    # Small print does not survive in a reduced shot, and a new one is read at true size.
    if not manifest.fps and not first.original and first.width < first.area[2]:
        return call_text("screen_capture", region=manifest.region, ocr=True)
    return call_text("screen_frames_read", manifest=capture.path, offset=request.offset or None, ocr=True)


def _next_call(capture: Capture, request: CapturePageRequest, read: int) -> str:
    settings = current_call().settings
    return call_text(
        "screen_frames_read",
        manifest=capture.path,
        offset=read,
        count=request.count if request.count != CapturePageRequest.count else None,
        changes_only=request.changes_only or None,
        ocr=request.ocr if request.ocr != (settings.ocr or settings.ocr_stills) else None,
    )
