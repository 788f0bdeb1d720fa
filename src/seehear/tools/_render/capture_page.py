"""One page of a capture's frames, as `screen_capture` and `screen_frames_read` return it."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

from seehear.context import current_call
from seehear.diagnostics import tolerate
from seehear.errors import SeehearError
from seehear.media.pictures import picture_from_file
from seehear.ocr.doubts import PictureText
from seehear.operations import ResultBudget, call_text
from seehear.operations.paging import PageItem, take_fitting
from seehear.result import MissingPart, Picture, Result
from seehear.screen.capture.captures import Capture, CapturedFrame, read_frame_texts
from seehear.screen.data import CapturedFrameData, CapturePageData
from seehear.text.quoting import wrap_untrusted

_LINE_TOKENS = 100
_SPARE_SECONDS = 2
_LOST = "Its file is gone or damaged. Capture again."


@dataclass(frozen=True)
class CapturePageRequest:
    offset: int = 0
    count: int = 20
    changes_only: bool = False
    ocr: bool = False


def render_capture_page(
    capture: Capture, request: CapturePageRequest, heading: Sequence[str], sheet: Path | None = None
) -> Result[CapturePageData]:
    """Return as many of the requested frames as fit, and always one, so that paging moves on."""
    budget = (
        ResultBudget.for_call() if current_call().caller.interface == "mcp" else ResultBudget(images=request.count + 1)
    )
    heading = [*heading, f"Overview sheet: {sheet}"] if sheet else heading
    budget.reserve("\n".join([*heading, *_format_ending(capture, request, request.offset)]) + " " * 20)
    images = [picture_from_file(sheet, max_pixels=budget.pixels_each(2, _LINE_TOKENS))] if sheet else []
    for image in images:
        budget.try_add_image(image.width, image.height)
    frames = _FrameItems(capture, request, budget)
    items = take_fitting(frames, budget)
    total = len(capture.frames)
    read = items[-1].after if items else request.offset
    missing = [MissingPart("text", frames.unread_reason)] if frames.unread_reason else []
    missing += [MissingPart(f"frame {index}", _LOST) for index in frames.lost if index < read]
    data: CapturePageData = {
        "status": "partial" if missing else "complete",
        "manifest": str(capture.path),
        "total_frames": total,
        "read_frames": read,
        "remaining_frames": total - read,
        "frames": [
            _build_data(frame, frames.texts.get(frame.index)) for frame in capture.frames[request.offset : read]
        ],
        "next": _format_next_call(capture, request, read) if read < total else None,
        "missing": [part.as_data() for part in missing],
    }
    lines = [*heading, *(item.text for item in items)]
    if frames.unread_reason:
        lines.append(f"The text was not read: {frames.unread_reason}")
    text = "\n".join([*lines, *_format_ending(capture, request, read)])
    return Result(data, text, images + [picture for item in items for picture in item.pictures])


class _FrameItems:
    """The requested frames as items of a page. Pictures and text are loaded only as far as the page takes them."""

    def __init__(self, capture: Capture, request: CapturePageRequest, budget: ResultBudget) -> None:
        self.texts: dict[int, PictureText] = {}
        self.lost: list[int] = []
        self.unread_reason = ""
        self._request = request
        self._budget = budget
        self._capture = capture
        self._frames = capture.frames[request.offset : request.offset + request.count]
        # Whoever asks for the text may not see pictures at all, so a picture leaves half the room to it.
        self._max_pixels = budget.pixels_each(2 if request.ocr else 1, _LINE_TOKENS)

    def __iter__(self) -> Iterator[PageItem]:
        began = time.monotonic()
        texts = self._read_texts(self._frames)
        for is_only_named, group in groupby(self._frames, self._is_only_named):
            run = list(group)
            if is_only_named:
                yield PageItem(f"{_format_label(run[0], run[-1])}: unchanged", run[-1].index + 1)
                continue
            for frame in run:
                seconds_each = (time.monotonic() - began) / max(len(self.texts), 1)
                if self.texts and current_call().seconds_to_reply() < 2 * seconds_each + _SPARE_SECONDS:
                    return
                if picture := self._load_picture(frame):
                    lines = [f"{_format_label(frame, frame)}: {frame.path}", *self._format_text(frame, texts)]
                    yield PageItem("\n".join(lines), frame.index + 1, [picture])
                else:
                    self.lost.append(frame.index)
                    texts = self._read_texts([later for later in self._frames if later.index > frame.index])
                    yield PageItem(f"{_format_label(frame, frame)}: {_LOST}", frame.index + 1)

    def _is_only_named(self, frame: CapturedFrame) -> bool:
        return self._request.changes_only and frame.unchanged

    def _read_texts(self, frames: Sequence[CapturedFrame]) -> Iterator[PictureText]:
        return read_frame_texts(self._capture, [frame for frame in frames if not self._is_only_named(frame)])

    def _load_picture(self, frame: CapturedFrame) -> Picture | None:
        with tolerate(OSError):
            return picture_from_file(frame.path, max_pixels=self._max_pixels)
        return None

    def _format_text(self, frame: CapturedFrame, texts: Iterator[PictureText]) -> list[str]:
        if not self._request.ocr or self.unread_reason:
            return []
        before = next(reversed(self.texts.values()), None)
        try:
            text = self.texts[frame.index] = next(texts)
        except SeehearError as error:
            self.unread_reason = error.message
            self._budget.reserve(f"The text was not read: {error.message}")
            return []
        return ["It shows no text." if not text.text else "Same text." if text == before else wrap_untrusted(str(text))]


def _format_label(first: CapturedFrame, last: CapturedFrame) -> str:
    if first == last:
        return f"Frame {first.index} at {first.time:.2f} s"
    return f"Frames {first.index}-{last.index} at {first.time:.2f}-{last.time:.2f} s"


def _build_data(frame: CapturedFrame, read: PictureText | None) -> CapturedFrameData:
    data: CapturedFrameData = {
        "index": frame.index,
        "time": frame.time,
        "path": str(frame.path),
        "unchanged": frame.unchanged,
    }
    if read is not None:
        data.update({"text": read.text, "doubtful": [doubt.as_data() for doubt in read.doubts]})
    return data


def _format_ending(capture: Capture, request: CapturePageRequest, read: int) -> list[str]:
    rest = capture.frames[read:]
    lines = [f"Read {read} of {read + len(rest)} frames, {len(rest)} remaining."]
    if rest:
        lines.append(f"Next: {_format_next_call(capture, request, read)}")
    if not request.changes_only and (unchanged := sum(frame.unchanged for frame in rest)):
        lines.append(f"{unchanged} of those equal the frame before, and changes_only would skip them.")
    if not request.ocr:
        lines.append(f"To read it as text: {_format_ocr_call(capture, request)}")
    return lines


def _format_ocr_call(capture: Capture, request: CapturePageRequest) -> str:
    manifest = capture.manifest
    first = manifest.frames[0]
    # Small print does not survive in a reduced shot, and a new one is read at true size.
    if not manifest.fps and not first.original and first.width < first.area[2]:
        return call_text("screen_capture", region=manifest.region, ocr=True)
    return call_text("screen_frames_read", manifest=capture.path, offset=request.offset or None, ocr=True)


def _format_next_call(capture: Capture, request: CapturePageRequest, read: int) -> str:
    settings = current_call().settings
    return call_text(
        "screen_frames_read",
        manifest=capture.path,
        offset=read,
        count=request.count if request.count != CapturePageRequest.count else None,
        changes_only=request.changes_only or None,
        ocr=request.ocr if request.ocr != (settings.ocr or settings.ocr_stills) else None,
    )
