"""The tool that reads a video or audio file from end to end."""

from typing import Annotated, Literal

from pydantic import Field

from seehear.locations import Location
from seehear.operations import READS_FILES_OR_URLS, from_setting, tool
from seehear.result import Result
from seehear.timecode import Time, parse_span


@tool(command="read PATH", effects=READS_FILES_OR_URLS)
def video_read(
    path: Location,
    frames: Annotated[int, Field(ge=0, le=40)] = from_setting("frames"),
    mode: Literal["even", "scenes", "changes"] = "even",
    start: Time | None = None,
    end: Time | None = None,
    transcript: bool = True,
    language: str = from_setting("language"),
    speakers: Annotated[int, Field(ge=0)] = from_setting("speakers"),
    diarize: bool = from_setting("diarize"),
    subtitles: bool = True,
    width: Annotated[int, Field(ge=0)] = from_setting("width"),
    model: str = from_setting("asr_model"),
    cursor: str | None = None,
    ocr: bool = from_setting("ocr"),
) -> Result:
    """Start here for any video or audio: a contact sheet, subtitles and who said what. Then use video_frames to look
    closer.

    Also gives the streams and chapters, and saves each frame and an SRT file of the transcript.

    Args:
        path: File or URL.
        frames: How many at most.
        mode: scenes follows cuts and slides; changes suits screen recordings.
        start: Seconds or 1:30.
        end: The same.
        transcript: Transcribe the speech.
        language: auto, en, zh...
        speakers: 0 infers the count.
        diarize: Tell speakers apart.
        subtitles: Embedded and sidecar.
        width: Of saved frames; 0 is full size.
        model: Whisper size.
        cursor: From the last page.
        ocr: Add each frame's text.
    """
    arguments = dict(locals())

    from seehear.media.container import reuse_containers
    from seehear.operations.paging import parse_cursor
    from seehear.sources.resolution import open_source
    from seehear.speech.languages import language_code
    from seehear.tools.video_read.answer import answer
    from seehear.tools.video_read.pipeline import ReadOptions

    positions = parse_cursor(cursor or "")
    language = language_code(language)
    with reuse_containers():
        source = open_source(path)
        span = parse_span(None if start == "" else start, None if end == "" else end, source.info.duration)
        options = ReadOptions(
            span=span,
            to_end=end in (None, ""),
            frames=frames,
            mode=mode,
            width=width,
            ocr=ocr,
            subtitles=subtitles,
            transcript=transcript,
            language=language,
            speakers=speakers,
            diarize=diarize,
            model=model,
        )
        return answer(source, options, positions, arguments | {"path": source.location})
