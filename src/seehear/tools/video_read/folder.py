"""A folder of screenshots or photos, read picture by picture."""

from collections.abc import Iterator
from pathlib import Path

from seehear.context import current_call
from seehear.errors import SeehearError
from seehear.frames.stills import save_frames
from seehear.media.pictures import picture_from_file
from seehear.operations import ResultBudget
from seehear.operations.paging import PageItem, Positions, Section, cursor_text, fill_page
from seehear.result import MissingPart, Result
from seehear.sources.resolution import open_source
from seehear.text.quoting import one_line, sanitize
from seehear.tools.video_read.data import ReadFrameData, SourceData, VideoReadData
from seehear.tools.video_read.options import ReadOptions

_KEY = "p"
_PICTURE_SHARE = 0.6


def read_folder(pictures: list[Path], options: ReadOptions, positions: Positions) -> Result[VideoReadData]:
    """Return the next `frames` pictures, and offer each page so far on the way. A picture's time is its index."""
    call = current_call()
    first = positions.get(_KEY, 0)
    batch = range(first, min(first + max(options.frames, 1), len(pictures)))
    max_pixels = ResultBudget.for_call().pixels_each(max(len(batch), 1)) * _PICTURE_SHARE
    items: list[PageItem] = []
    frames: list[ReadFrameData] = []
    missing: list[MissingPart] = []

    def build() -> Result[VideoReadData]:
        budget = ResultBudget.for_call()
        heading = budget.reserve(f"{one_line(str(pictures[0].parent))}\nfolder of {len(pictures)} pictures")
        budget.reserve("\n".join(_suggest_calls(pictures, options, len(pictures) - 1)))
        page = fill_page([Section(_KEY, "picture", items, foreign=True)], positions, budget)
        shown = page.positions.get(_KEY, first)
        data: VideoReadData = {
            "status": "partial" if missing or len(items) < len(batch) else "complete",
            "source": _describe_folder(pictures[0].parent),
            "range": {"start": 0, "end": 0},
            "frames": list(frames),
            "sheet": None,
            "cuts": [],
            "subtitles": [],
            "skipped_subtitles": [],
            "transcript": None,
            "missing": [part.as_data() for part in missing],
            "cursor": cursor_text({_KEY: shown}) if shown < len(pictures) else None,
        }
        return Result(data, "\n".join([heading, page.text, *_suggest_calls(pictures, options, shown)]), page.pictures)

    for index in batch:
        lines, attached = [f"{index + 1}. {one_line(pictures[index].name)}"], []
        try:
            source = open_source(pictures[index])
            for frame in filter(None, save_frames(source, [0], options.width).frames):
                frames.append({"time": index, "path": str(frame.path), "name": pictures[index].name})
                if options.images and call.caller.interface != "cli":
                    attached.append(picture_from_file(frame.path, max_pixels=max_pixels))
                if options.ocr:
                    from seehear.ocr.pipeline import read_frames

                    [read] = read_frames(source, [0])
                    frames[-1].update({"text": read.text, "doubtful": [doubt.as_data() for doubt in read.doubts]})
                    lines.append(sanitize(str(read)) or "(no text)")
        except SeehearError as error:
            missing.append(MissingPart("frames", error.message))
            lines.append(f"Missing: {one_line(error.message)}")
        items.append(PageItem("\n".join(lines), index + 1, attached))
        call.publish(build)
    return build()


def _suggest_calls(pictures: list[Path], options: ReadOptions, shown: int) -> Iterator[str]:
    folder = pictures[0].parent
    if not options.ocr:
        yield f"To read them as text: {options.write_call(folder, ocr=True)}"
    if shown < len(pictures):
        next_call = options.write_call(folder, cursor=cursor_text({_KEY: shown}))
        yield f"Not shown yet: {len(pictures) - shown} of {len(pictures)}. Next page: {next_call}"


def _describe_folder(folder: Path) -> SourceData:
    return {
        "location": str(folder),
        "title": folder.name,
        "format": "folder",
        "duration_seconds": 0,
        "width": None,
        "height": None,
        "streams": [],
        "chapters": [],
    }
