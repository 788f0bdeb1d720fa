"""The contact sheet of saved frames, as a file."""

import io
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from PIL import Image

from seehear.context import current_settings
from seehear.files import write_atomically
from seehear.frames.stills import SavedFrame, require_video
from seehear.media.sheet import contact_sheet, tile_size
from seehear.sources.resolution import Source
from seehear.store.cache import CacheEntry


def save_sheet(source: Source, frames: Sequence[SavedFrame]) -> Path:
    """Save one picture of all `frames`, laid out by the settings, with the box of each change drawn in."""
    settings = current_settings()
    width, height = require_video(source)
    entry = CacheEntry(source.key, Path, "sheet", settings.columns, settings.tile_width, list(frames))
    if path := entry.load():
        return path
    with ThreadPoolExecutor(2) as pool:
        tiles = list(pool.map(lambda frame: (frame.time, _load_tile(frame, settings.tile_width)), frames))
    sheet = contact_sheet(
        tiles,
        columns=settings.columns,
        tile_width=settings.tile_width,
        outlines=[
            box and (box.x / width, box.y / height, box.right / width, box.bottom / height)
            for box in (frame.box for frame in frames)
        ],
    )
    buffer = io.BytesIO()
    sheet.save(buffer, "JPEG", quality=88)
    path = write_atomically(entry.folder / f"sheet_{entry.name}.jpg", buffer.getvalue())
    return entry.save(path, [path])


def _load_tile(frame: SavedFrame, tile_width: int) -> Image.Image:
    with Image.open(frame.path) as image:
        size = tile_size(image.size, tile_width)
        # JPEG decodes several times faster at a half or a quarter of its size.
        image.draft("RGB", size)
        return image.convert("RGB").resize(size, Image.Resampling.BICUBIC, reducing_gap=1.0)
