"""Loading the recognizer that a model's name stands for. The engines are the rows of `models.speech.ENGINES`."""

import hashlib
import logging
import os
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path
from pkgutil import resolve_name
from typing import cast

from seehear.context import current_settings
from seehear.diagnostics import tolerate
from seehear.errors import SeehearError
from seehear.models import Model
from seehear.models.speech import (
    AUTO_MODEL,
    ENGINES,
    IDENTIFIER,
    WHISPERS_BY_ACCURACY,
    engine_for,
    intended_model,
    speech_model,
)
from seehear.result import MissingPart
from seehear.runtimes import import_runtime
from seehear.speech.audio import Mapper
from seehear.speech.engines.auto import AutoRecognizer
from seehear.speech.engines.recognizer import RecognizedPassage, Recognizer, Speech, SpeechHints
from seehear.speech.engines.whisper import WhisperRecognizer
from seehear.speech.pipeline.model_loader import ModelLoader, load_model
from seehear.text.languages import AUTO

_log = logging.getLogger(__name__)

KEY_VARIABLE = "SEEHEAR_ASR_API_KEY"


@dataclass(frozen=True)
class Engine:
    name: str
    """Its words are stored under this."""
    load: Callable[[ModelLoader], Recognizer]
    """Called on a chunk's thread, each time that there is audio to recognise."""
    is_remote: bool = False
    """A remote engine gets all of the requested range and nothing outside it, a chunk at a time."""

    def preload(self, loader: ModelLoader, language: str) -> None:
        """Load the identifier, if any speech will need it and it is installed."""
        if self.name == AUTO_MODEL and language == AUTO and loader.is_installed(IDENTIFIER):
            _load(IDENTIFIER, loader, "identifier")

    def warm_up(self, loader: ModelLoader, language: str) -> None:
        """Load what will most likely be needed for `language`, before anyone speaks."""
        self.load(loader)
        if self.name == AUTO_MODEL and (language != AUTO or _list_installed(loader, AUTO)):
            _load_for_language(loader, language, language, lambda: True)


def find_engine(name: str) -> Engine:
    """Return the engine for `auto` or for what `speech_model` takes. Raises `unknown_model`."""
    if endpoint := _find_endpoint(name):
        return endpoint
    if name.strip().lower() == AUTO_MODEL:
        return Engine(AUTO_MODEL, _load_auto)
    model = speech_model(name)
    stored_name = _name_weights(model)
    return Engine(stored_name, partial(_load_named, model))


def _find_endpoint(name: str) -> Engine | None:
    """Return the configured endpoint, which takes the place of the configured model but of no other."""
    settings = current_settings()
    if not settings.asr_base_url or name != settings.asr_model:
        return None
    from seehear.endpoints.client import Endpoint
    from seehear.speech.engines.endpoint import EndpointRecognizer

    model = settings.asr_endpoint_model
    key = os.environ.get(KEY_VARIABLE, "").strip()
    endpoint = Endpoint(settings.asr_base_url, "asr_base_url", KEY_VARIABLE, key, model)

    # One recognizer serves the whole call, as it remembers what the server refused.
    @cache
    def load(loader: ModelLoader) -> Recognizer:
        endpoint.check_upload(settings.allow_uploads, "audio")
        return EndpointRecognizer(endpoint, model, settings.asr_timeout_seconds, loader.caller.check_open)

    place = hashlib.sha256(endpoint.address.encode()).hexdigest()[:12]
    return Engine(f"{model}@{place}", load, is_remote=True)


def _name_weights(model: Model) -> str:
    """Return the model's name. A folder's tells nothing of its weights, so their time is part of it."""
    if not model.own_path:
        return model.local_name
    changed = max((file.stat().st_mtime_ns for file in Path(model.own_path).iterdir()), default=0)
    return f"{model.local_name}@{changed:x}"


def _load_auto(loader: ModelLoader) -> Recognizer:
    return AutoRecognizer(
        partial(_load_identifier, loader), partial(_load_for_language, loader), partial(_load_second, loader)
    )


