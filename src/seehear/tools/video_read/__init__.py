"""The tool that reads a video or audio file from end to end."""

from typing import Annotated, Literal

from pydantic import Field

from seehear.locations import Location
from seehear.operations import READS_FILES_OR_URLS, TermList, from_setting, tool
from seehear.operations.parameters import BoxText
from seehear.result import Result
from seehear.timecode import Time, count_from_end
from seehear.tools.video_read.data import VideoReadData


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
    vocabulary: TermList | None = None,
    audio_track: Annotated[int, Field(ge=1)] | None = None,
    ignore: BoxText = None,
    timeline: bool = False,
    images: bool = from_setting("images"),
    verbatim: bool = False,
    burnt_in: Literal["auto", "on", "off"] = from_setting("burnt_in"),
) -> Result[VideoReadData]:
    """Start here for any video or audio: a contact sheet, subtitles and who said what.

    Also gives the streams and chapters, and saves each frame and an SRT file of the transcript.

    Args:
        path: File, URL or folder of pictures.
        frames: At most.
        mode: scenes: each shot or slide once; changes: for screen recordings.
        start: 1:30, or -30 from the end.
        end: 1:30.
        transcript: Of the speech.
        language: auto, en, zh...
        speakers: 0 infers the count.
        diarize: Tell speakers apart.
        subtitles: Include them.
        width: Of saved frames; 0 is full.
        model: auto, parakeet, sensevoice or a Whisper size.
        cursor: From the last page.
        ocr: Add on-screen text.
        vocabulary: Names and jargon.
        audio_track: Only this, from 1.
        ignore: x,y,w,h that mode disregards.
        timeline: Interleave frames and speech.
        images: Attach pictures.
        verbatim: Keep fillers and echoes.
        burnt_in: Subtitles in the picture.
    """
    from concurrent.futures import ThreadPoolExecutor
    from importlib import import_module

    from seehear.media.container import reuse_containers
    from seehear.operations.paging import parse_cursor
    from seehear.sources.resolution import list_pictures, open_source
    from seehear.text.languages import language_code

    positions = parse_cursor(cursor or "")
    language = language_code(language)
    with reuse_containers():
        # FFmpeg needs no interpreter while it reads a long file's index, which takes as long as the imports do.
        with ThreadPoolExecutor(1) as importer:
            importer.submit(import_module, "seehear.tools.video_read.answer")
            pictures = list_pictures(path)
            source = None if pictures else open_source(path)
        from seehear.tools.video_read.answer import read_page
        from seehear.tools.video_read.options import ReadOptions

        options = ReadOptions(
            frames=frames,
            mode=mode,
            start=None if start == "" else count_from_end(start, source.info.duration) if source else start,
            end=None if end == "" else end,
            transcript=transcript,
            language=language,
            speakers=speakers,
            diarize=diarize,
            subtitles=subtitles,
            width=width,
            model=model,
            ocr=ocr,
            vocabulary=vocabulary or None,
            audio_track=audio_track,
            ignore=ignore or None,
            timeline=timeline,
            images=images,
            verbatim=verbatim,
            burnt_in=burnt_in,
        )
        if source is None:
            from seehear.tools.video_read.folder import read_folder

            return read_folder(pictures, options, positions)
        return read_page(source, options, positions)
