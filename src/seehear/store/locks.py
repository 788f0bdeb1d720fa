"""Locks between processes, all in one folder that nothing clears."""

import re
from collections.abc import Callable
from contextlib import AbstractContextManager
from pathlib import Path

from seehear.files import locked
from seehear.settings.folders import locks_dir


def lock_path(name: str) -> Path:
    """Return the file of the lock called `name`. Lock files stay, so name a lock after a medium, not a chunk."""
    return locks_dir() / f"{re.sub(r'[^A-Za-z0-9_.-]', '_', name)}.lock"


def named_lock(name: str, while_waiting: Callable[[], object] | None = None) -> AbstractContextManager[None]:
    """Hold the lock called `name`. `while_waiting` runs about once a second until it is free."""
    return locked(lock_path(name), while_waiting)
