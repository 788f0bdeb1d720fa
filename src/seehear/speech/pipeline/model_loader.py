"""Models in memory: fetched when a chunk first needs them, and kept for the next call."""

import threading
from collections.abc import Callable, Hashable
from contextvars import copy_context
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from seehear.context import current_settings
from seehear.models import Model, ensure_model, installed_path
from seehear.result import MissingPart
from seehear.speech.pipeline.caller_thread import CallerThread
from seehear.speech.pipeline.cores import share_cores

T = TypeVar("T")

_latest: dict[str, tuple[Hashable, Any]] = {}
_role_locks: dict[str, threading.Lock] = {}


class ModelLoader:
    """One call's access to models. Make it on the calling thread, and use it on the threads of chunks."""

    def __init__(self) -> None:
        self.settings = current_settings()
        self.cores = share_cores(self.settings.asr_threads)
        self.caller = CallerThread()
        self.missing: set[MissingPart] = set()
        self._context = copy_context()
        self._paths: dict[Model, Path] = {}

    def is_installed(self, model: Model) -> bool:
        if model not in self._paths and (path := self._context.copy().run(installed_path, model)):
            self._paths[model] = path
        return model in self._paths

    def fetch(self, model: Model) -> Path:
        """Return the model's path, after a download if it needs one. Raises what `ensure_model` does."""
        if not self.is_installed(model):
            self._paths[model] = self.caller.run(partial(ensure_model, model))
        return self._paths[model]


def load_model(role: str, build: Callable[..., T], path: Path, **options: Hashable) -> T:
    """Return `build(path, **options)`. Each role keeps its latest, so memory does not grow with the models tried."""
    identity = (build, path, path.stat().st_mtime_ns, *options.items())
    with _role_locks.setdefault(role, threading.Lock()):
        if role not in _latest or _latest[role][0] != identity:
            _latest.pop(role, None)
            _latest[role] = identity, build(path, **options)
        loaded: T = _latest[role][1]
        return loaded


def unload_models() -> None:
    """Let go of every model. One that is in use lasts until that use ends."""
    for role, lock in list(_role_locks.items()):
        with lock:
            _latest.pop(role, None)
