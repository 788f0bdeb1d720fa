"""The table of export formats. It imports no writer, so that listing the tools stays quick."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Literal

FormatKind = Literal["clip", "subtitles", "transcript", "notes"]
Position = Literal["bottom", "middle", "top"]

_MIN_FONT_SIZE = 10


@dataclass(frozen=True)
class ClipEncoding:
    """FFmpeg's names for a clip's muxer and encoders. A clip with no `video` or `audio` encoder has no such stream."""

    muxer: str
    video: str = ""
    audio: str = ""
    muxer_options: Mapping[str, str] = field(default_factory=dict)
    default_width: int = 0
    max_seconds: float | None = None


@dataclass(frozen=True)
class SubtitleStyle:
    """How subtitles are set in ASS or burnt in. `font_size` is in the picture's pixels, and 0 suits the picture."""

    font_size: int = 0
    position: Position = "bottom"

    def choose_font_size(self, size: tuple[int, int]) -> int:
        # A full line of 42 Latin characters is about 22 times as wide as its size.
        return self.font_size or max(min(size[1] // 18, size[0] // 23), _MIN_FONT_SIZE)


@dataclass(frozen=True)
class ExportFormat:
    """A kind of file that `video_export` writes.

    Attributes:
        label: Its name on the web page.
        writer: `module:function` within this package. The function takes an `Export` and calls its `deliver`.
    """

    suffix: str
    kind: FormatKind
    label: str
    writer: str
    clip: ClipEncoding | None = None
    other_suffixes: tuple[str, ...] = ()

    @property
    def holds_video(self) -> bool:
        return bool(self.clip and self.clip.video)

    @property
    def holds_audio(self) -> bool:
        return bool(self.clip and self.clip.audio)


def _clip(suffix: str, label: str, encoding: ClipEncoding) -> ExportFormat:
    return ExportFormat(suffix, "clip", label, "clips.pipeline:write_clip", encoding)


_STREAMABLE = {"movflags": "+faststart"}

FORMATS = (
    _clip("mp4", "Video (.mp4)", ClipEncoding("mp4", "libx264", "aac", _STREAMABLE)),
    _clip("gif", "Animation (.gif)", ClipEncoding("gif", "gif", default_width=640, max_seconds=120)),
    _clip("mp3", "Sound (.mp3)", ClipEncoding("mp3", audio="libmp3lame")),
    _clip("m4a", "Sound (.m4a)", ClipEncoding("ipod", audio="aac", muxer_options=_STREAMABLE)),
    _clip("wav", "Sound (.wav)", ClipEncoding("wav", audio="pcm_s16le", muxer_options={"rf64": "auto"})),
    ExportFormat("srt", "subtitles", "SubRip (.srt)", "texts:write_srt"),
    ExportFormat("vtt", "subtitles", "WebVTT (.vtt)", "texts:write_vtt"),
    ExportFormat("ass", "subtitles", "Styled subtitles (.ass)", "texts:write_ass"),
    ExportFormat("txt", "transcript", "Plain text (.txt)", "texts:write_text"),
    ExportFormat("json", "transcript", "Words with their times (.json)", "texts:write_json"),
    ExportFormat("html", "notes", "Web page (.html)", "notes.page:write_html", other_suffixes=("htm",)),
    ExportFormat(
        "md",
        "notes",
        "Markdown with its pictures (.zip)",
        "notes.markdown:write_markdown",
        other_suffixes=("markdown",),
    ),
    ExportFormat("docx", "notes", "Word (.docx)", "notes.word:write_docx"),
)


def find_format(suffix: str) -> ExportFormat | None:
    return next((each for each in FORMATS if suffix in (each.suffix, *each.other_suffixes)), None)


def list_suffixes(fits: Callable[[ExportFormat], object]) -> str:
    """Name the formats that fit, for a message: ".mp3, .m4a or .wav"."""
    *others, last = (f".{each.suffix}" for each in FORMATS if fits(each))
    return f"{', '.join(others)} or {last}" if others else last
