"""The models as `seehear setup` reports and installs them."""

import time
from collections.abc import Collection
from dataclasses import dataclass, replace
from importlib.util import find_spec

from seehear.context import current_settings
from seehear.errors import SeehearError
from seehear.models import EMBEDDING, EVENTS, SEGMENTATION, VOICES, Model, installed_path, speech_model
from seehear.models.catalogue import PICTURES, RERANKER
from seehear.models.install import find_own_copy, install_model
from seehear.models.speech import AUTO_MODEL, ENGINES, IDENTIFIER, engine_for, intended_model
from seehear.text.languages import find_language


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


def choose_models(names: Collection[str], *, with_optional: bool) -> list[Model]:
    """Return the models of the components in `names`. Unless `with_optional`, `all` leaves out picture search."""
    models = [*_list_speech_models(), SEGMENTATION, VOICES, EVENTS, EMBEDDING, RERANKER, PICTURES]
    return [
        model
        for model in models
        if {model.component, model.component.partition("_")[0]} & set(names)
        or ("all" in names and (with_optional or model != PICTURES))
    ]


def _list_speech_models() -> list[Model]:
    """Return every model that the settings `asr_model` and `language` may call for."""
    settings = current_settings()
    name, language = settings.asr_model, find_language(settings.language)
    model = speech_model(name)
    identifier = replace(IDENTIFIER, component="speech_languages")
    if name.lower() == AUTO_MODEL:
        # The last engine stands in for any other.
        wanted = [engine for engine in ENGINES[:-1] if not language or engine.name == intended_model(language)]
        return [*(engine.model for engine in (*wanted, ENGINES[-1])), identifier]
    return [model, identifier] if engine_for(model).languages else [model]


def inspect_model(model: Model) -> Component:
    absent = Component(model.component, model.local_name, model.revision[:12], model.download_bytes)
    if model.runtime and not find_spec(model.runtime):
        return replace(absent, reason=f"It needs the package {model.runtime}, which has no build for this platform.")
    try:
        path = installed_path(model)
    except SeehearError as error:
        return replace(absent, reason=error.message)
    if path is None:
        return absent
    size = sum(file.stat().st_size for file in (path.rglob("*") if path.is_dir() else [path]))
    return replace(
        absent, ready=True, path=str(path), bytes=size, version="own" if find_own_copy(model) else absent.version
    )


def install_component(model: Model, mirror: str) -> Component:
    """Install a model and return its state. A failure is its `reason`."""
    began = time.monotonic()
    before = inspect_model(model)
    if before.reason:
        return before
    try:
        install_model(model, mirror, retry=True)
    except SeehearError as error:
        return replace(before, reason=error.message)
    return replace(inspect_model(model), install_seconds=round(time.monotonic() - began, 1))
