"""Models in memory. Each kind keeps its latest for the next call, and loads while sound is being decoded."""

import threading
from collections.abc import Callable, Hashable
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any, TypeVar

from seehear.speech.diarization.activity import Segmenter
from seehear.speech.diarization.embeddings import VoiceModel
from seehear.speech.engines.whisper import Whisper
from seehear.speech.pipeline.cores import Cores

T = TypeVar("T")

_latest: dict[type, tuple[Hashable, Future[Any]]] = {}
_guard = threading.Lock()


def load_whisper(folder: Path, device: str, cores: Cores) -> Future[Whisper]:
    return _load(Whisper, folder, device=device, lanes=cores.lanes, threads=cores.threads)


def load_segmenter(path: Path, cores: Cores) -> Future[Segmenter]:
    return _load(Segmenter, path, threads=cores.threads)


def load_voices(path: Path, cores: Cores) -> Future[VoiceModel]:
    return _load(VoiceModel, path, threads=cores.threads)


def _load(kind: type[T], path: Path, **options: Hashable) -> Future[T]:
    build: Callable[..., T] = kind
    identity = (path, path.stat().st_mtime_ns, *options.items())
    with _guard:
        known, future = _latest.get(kind, (None, None))
        if future is None or known != identity or (future.done() and future.exception()):
            loader = ThreadPoolExecutor(1, "seehear-load")
            future = loader.submit(build, path, **options)
            loader.shutdown(wait=False)
            _latest[kind] = identity, future
        return future
