"""Where pictures of the screen are kept. None can be made again, so none is in the cache."""

import secrets
import time
from pathlib import Path

from seehear.diagnostics import tolerate
from seehear.settings import data_dir


def captures_root() -> Path:
    return data_dir() / "captures"


def watches_root() -> Path:
    return data_dir() / "watches"


def recordings_root() -> Path:
    return data_dir() / "recordings"


def create_private_folder(root: Path, prefix: str) -> Path:
    """Create a folder that only the user can read, named so that it sorts by age."""
    root.mkdir(parents=True, exist_ok=True, mode=0o700)
    while True:
        folder = root / f"{prefix}-{time.strftime('%Y%m%d-%H%M%S')}-{secrets.token_hex(2)}"
        with tolerate(FileExistsError):
            folder.mkdir(mode=0o700)
            return folder
