"""Which recognizer a model's name stands for. To add an engine, write its `Recognizer` and list it in `_ENGINES`."""

import hashlib
import logging
import os
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from importlib.util import find_spec
from pathlib import Path

from seehear.context import current_settings
from seehear.errors import SeehearError
from seehear.models import Model
from seehear.models.speech import AUTO_MODEL, IDENTIFIER, PARAKEET, WHISPER_FOR_AUTO, WHISPERS_BY_ACCURACY, speech_model
from seehear.result import MissingPart
from seehear.runtimes import import_runtime
from seehear.speech.engines.auto import AutoRecognizer
from seehear.speech.engines.parakeet import ParakeetRecognizer
from seehear.speech.engines.recognizer import Recognizer
from seehear.speech.engines.whisper import WhisperRecognizer
from seehear.speech.engines.whisper_model import WhisperModel
from seehear.speech.languages import AUTO, PARAKEET_SCRIPTS
from seehear.speech.pipeline.model_loader import ModelLoader, load_model

_log = logging.getLogger(__name__)

KEY_VARIABLE = "SEEHEAR_ASR_API_KEY"


@dataclass(frozen=True)
class Engine:
    name: str
    """Its words are stored under this."""
    load: Callable[[ModelLoader], Recognizer]
    """Called on a chunk's thread, each time that there is audio to recognise."""
    former_name: str = ""
    """The model whose transcripts from before words were timed still stand for this one's."""
    is_remote: bool = False
    """A remote engine gets all of the requested range and nothing outside it, a chunk at a time."""


def find_engine(name: str) -> Engine:
    """Return the engine for `auto`, `parakeet`, a Whisper size, a fine-tune or a folder. Raises `unknown_model`."""
    return next(engine for find in _ENGINES if (engine := find(name)))


def _find_endpoint(name: str) -> Engine | None:
    """Return the configured endpoint, which takes the place of the configured model but of no other."""
    settings = current_settings()
    if not settings.asr_base_url or name != settings.asr_model:
        return None
    from seehear.endpoints.client import Endpoint
    from seehear.speech.engines.endpoint import EndpointRecognizer

    endpoint = Endpoint(settings.asr_base_url, "asr_base_url", KEY_VARIABLE, os.environ.get(KEY_VARIABLE, "").strip())
    model = settings.asr_endpoint_model

    # One recognizer serves the whole call, as it remembers what the server refused.
    @cache
    def load(loader: ModelLoader) -> Recognizer:
        endpoint.check_upload(settings.allow_uploads, "audio")
        return EndpointRecognizer(endpoint, model, settings.asr_timeout_seconds, loader.caller.check_open)

    place = hashlib.sha256(endpoint.address.encode()).hexdigest()[:12]
    return Engine(f"{model}@{place}", load, former_name=model, is_remote=True)


def _find_auto(name: str) -> Engine | None:
    def load(loader: ModelLoader) -> Recognizer:
        return AutoRecognizer(partial(_load_identifier, loader), partial(_load_for_language, loader))

    return Engine(AUTO_MODEL, load, former_name="whisper-small") if name.strip().lower() == AUTO_MODEL else None


def _find_parakeet(name: str) -> Engine | None:
    model = speech_model(name)

    def load(loader: ModelLoader) -> Recognizer:
        # Parakeet does not say which language it wrote, so the identifier does.
        parakeet = _load_parakeet(model, loader)
        return AutoRecognizer(partial(_load_identifier, loader), lambda *_: parakeet, PARAKEET_SCRIPTS)

    return Engine(_name_weights(model), load) if model.converter == PARAKEET.converter else None


def _find_whisper(name: str) -> Engine:
    model = speech_model(name)
    stored_name = _name_weights(model)
    return Engine(stored_name, lambda loader: WhisperRecognizer(_load_whisper(model, loader)), former_name=stored_name)


_ENGINES: tuple[Callable[[str], Engine | None], ...] = (_find_endpoint, _find_auto, _find_parakeet, _find_whisper)


def _name_weights(model: Model) -> str:
    """Return the model's name. A folder's tells nothing of its weights, so their time is part of it."""
    if not model.own_path:
        return model.local_name
    changed = max((file.stat().st_mtime_ns for file in Path(model.own_path).iterdir()), default=0)
    return f"{model.local_name}@{changed:x}"


def _load_parakeet(model: Model, loader: ModelLoader) -> Recognizer:
    # A runtime that does not load must fail before the download.
    import_runtime(model.runtime)
    return load_model("parakeet", ParakeetRecognizer, loader.fetch(model), threads=loader.cores.threads)


def _load_whisper(model: Model, loader: ModelLoader, role: str = "whisper") -> WhisperModel:
    options = {"device": loader.settings.asr_device, "workers": loader.cores.workers, "threads": loader.cores.threads}
    return load_model(role, WhisperModel, loader.fetch(model), **options)


def _load_identifier(loader: ModelLoader) -> WhisperModel | None:
    """Return the smallest Whisper that can be had. Base is small enough to save a download."""
    installed = [model for model in reversed(WHISPERS_BY_ACCURACY) if loader.is_installed(model)]
    small_enough = [model for model in installed if model in WHISPERS_BY_ACCURACY[-2:]]
    try:
        return _load_whisper(next(iter(small_enough), IDENTIFIER), loader, "identifier")
    except SeehearError as error:
        _log.debug("No small model names the language: %s", error.message)
        if installed:
            return _load_whisper(installed[0], loader)
        if not loader.is_installed(PARAKEET):
            raise
        loader.missing.add(MissingPart("language", f"It was taken for one that Parakeet knows. {error.message}"))
        return None


def _load_for_language(loader: ModelLoader, language: str, has_words: Callable[[], bool]) -> Recognizer | None:
    """Return the best engine for `language` that can be had, or None if it is absent and there are no words."""
    can_run_parakeet = find_spec(PARAKEET.runtime) is not None
    model = PARAKEET if can_run_parakeet and language in (AUTO, *PARAKEET_SCRIPTS) else WHISPER_FOR_AUTO
    installed = (whisper for whisper in WHISPERS_BY_ACCURACY if loader.is_installed(whisper))
    if not loader.is_installed(model) and not has_words():
        return None
    try:
        if model == PARAKEET:
            return _load_parakeet(model, loader)
        return WhisperRecognizer(_load_whisper(model, loader))
    except SeehearError as error:
        if (substitute := next(installed, None)) is None:
            raise
        _log.debug("%s stands in for %s: %s", substitute.local_name, model.local_name, error.message)
        return WhisperRecognizer(_load_whisper(substitute, loader))
