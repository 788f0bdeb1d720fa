"""What a call of `video_read` asks for."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from seehear.context import current_settings
from seehear.errors import ErrorCode, UsageError
from seehear.frames.regions import clip_ignored, parse_box
from seehear.frames.selection import FrameRequest, Mode
from seehear.operations import call_text, find_tool
from seehear.sources.resolution import Source
from seehear.timecode import Span, Time, parse_span


@dataclass(frozen=True)
class ReadOptions:
    """The arguments of `video_read`, which documents them, but for the path and the cursor."""

    frames: int = 0
    mode: Mode = "even"
    start: Time | None = None
    end: Time | None = None
    transcript: bool = True
    language: str = "auto"
    speakers: int = 0
    diarize: bool = True
    subtitles: bool = True
    width: int = 0
    model: str = "auto"
    ocr: bool = False
    vocabulary: list[str] | None = None
    audio_track: int | None = None
    ignore: str | None = None
    timeline: bool = False
    images: bool = True
    verbatim: bool = False
    burnt_in: Literal["auto", "on", "off"] = "auto"

    def select_span(self, source: Source) -> Span:
        return parse_span(self.start, self.end, source.info.duration)

    def request_frames(self, source: Source) -> FrameRequest:
        """Return what to ask of the picture, or raise the error for a range or an area that it does not have."""
        ignore = parse_box(self.ignore, "ignore") if self.ignore else None
        if ignore and (video := source.info.video):
            ignore = clip_ignored(ignore, (video.width, video.height))
        mode = "even" if source.info.is_still else self.mode
        return FrameRequest(self.select_span(source), self.frames, mode, self.width, (ignore,) if ignore else ())

    def check_audio_track(self, source: Source) -> None:
        count = sum(stream.type == "audio" for stream in source.info.streams)
        if self.audio_track and self.audio_track > count:
            has = f"{count or 'no'} audio track{'' if count == 1 else 's'}"
            raise UsageError(
                ErrorCode.BAD_ARGUMENT, f"audio_track cannot be {self.audio_track}: {source.location} has {has}."
            )

    def write_call(self, source: Source | Path, **changes: Any) -> str:
        """Write this call again with `changes`, leaving out each argument that has its default."""
        parameters = find_tool("video_read").parameters
        arguments = {
            name: value
            for name, value in (vars(self) | changes).items()
            if value != parameters[name].default(current_settings)
        }
        return call_text("video_read", path=source.location if isinstance(source, Source) else source, **arguments)
