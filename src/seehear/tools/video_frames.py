"""The tool that takes exact stills."""

import re
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from itertools import zip_longest
from typing import TYPE_CHECKING, Annotated, Any, NotRequired, TypedDict

from pydantic import BeforeValidator

from seehear.context import current_call
from seehear.errors import ErrorCode, SeehearError, UsageError
from seehear.frames.regions import clip_box, parse_box
from seehear.geometry import Rect
from seehear.locations import Location
from seehear.ocr.doubts import DoubtData, PictureText
from seehear.operations import READS_FILES_OR_URLS, ResultBudget, call_text, from_setting, tool
from seehear.operations.paging import CLIPPED, fit_lines
from seehear.operations.parameters import BoxText
from seehear.result import MissingPart, MissingPartData, Picture, Result, ResultData
from seehear.text.quoting import CLOSE, OPEN, format_count, one_line, quoted, sanitize, wrap_untrusted
from seehear.timecode import Time, parse_time, precise_clock

if TYPE_CHECKING:
    from seehear.frames.stills import SavedFrame
    from seehear.search.pictures.best_frames import FrameMatch
    from seehear.sources.resolution import Source

MAX_STILLS = 8

# A comma parts two times, unless it is SRT's decimal mark.
_TIME_IN_LIST = re.compile(r"""\d+:\d\d:\d\d,\d{3}(?![\d:.])|[^,，;\[\]"']+""")
_END_ROUNDING_SECONDS = 0.05
_TEXT_SHARE = 0.5
_BEST_FRAMES = 4
_NEAR_MISSES = 2


class StillData(TypedDict):
    """With `query`, a still has its `score` from 0 to 1, and stands for the stretch from `start` to `end`."""

    time: float
    path: str
    width: int
    height: int
    text: NotRequired[str]
    doubtful: NotRequired[list[DoubtData]]
    score: NotRequired[float]
    start: NotRequired[float]
    end: NotRequired[float]


class VideoFramesData(ResultData):
    """`found` comes with `query`. Where it is false, nothing shows the query and the stills only come closest."""

    frames: list[StillData]
    found: NotRequired[bool]
    missing: list[MissingPartData]


def _split_times(items: Sequence[Any]) -> list[Any]:
    parts = (_TIME_IN_LIST.findall(item) if isinstance(item, str) else [item] for item in items)
    return [part for found in parts for part in found if not isinstance(part, str) or part.strip()]


@tool(command="frames PATH", effects=READS_FILES_OR_URLS)
def video_frames(
    path: Location,
    at: Annotated[list[Time], BeforeValidator(_split_times)] | None = None,
    crop: BoxText = None,
    ocr: bool = from_setting("ocr", "ocr_stills"),
    query: str | None = None,
    images: bool = from_setting("images"),
) -> Result[VideoFramesData]:
    """See exact, full-size stills of a video: at up to 8 times, or those that best show a query.

    Each is the frame that a player shows at that time, and is labelled with its own time.

    Args:
        path: File or URL.
        at: Times, as seconds or 1:30. A picture needs none.
        crop: x,y,w,h in the video's pixels, for small text.
        ocr: Add each still's text.
        query: In place of at: what is seen, such as a red car.
        images: Attach them.
    """
    from seehear.frames.stills import require_video
    from seehear.sources.resolution import open_source

    query = (query or "").strip()
    if query and at:
        raise UsageError(ErrorCode.BAD_ARGUMENT, "Give either at or query, not both.")
    times = [parse_time(time, "at") for time in at or ()]
    asked_box = parse_box(crop, "crop") if crop else None
    source = open_source(path)
    size = require_video(source)
    times = times or [0.0] * source.info.is_still
    if not query and not 1 <= len(times) <= MAX_STILLS:
        raise UsageError(ErrorCode.BAD_ARGUMENT, f"at takes 1 to {MAX_STILLS} times, not {len(times)}. Or give query.")
    answer = _StillsAnswer(source, asked_box and clip_box(asked_box, size, "crop"), ocr, images, query)
    if query:
        answer.find_frames()
    else:
        answer.take_frames(times)
    if ocr:
        answer.read_texts()
    return answer.build()


