"""The models as `seehear setup` reports and installs them."""

import time
from collections.abc import Collection
from dataclasses import dataclass, replace
from importlib.util import find_spec

from seehear.context import current_settings
from seehear.errors import SeehearError
from seehear.models import EMBEDDING, EVENTS, SEGMENTATION, VOICES, Model, installed_path, speech_model
from seehear.models.install import install_model, own_copy

_RUNTIMES = {"segmentation": "onnxruntime", "voices": "onnxruntime", "events": "ai_edge_litert"}


@dataclass(frozen=True)
class Component:
    name: str
    model: str
    version: str
    download_bytes: int
    ready: bool = False
    path: str | None = None
    bytes: int = 0
    install_seconds: float | None = None
    reason: str | None = None
    """Why it cannot be used, when more is wrong than not having been fetched yet."""


def chosen_models(names: Collection[str]) -> list[Model]:
    models = [speech_model(current_settings().asr_model), SEGMENTATION, VOICES, EVENTS, EMBEDDING]
    return [model for model in models if "all" in names or model.component in names]


def inspect_model(model: Model) -> Component:
    absent = Component(model.component, model.local_name, model.revision[:12], sum(f.size or 0 for f in model.files))
    if (runtime := _RUNTIMES.get(model.component)) and not find_spec(runtime):
        return replace(absent, reason=f"It needs the package {runtime}, which has no build for this platform.")
    try:
        path = installed_path(model)
    except SeehearError as error:
        return replace(absent, reason=error.message)
    if path is None:
        return absent
    size = sum(file.stat().st_size for file in (path.rglob("*") if path.is_dir() else [path]))
    return replace(absent, ready=True, path=str(path), bytes=size, version="own" if own_copy(model) else absent.version)


def install_component(model: Model, mirror: str) -> Component:
    """The state after trying. A failure is its `reason`."""
    began, before = time.monotonic(), inspect_model(model)
    if before.reason:
        return before
    try:
        install_model(model, mirror, retry=True)
    except SeehearError as error:
        return replace(before, reason=error.message)
    return replace(inspect_model(model), install_seconds=round(time.monotonic() - began, 1))
