"""Telling media apart without reading them whole."""

import hashlib
from pathlib import Path

from seehear.files import sampled_hash


def media_key(path: Path) -> str:
    """Make a medium's key from its size, its modification time and samples of its content. It survives a rename."""
    return hashlib.sha256(f"{path.stat().st_mtime_ns}:{sampled_hash(path)}".encode()).hexdigest()[:20]
