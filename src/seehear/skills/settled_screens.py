"""The screens of a recording: where it came to rest, and what it showed there."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise

import numpy as np
from PIL import Image

from seehear.context import current_call
from seehear.errors import ErrorCode, SeehearError
from seehear.frames.changes import working_size
from seehear.frames.screen_changes import ScreenChange, find_changes
from seehear.frames.stills import describe_damage, open_video, require_video, save_frames
from seehear.geometry import Rect
from seehear.media.frames import thumbnails
from seehear.ocr import OCR_VERSION
from seehear.ocr.engine import TextLine
from seehear.ocr.pipeline import read_rows
from seehear.ocr.wrapping import unwrap_rows
from seehear.skills.prompts import Prompts
from seehear.skills.screens import Row, Screen
from seehear.skills.steps import find_prompts, may_hide_a_command
from seehear.sources.resolution import Source
from seehear.store.cache import CacheEntry
from seehear.timecode import Span, clock

MAX_CHANGES = 600

_VISIBLE_LEVELS = 24
_JUMP_SHARE_OF_LARGEST = 0.4


@dataclass(frozen=True)
class SettledScreens:
    """A video's screens, and the reason for each part that could not be read."""

    screens: list[Screen]
    missing: dict[str, str] = field(default_factory=dict)


def read_settled_screens(source: Source, span: Span, on_partial: Callable[[list[Screen]], object]) -> SettledScreens:
    entry = CacheEntry(source.key, SettledScreens, "screens", OCR_VERSION, float(span.start), float(span.end))
    if settled := entry.load():
        return settled
    found = find_changes(source, span)
    missing = {}
    if found.damaged:
        missing["frames"] = describe_damage(found.damaged)
    if rest := found.changes[MAX_CHANGES:]:
        missing["steps"] = (
            f"Only the first {MAX_CHANGES} changes are read. For more, set start to {clock(rest[0].began)}."
        )
    start = ScreenChange(span.start, span.start, Rect(0, 0, *require_video(source)))
    screens = _read_screens(source, [start, *found.changes[:MAX_CHANGES]], on_partial, missing)
    if not screens:
        raise SeehearError(ErrorCode.DAMAGED_MEDIA, f"No frame of {source.location} can be decoded. It is damaged.")
    screens = sorted(screens + _find_vanished_commands(source, screens, missing), key=lambda screen: screen.time)
    settled = SettledScreens(screens, missing)
    return settled if "text" in missing else entry.save(settled, {screen.path for screen in screens})


def _read_screens(
    source: Source,
    changes: Sequence[ScreenChange],
    on_partial: Callable[[list[Screen]], object],
    missing: dict[str, str],
) -> list[Screen]:
    frames = save_frames(source, [change.time for change in changes]).frames
    screens = [
        Screen(change.time, change.began, change.box, frame.path, (), change.settled)
        for change, frame in zip(changes, frames, strict=True)
        if frame
    ]
    try:
        for index, (image, lines) in enumerate(read_rows([screen.path for screen in screens], owner=source.key)):
            screens[index] = replace(screens[index], rows=_unwrap_rows(image, lines))
            on_partial(screens[: index + 1])
    except SeehearError as error:
        missing["text"] = error.message
    return screens


def _unwrap_rows(image: Image.Image, lines: list[TextLine]) -> tuple[Row, ...]:
    whole = unwrap_rows(lines, image, Prompts(()).strip_prompt)
    return tuple(
        Row(">" if _may_be_second_prompt(line) else line.text, line.area, line.window, line.doubts) for line in whole
    )


def _may_be_second_prompt(line: TextLine) -> bool:
    """Return whether a row may be a `>` that waits. Alone, it is often read as V."""
    return len(line.text.strip()) == 1 and any(">" in doubt.alternatives for doubt in line.doubts)


def _find_vanished_commands(source: Source, screens: list[Screen], missing: dict[str, str]) -> list[Screen]:
    """Return the screen just before Enter, wherever a command never came to rest in view."""
    prompts = find_prompts(screens)
    changes = []
    for before, after in pairwise(screens):
        if may_hide_a_command(before, after, prompts):
            time = _find_end_of_typing(source, Span(before.time, after.time))
            if before.time < time < after.time:
                changes.append(ScreenChange(time, min(after.began, time), after.box))
    return _read_screens(source, changes, lambda _: None, missing) if changes else []


def _find_end_of_typing(source: Source, span: Span) -> float:
    """Return when the typing ended. A key changes a few pixels, and Enter many."""
    current_call().progress("Finding commands")
    with open_video(source, "Finding commands") as reader:
        frames = thumbnails(
            reader, Span(span.start, span.end + 0.001), working_size(require_video(source)), per_second=60
        )
        greys = ((frame.time, np.asarray(frame.image, np.int16)) for frame in frames)
        jumps = [(time, int((np.abs(new - old) > _VISIBLE_LEVELS).sum())) for (time, old), (_, new) in pairwise(greys)]
    largest = max((size for _, size in jumps), default=0)
    return next((time for time, size in jumps if size >= _JUMP_SHARE_OF_LARGEST * largest), span.start)