@dataclass
class _StillsAnswer:
    """The stills of one call, and as much of their text as has been read. With a `query`, each has its match."""

    source: "Source"
    box: Rect | None
    ocr: bool
    images: bool
    query: str
    frames: "list[SavedFrame]" = field(default_factory=list)
    matches: "list[FrameMatch]" = field(default_factory=list)
    texts: list[PictureText] = field(default_factory=list)
    missing: list[MissingPart] = field(default_factory=list)

    def take_frames(self, times: list[float], matches: "Sequence[FrameMatch]" = ()) -> None:
        from seehear.frames.stills import describe_damage, save_frames

        source = self.source
        if max(times) > source.info.duration + _END_ROUNDING_SECONDS:
            late = precise_clock(max(times))
            length = precise_clock(source.info.duration)
            raise SeehearError(ErrorCode.BAD_RANGE, f"at ({late}) is past the end: the file lasts {length}.")
        stills = save_frames(source, times, crop=self.box)
        self.frames = [frame for frame in stills.frames if frame]
        self.matches = [match for match, frame in zip(matches, stills.frames, strict=False) if frame]
        if not self.frames:
            raise SeehearError(
                ErrorCode.DAMAGED_MEDIA, f"Cannot decode {source.location}. {describe_damage(stills.damaged)}"
            )
        self.missing = [MissingPart("frames", describe_damage(stills.damaged))] if stills.damaged else []

    def find_frames(self) -> None:
        from seehear.search.pictures.best_frames import find_best_frames

        def take(matches: "list[FrameMatch]") -> None:
            chosen = [match for match in matches if match.is_good] or matches[:_NEAR_MISSES]
            self.take_frames([match.time for match in chosen] or [0.0], chosen)

        def build_so_far(matches: "list[FrameMatch]") -> Result[VideoFramesData]:
            take(matches)
            return self.build()

        def publish(matches: "list[FrameMatch]") -> None:
            current_call().publish(lambda: build_so_far(matches))

        take(find_best_frames(self.source, self.query, _BEST_FRAMES, on_partial=publish))

    def read_texts(self) -> None:
        from seehear.ocr.pipeline import read_pictures, read_still

        def publish(texts: list[PictureText]) -> None:
            self.texts = texts
            if len(texts) < len(self.frames):
                current_call().publish(self.build)

        publish([])
        try:
            if self.source.info.is_still:
                self.texts = [read_still(self.source, self.box)] * len(self.frames)
            else:
                read_pictures([frame.path for frame in self.frames], publish, owner=self.source.key)
        except SeehearError as error:
            self.missing.append(MissingPart("text", error.message))

    def build(self) -> Result[VideoFramesData]:
        budget = ResultBudget.for_call()
        frames = self.frames
        count = format_count(len(frames), "still")
        crop = f" (crop {self.box})" if self.box else ""
        lines = [f"{count} of {one_line(self.source.location)}, {frames[0].width}x{frames[0].height}{crop}:"]
        if self.query:
            verdict = "These best show {}, the best first:" if self._is_found else "Nothing shows {}. The closest are:"
            lines.append(verdict.format(quoted(self.query[:200])))
        for frame, match in zip_longest(frames, self.matches):
            stretch = f"in {match.span}, score {match.score:.2f}  " if match else ""
            lines.append(f"{precise_clock(frame.time)}  {stretch}{frame.path}")
        lines += [f"Missing ({part.part}): {one_line(part.reason)}" for part in self.missing]
        if not self.ocr:
            lines.append(f"To read {'them' if frames[1:] else 'it'} as text: {self._write_ocr_call(0)}")
        lines = [budget.reserve(line) for line in lines]
        if self.texts:
            lines += [budget.reserve(line) for line in self._fit_texts(budget)]
        return Result(self._as_data(), "\n".join(lines), self._attach_pictures(budget))

    @property
    def _is_found(self) -> bool:
        return any(match.is_good for match in self.matches)

    def _as_data(self) -> VideoFramesData:
        entries: list[StillData] = [
            {"time": frame.time, "path": str(frame.path), "width": frame.width, "height": frame.height}
            for frame in self.frames
        ]
        for entry, read in zip(entries, self.texts, strict=False):
            entry.update({"text": read.text, "doubtful": [doubt.as_data() for doubt in read.doubts]})
        for entry, match in zip(entries, self.matches, strict=False):
            entry.update({"score": match.score, "start": match.span.start, "end": match.span.end})
        missing = [part.as_data() for part in self.missing]
        data: VideoFramesData = {"status": "partial" if missing else "complete", "frames": entries, "missing": missing}
        if self.query:
            data["found"] = self._is_found
        return data

    def _fit_texts(self, budget: ResultBudget) -> list[str]:
        """Return the texts that fit in their share of the room, and the call for the others."""
        share = ResultBudget(budget.tokens * (_TEXT_SHARE if self.images else 1), budget.chars)
        advice = "Use crop to read the rest of that text."
        share.reserve(f"{OPEN}\n{CLOSE}\n{advice}\n{self._describe_rest(0)}")
        blocks = [
            sanitize(f"[{precise_clock(frame.time)}]" + (f"\n{read}" if read.text else " (no text)"))
            for frame, read in zip(self.frames, self.texts, strict=False)
        ]
        shown = fit_lines(blocks, share)
        lines = [wrap_untrusted("\n".join(shown))]
        lines += [advice] if shown[0].endswith(CLIPPED) else []
        return lines + ([self._describe_rest(len(shown))] if len(shown) < len(blocks) else [])

    def _describe_rest(self, shown: int) -> str:
        return f"The text of {len(self.frames) - shown} more did not fit: {self._write_ocr_call(shown)}"

    def _write_ocr_call(self, first: int) -> str:
        times = [precise_clock(frame.time) for frame in self.frames[first:]]
        crop = self.box and str(self.box)
        images = None if self.images == current_call().settings.images else self.images
        return call_text("video_frames", path=self.source.location, at=times, crop=crop, ocr=True, images=images)

    def _attach_pictures(self, budget: ResultBudget) -> list[Picture]:
        from seehear.media.pictures import picture_from_file

        if not self.images or current_call().caller.interface == "cli":
            return []
        pixels = budget.pixels_each(len(self.frames))
        with ThreadPoolExecutor(4) as pool:
            return list(pool.map(lambda frame: picture_from_file(frame.path, max_pixels=pixels), self.frames))
