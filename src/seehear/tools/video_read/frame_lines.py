"""The lines about frames, cuts, changes and on-screen text."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from seehear.frames.selection import FrameSelection
from seehear.frames.stills import SavedFrame
from seehear.ocr.differences import LineChanges
from seehear.ocr.doubts import Doubt, describe_doubts
from seehear.operations import call_text
from seehear.operations.paging import PageItem
from seehear.result import Picture
from seehear.text.quoting import one_line, sanitize
from seehear.text.tips import TIP
from seehear.timecode import precise_clock
from seehear.tools.video_read.pipeline import MediaContents

_CUTS_IN_A_LINE = 10
_MAX_SPANS = 4
# What vanished was given when it appeared, so a few lines are enough to know it by.
_MAX_VANISHED_LINES = 6
_SCREEN_RECORDING_SHARE = 0.75


def list_frames(contents: MediaContents, crops: Mapping[Path, Picture]) -> list[PageItem]:
    """List the sheet, each frame with the picture of its crop, and the calls that show more."""
    frames = contents.selection.frames
    if not frames:
        return []
    first = frames[0]
    lines: list[tuple[str, list[Picture]]]
    if contents.source.info.is_still:
        lines = [(f"Picture, {first.width}x{first.height}: {first.path}", [])]
    else:
        lines = [(f"Contact sheet: {contents.sheet}", []), (_describe_count(contents.selection, bool(crops)), [])]
        for number, frame in enumerate(frames, 1):
            line = f"{number}. {_describe_frame(frame)}" if contents.options.timeline else _describe_frame(frame)
            lines.append((line, [crops[frame.crop]] if frame.crop in crops and frame.crop else []))
    lines += [(line, []) for line in _suggest_calls(contents)]
    return [PageItem(text, number, pictures) for number, (text, pictures) in enumerate(lines, 1)]


def _describe_count(selection: FrameSelection, has_crops: bool) -> str:
    frames = selection.frames
    line = f"{len(frames)} frame{'s' if frames[1:] else ''}, {frames[0].width}x{frames[0].height}"
    if selection.shot_count > len(frames):
        line += f", of {selection.shot_count} distinct shots"
    if any(frame.box for frame in frames):
        line += (
            f" (box is what changed: x,y,w,h; its crop is {'attached, and ' if has_crops else ''}in the same folder)"
        )
    return line + ":"


def _describe_frame(frame: SavedFrame) -> str:
    spans = ", ".join(map(str, frame.spans[:_MAX_SPANS])) + (", ..." if frame.spans[_MAX_SPANS:] else "")
    parts = (
        precise_clock(frame.time),
        spans and f"up {spans}",
        frame.box and f"box {frame.box}",
        str(frame.path),
        f"crop {frame.crop.name}" if frame.crop else "",
    )
    return "  ".join(filter(None, parts))


def _suggest_calls(contents: MediaContents) -> Iterator[str]:
    source = contents.source
    options = contents.options
    selection = contents.selection
    if not source.info.is_still:
        if options.mode == "even" and _looks_like_a_screen(selection.frames):
            changes = options.write_call(source, mode="changes")
            yield f"This looks like a screen recording, which evenly spaced frames miss most of. Use {changes}"
            yield "If it shows slides, mode scenes gives each once."
        elif options.mode != "even" and not (selection.cuts or selection.changes or "frames" in contents.pending):
            yield f"No {'cuts' if options.mode == 'scenes' else 'changes'} were found."
    if contents.subtitle_box:
        counted = options.write_call(source, burnt_in="off")
        yield f"Subtitles stand in {contents.subtitle_box}, so changes there do not count. To count them: {counted}"
    if not options.images and not options.ocr:
        yield f"{TIP}No picture is attached. To read the frames as text: {options.write_call(source, ocr=True)}"
    at = None if source.info.is_still else [precise_clock(selection.frames[0].time)]
    images = None if options.images else False
    still = call_text("video_frames", path=source.location, at=at, ocr=None if options.ocr else True, images=images)
    yield f"{TIP}A full-size still of any time{'' if options.ocr else ', with its text read out'}: {still}"


def _looks_like_a_screen(frames: list[SavedFrame]) -> bool:
    return sum(frame.is_flat for frame in frames) >= _SCREEN_RECORDING_SHARE * len(frames)


def describe_cuts(selection: FrameSelection) -> Iterator[str]:
    for first in range(0, len(selection.cuts), _CUTS_IN_A_LINE):
        yield ", ".join(map(precise_clock, selection.cuts[first : first + _CUTS_IN_A_LINE]))


def describe_other_changes(selection: FrameSelection) -> Iterator[str]:
    shown = {frame.time for frame in selection.frames}
    for change in selection.changes:
        if change.time not in shown:
            yield f"{precise_clock(change.time)}  box {change.box}"


def describe_text(label: str, changes: LineChanges, doubts: Sequence[Doubt]) -> list[str]:
    """Write a frame's text after its label: all of it on a new screen, else what vanished and appeared."""
    if not changes.appeared and not changes.vanished:
        return [f"{label} ({'unchanged' if changes.kept else 'no text'})"]
    lines = [label]
    lines += [f"- {one_line(line)}" for line in changes.vanished[:_MAX_VANISHED_LINES] if changes.kept]
    if not changes.kept and changes.vanished:
        lines[0] += " (all earlier text vanished)"
    elif more := len(changes.vanished[_MAX_VANISHED_LINES:]):
        lines.append(f"({more} more vanished)")
    lines += [f"{'+' if changes.kept else '|'} {sanitize(line)}" for line in changes.appeared]
    new = [doubt for doubt in doubts if any(doubt.word in line for line in changes.appeared)]
    return [*lines, sanitize(describe_doubts(new))] if new else lines
