"""Captures: a folder of frames and their manifest."""

import math
import os
import shutil
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from pathlib import Path

from seehear.access import record_bounds, require_access
from seehear.context import current_call
from seehear.diagnostics import tolerate
from seehear.errors import ErrorCode, SeehearError
from seehear.files import write_atomically
from seehear.jobs.journal import create_private_folder
from seehear.locations import Location, existing_file, is_url, resolve_path
from seehear.ocr.doubts import PictureText
from seehear.screen.capture.manifest import MANIFEST_NAME, Manifest, read_manifest
from seehear.screen.consent import ConsentCheck
from seehear.screen.folders import captures_root
from seehear.screen.retention import prune_screen_data


@dataclass(frozen=True)
class CapturedFrame:
    index: int
    time: float
    path: Path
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
                unchanged=saved.unchanged,
                sharpest=folder / (saved.original or saved.file),
            )
            for index, saved in enumerate(self.manifest.frames)
        ]


def is_capture(location: Location) -> bool:
    """Tell whether the location names a manifest or its folder, as opposed to a medium."""
    if is_url(location):
        return False
    path = resolve_path(location)
    return path.suffix.lower() == ".json" or (path / MANIFEST_NAME).is_file()


def read_capture(location: Location) -> Capture:
    """Return the capture whose manifest, or folder, the location names."""
    path = resolve_path(location)
    try:
        path = existing_file(path / MANIFEST_NAME if path.is_dir() else path)
    except SeehearError as error:
        if error.code != ErrorCode.NOT_FOUND:
            raise
        raise SeehearError(ErrorCode.NOT_FOUND, f"{error.message} Old captures are pruned; capture again.") from None
    capture = Capture(path, read_manifest(path))
    if _is_own(path):
        # Pruning goes by last use.
        with tolerate(OSError):
            os.utime(path.parent)
    else:
        for frame in capture.frames:
            require_access(frame.path)
            require_access(frame.sharpest)
    return capture


def take_capture(region: str, *, seconds: float, fps: float, width: int, mouse: bool, keep_original: bool) -> Capture:
    """Take and save a capture. `keep_original` also keeps a single shot at true size, for its small print."""
    from seehear.screen.capture.burst import MAX_FRAMES, take_burst, take_shot
    from seehear.screen.display import open_capturer

    call = current_call()
    consent = ConsentCheck(call)
    notes = []
    if seconds * fps > MAX_FRAMES:
        asked = fps
        fps = math.floor(MAX_FRAMES / seconds * 100) / 100
        notes.append(f"Lowered from {asked:g} to {fps:g} fps, since a capture holds at most {MAX_FRAMES} frames.")

    def check(elapsed: float) -> None:
        call.progress("Capturing the screen", elapsed, seconds)
        consent.check()

    with open_capturer(region, mouse=mouse, width=width) as view:
        folder = create_private_folder(captures_root(), "cap")
        began = datetime.now().astimezone()
        try:
            record_bounds(folder, region)
            prune_screen_data()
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
            write_atomically(folder / MANIFEST_NAME, manifest.model_dump_json(indent=1), private=True)
        except BaseException:
            shutil.rmtree(folder, ignore_errors=True)
            raise
    return Capture(folder / MANIFEST_NAME, manifest)


def save_sheet(capture: Capture, tiles: int) -> Path:
    """Save an overview of at most `tiles` frames, evenly spread from the first to the last."""
    from PIL import Image

    from seehear.media.sheet import contact_sheet

    settings = current_call().settings
    frames = capture.frames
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


def read_frame_texts(capture: Capture, frames: Sequence[CapturedFrame]) -> Iterator[PictureText]:
    """Yield the text of each frame, which is read only when it is asked for."""
    from seehear.ocr.pipeline import join_rows, read_rows

    # Pruning deletes what is cached under a capture's name. A manifest elsewhere has nobody to do that.
    owner = capture.path.parent.name if _is_own(capture.path) else None
    for _, rows in read_rows([frame.sharpest for frame in frames], owner=owner):
        yield join_rows(rows)


def _is_own(manifest: Path) -> bool:
    return manifest.parent.parent.resolve() == captures_root().resolve()