def _load_named(model: Model, loader: ModelLoader) -> Recognizer:
    """Return the model's recognizer. One that knows only some languages is told by the identifier which it hears."""
    engine = engine_for(model)
    recognizer = _load(model, loader)
    if not engine.languages:
        return recognizer
    return AutoRecognizer(partial(_load_identifier, loader), lambda *_: recognizer, languages=engine.languages)


def _load(model: Model, loader: ModelLoader, role: str = "") -> Recognizer:
    engine = engine_for(model)
    if model.runtime:
        # A runtime that does not load must fail before the download.
        import_runtime(model.runtime)
    known = {"device": loader.settings.asr_device, "workers": loader.cores.workers, "threads": loader.cores.threads}
    build: Callable[..., Recognizer] = resolve_name(f"seehear.speech.engines.{engine.recognizer}")
    return load_model(role or engine.name, build, loader.fetch(model), **{name: known[name] for name in engine.options})


def _load_identifier(loader: ModelLoader) -> WhisperRecognizer | None:
    """Return the smallest Whisper that can be had. Base is small enough to save a download."""
    installed = [model for model in reversed(WHISPERS_BY_ACCURACY) if loader.is_installed(model)]
    small_enough = [model for model in installed if model in WHISPERS_BY_ACCURACY[-2:]]
    try:
        return cast(WhisperRecognizer, _load(next(iter(small_enough), IDENTIFIER), loader, "identifier"))
    except SeehearError as error:
        _log.debug("No small model names the language: %s", error.message)
        if installed:
            return cast(WhisperRecognizer, _load(installed[0], loader))
        if not (others := _list_installed(loader, AUTO)):
            raise
        model = others[0]
        loader.missing.add(MissingPart("language", f"It was taken for one of {model.local_name}. {error.message}"))
        return None


def _load_for_language(
    loader: ModelLoader, language: str, usual: str, has_words: Callable[[], bool]
) -> Recognizer | None:
    """Return the best engine for `language` that can be had, or None if it is absent and there are no words."""
    if language == AUTO and (installed := _list_installed(loader, AUTO)):
        return _load(installed[0], loader)
    name = intended_model(language)
    if not loader.is_installed(speech_model(name)):
        # Some English in Chinese talk must not fetch an engine of its own.
        if (main := engine_for(speech_model(intended_model(usual)))).languages and main.is_good_at(language):
            name = main.name
        if not loader.is_installed(speech_model(name)) and not has_words():
            return None
    try:
        return _load(speech_model(name), loader)
    except SeehearError as error:
        for model in (speech_model(ENGINES[-1].name), *_list_installed(loader, language)):
            with tolerate(SeehearError):
                recognizer = _load(model, loader)
                _log.debug("%s stands in for %s: %s", model.local_name, name, error.message)
                return _StandIn(recognizer, RecognizedPassage((), language, model.local_name, stands_in_for=name))
        raise


def _load_second(loader: ModelLoader) -> WhisperRecognizer | None:
    """Return the Whisper that `auto` uses, if it is installed. A second opinion is not worth a download."""
    model = speech_model(ENGINES[-1].name)
    with tolerate(SeehearError):
        if loader.is_installed(model):
            return cast(WhisperRecognizer, _load(model, loader))
    return None


def _list_installed(loader: ModelLoader, language: str) -> list[Model]:
    """Return the installed models that know `language`, the best first."""
    models = [speech_model(engine.name) for engine in ENGINES[:-1] if language == AUTO or engine.knows(language)]
    return [model for model in (*models, *WHISPERS_BY_ACCURACY) if loader.is_installed(model)]


@dataclass(frozen=True)
class _StandIn:
    """A recognizer whose passages name the model that it stands in for."""

    recognizer: Recognizer
    wordless: RecognizedPassage

    def recognize(self, speech: Speech, hints: SpeechHints, run: Mapper = map) -> list[RecognizedPassage]:
        passages = self.recognizer.recognize(speech, hints, run) or [self.wordless]
        return [replace(passage, stands_in_for=self.wordless.stands_in_for) for passage in passages]
