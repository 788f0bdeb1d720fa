"""Where pictures of the screen are kept. None can be made again, so none is in the cache."""

from pathlib import Path

from seehear.settings import data_dir


def captures_root() -> Path:
    return data_dir() / "captures"


def watches_root() -> Path:
    return data_dir() / "watches"


def recordings_root() -> Path:
    return data_dir() / "recordings"
