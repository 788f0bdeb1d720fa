"""Captures: a folder of frames and their manifest."""

import math
import os
import shutil
import time
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from pathlib import Path

from seehear.context import current_call
from seehear.diagnostics import tolerate
from seehear.errors import SeehearError
from seehear.files import replacing
from seehear.locations import Location, existing_file, is_url, resolve_path
from seehear.screen.capture.manifest import MANIFEST_NAME, Manifest, read_manifest
from seehear.screen.display import ScreenEnabledCheck, default_process, require_enabled
from seehear.screen.folders import private_folder, prune
from seehear.settings import cache_dir

_SPARE_SECONDS = 2


@dataclass(frozen=True)
class CapturedFrame:
    index: int
    time: float
    path: Path
    size: tuple[int, int]
    unchanged: bool
    sharpest: Path
    """The picture at true size if that was kept, else `path`."""


@dataclass(frozen=True)
class Capture:
    path: Path
    manifest: Manifest

    @cached_property
    def frames(self) -> list[CapturedFrame]:
        folder = self.path.parent
        return [
            CapturedFrame(
                index=index,
                time=saved.time,
                path=folder / saved.file,
                size=(saved.width, saved.height),
                unchanged=saved.unchanged,
                sharpest=folder / (saved.original or saved.file),
            )
            for index, saved in enumerate(self.manifest.frames)
        ]


def is_capture(location: Location) -> bool:
    """Whether the location names a manifest or its folder, as opposed to a medium."""
    if is_url(location):
        return False
    path = resolve_path(location)
    return path.suffix.lower() == ".json" or (path / MANIFEST_NAME).is_file()


def read_capture(location: Location) -> Capture:
    """The capture whose manifest, or folder, the location names."""
    path = resolve_path(location)
    try:
        path = existing_file(path / MANIFEST_NAME if path.is_dir() else location)
    except SeehearError as error:
        if error.code != "not_found":
            raise
        raise SeehearError("not_found", f"{error.message} Old captures are pruned; capture again.") from None
    capture = Capture(path, read_manifest(path))
    if path.parent.parent == captures_root().resolve():
        # Pruning goes by last use.
        with tolerate(OSError):
            os.utime(path.parent)
    return capture


def captures_root() -> Path:
    return cache_dir() / "captures"


def take_capture(region: str, *, seconds: float, fps: float, width: int, mouse: bool, keep_original: bool) -> Capture:
    """With `keep_original`, a single shot is also saved at true size, where small print can still be read."""
    from seehear.screen.capture.burst import MAX_FRAMES, take_burst, take_shot
    from seehear.screen.capture.stills import write_private
    from seehear.screen.region_capturer import open_viewfinder
    from seehear.screen.regions import parse_region

    call, consent, notes = current_call(), ScreenEnabledCheck(), []
    require_enabled(call.settings)
    if seconds * fps > MAX_FRAMES:
        asked, fps = fps, math.floor(MAX_FRAMES / seconds * 100) / 100
        notes.append(f"Lowered from {asked:g} to {fps:g} fps, since a capture holds at most {MAX_FRAMES} frames.")

    def check(elapsed: float) -> None:
        call.progress("Capturing the screen", elapsed, seconds)
        consent.check()

    with open_viewfinder(parse_region(region, default_process(region)), mouse=mouse, width=width) as view:
        folder, began = private_folder(captures_root(), "cap"), datetime.now().astimezone()
        try:
            prune(captures_root().glob("cap-*"))
            if seconds:
                burst = take_burst(view, folder, seconds=seconds, fps=fps, width=width, check=check)
            else:
                burst = take_shot(view, folder, width=width, keep_original=keep_original)
            manifest = Manifest(
                created_at=began,
                region=region,
                subject=view.subject,
                fps=fps if seconds else 0,
                notes=(*notes, *burst.notes),
                gap=burst.gap,
                frames=tuple(burst.frames),
            )
            with replacing(folder / MANIFEST_NAME) as draft:
                write_private(draft, manifest.model_dump_json(indent=1).encode())
        except BaseException:
            shutil.rmtree(folder, ignore_errors=True)
            raise
    return Capture(folder / MANIFEST_NAME, manifest)


def save_sheet(capture: Capture, tiles: int) -> Path:
    """An overview of at most `tiles` frames, evenly spread from the first to the last."""
    from PIL import Image

    from seehear.media.sheet import contact_sheet

    settings, frames = current_call().settings, capture.frames
    tiles = min(tiles, len(frames))
    pictures = []
    for tile in range(tiles):
        frame = frames[round(tile * (len(frames) - 1) / max(tiles - 1, 1))]
        with Image.open(frame.path) as image:
            pictures.append((frame.time, image.convert("RGB")))
    path = capture.path.with_name("sheet.jpg")
    path.touch(mode=0o600)
    contact_sheet(pictures, columns=settings.columns, tile_width=settings.tile_width).save(path, quality=85)
    return path


def frame_texts(frames: Sequence[CapturedFrame]) -> list[str]:
    """The text of the first frames: of as many as the call has time for, and of one at least."""
    from seehear.ocr.pipeline import texts_of

    call, began = current_call(), time.monotonic()

    def pace(texts: list[str]) -> None:
        if call.seconds_to_reply() < 2 * (time.monotonic() - began) / len(texts) + _SPARE_SECONDS:
            raise _OutOfTimeError(texts)

    try:
        return texts_of([frame.sharpest for frame in frames], pace)
    except _OutOfTimeError as early:
        return list(early.args[0])


class _OutOfTimeError(Exception):
    pass
