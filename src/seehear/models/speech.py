"""The table of speech engines, their models, and the names that users give them."""

import json
import re
from dataclasses import dataclass, replace
from importlib.util import find_spec
from pathlib import Path

from seehear.context import current_call
from seehear.diagnostics import tolerate
from seehear.errors import ErrorCode, SeehearError
from seehear.locations import resolve_path
from seehear.models.catalogue import Model, ModelFile

AUTO_MODEL = "auto"
WHISPER_SIZES = ("tiny", "base", "small", "medium", "large-v3", "large-v3-turbo")

PARAKEET = Model(
    "speech",
    "parakeet-tdt-0.6b-v3",
    "nvidia/parakeet-tdt-0.6b-v3",
    "541d1f99c6b0c3cd0b11a95167540bb8edefd82b",
    (
        ModelFile("config.json", 1153, "e747b85e1bdfd300c8b8ac63bac8dd5221f8fe9bc275b48d06c735fcd6971b6e"),
        ModelFile("tokenizer.json", 1159960, "bd321b096832a3f270bd3b2a88823957920f1a5c5ada71114a26ea729d0cbe91"),
        ModelFile("model.safetensors", 2508311120, "3a2026366188c8c68598edbbff92f8d11590a08e0ae2e6775544e7b07d6a5e11"),
    ),
    converter="parakeet",
    converted_file="encoder.onnx",
    runtime="onnxruntime",
)

SENSEVOICE = Model(
    "speech_chinese",
    "sense-voice",
    "csukuangfj/sherpa-onnx-sense-voice-zh-en-ja-ko-yue-2024-07-17",
    "2365baeacb507f821a0c8120fcee3d484dba7a07",
    (
        ModelFile("model.int8.onnx", 239233841, "c71f0ce00bec95b07744e116345e33d8cbbe08cef896382cf907bf4b51a2cd51"),
        ModelFile("tokens.txt", 315894, "f449eb28dc567533d7fa59be34e2abca8784f771850c78a47fb731a31429a1dc"),
    ),
    converted_file="model.int8.onnx",
    runtime="onnxruntime",
    modelscope_repo="pengzhendong/sherpa-onnx-sense-voice-zh-en-ja-ko-yue",
    dsh_folder="speech-to-text/sensevoice/models/sensevoice-onnx",
)

_WHISPER_TOKENIZER = ModelFile(
    "tokenizer.json", 2480466, "27fc476bfe7f17299480be2273fc0608e4d5a99aba2ab5dec5374b4482d1a566"
)
_PINNED_WHISPERS = {
    "openai/whisper-tiny": (
        "169d4a4341b33bc18d8881c4b69c2e104e1cc0af",
        ModelFile("config.json", 1983, "ffdccec4f3211f4c63310f2b7098f309fe70f3952cedc5e4d11e43f5b2379b98"),
        ModelFile("generation_config.json", 3747, "a5d5325911f16e74001a72fa13d6e208eee51548f994646de1f4b4cc8b35b512"),
        ModelFile("model.safetensors", 151061672, "7ebd0e69e78190ffe1438491fa05cc1f5c1aa3a4c4db3bc1723adbb551ea2395"),
        _WHISPER_TOKENIZER,
    ),
    "openai/whisper-base": (
        "e37978b90ca9030d5170a5c07aadb050351a65bb",
        ModelFile("config.json", 1983, "a153c53883a6799b6f056b4a8d1a515c9926d03994682ba88a7616618d7da0c1"),
        ModelFile("generation_config.json", 3807, "444b3f636d2fff89dd9ecf549e2a085b61f7ff0fa0246d4628bac6a3b8cc9ba4"),
        ModelFile("model.safetensors", 290403936, "07cadb9f25677c8d50df603e66a98fbd842cce45047139baeb16e6219a1e807b"),
        _WHISPER_TOKENIZER,
    ),
    "openai/whisper-small": (
        "973afd24965f72e36ca33b3055d56a652f456b4d",
        ModelFile("config.json", 1967, "e6a2b489da1b5aed65a8eb8d1e7466fa867ad5643a8bc138ba708bd56b2875c4"),
        ModelFile("generation_config.json", 3868, "71565b8ef50d0bf7a1193ed4bbed195b94e70c18894d81bba2f1233dcec3ab53"),
        ModelFile("model.safetensors", 966995080, "1d7734884874f1a1513ed9aa760a4f8e97aaa02fd6d93a3a85d27b2ae9ca596b"),
        _WHISPER_TOKENIZER,
    ),
    "openai/whisper-large-v3-turbo": (
        "41f01f3fe87f28c78e2fbf8b568835947dd65ed9",
        ModelFile("config.json", 1256, "c5b526b3e3cd64cd8940dabb45e8ba726629e22d8ed389c29b552f9140daf04a"),
        ModelFile("generation_config.json", 3772, "cce11bfe3aaa6ae9e072ea2637caaec8795e68d9b67e655a5af16ee509681a4c"),
        ModelFile("model.safetensors", 1617824864, "542566a422ae4f3fd23f1ba11add198fca01bbf82e66e6a2857b3f608b1eb9d1"),
        ModelFile("tokenizer.json", 2710337, "297b13372ac43916285644fb9687add3cc62ee2a1adb60da3dc25cc94c1871fd"),
    ),
}
_UNPINNED_WHISPER_FILES = (
    ModelFile("config.json"),
    ModelFile("generation_config.json", optional=True),
    # Many fine-tunes ship no tokenizer.json, only the parts of one.
    ModelFile("tokenizer.json", optional=True),
    ModelFile("vocab.json", optional=True),
    ModelFile("merges.txt", optional=True),
    ModelFile("added_tokens.json", optional=True),
    ModelFile("model.safetensors"),
)


def _describe_whisper(repo: str) -> Model:
    local_name = repo.removeprefix("openai/").replace("/", "--")
    if repo not in _PINNED_WHISPERS:
        return Model("speech", local_name, repo, "main", _UNPINNED_WHISPER_FILES, converter="whisper")
    revision, *files = _PINNED_WHISPERS[repo]
    copy = f"openai-mirror/{local_name}"
    return Model("speech", local_name, repo, revision, tuple(files), converter="whisper", modelscope_repo=copy)


IDENTIFIER = _describe_whisper("openai/whisper-tiny")
"""Names the language of each utterance for `auto`."""
WHISPERS_BY_ACCURACY = tuple(
    _describe_whisper(f"openai/whisper-{size}")
    for size in ("large-v3-turbo", "large-v3", "medium", "small", "base", "tiny")
)


@dataclass(frozen=True)
class SpeechEngine:
    """A row of `ENGINES`."""

    name: str
    """What `asr_model` calls its model."""
    model: Model
    recognizer: str
    """Its class in `seehear.speech.engines`, which takes the model's folder and `options`."""
    languages: tuple[str, ...] = ()
    """Those that it can write. Without any, it takes all."""
    second_best: tuple[str, ...] = ()
    """Those of its languages that `auto` leaves to a later row."""
    model_type: str = ""
    """What `config.json` calls its weights before they are converted."""
    options: tuple[str, ...] = ("threads",)

    def knows(self, language: str) -> bool:
        return not self.languages or language in self.languages

    def is_good_at(self, language: str) -> bool:
        return self.knows(language) and language not in self.second_best


ENGINES = (
    SpeechEngine(
        "parakeet",
        PARAKEET,
        "parakeet:ParakeetRecognizer",
        tuple("bg cs da de el en es et fi fr hr hu it lt lv mt nl pl pt ro ru sk sl sv uk".split()),  # noqa: SIM905
        # It has no token for the final ς.
        second_best=("el",),
        model_type="parakeet_tdt",
        options=("workers", "threads"),
    ),
    SpeechEngine("sensevoice", SENSEVOICE, "sensevoice:SenseVoiceRecognizer", ("zh", "yue", "ja", "ko", "en")),
    SpeechEngine(
        "small",
        replace(_describe_whisper("openai/whisper-small"), component="speech_other"),
        "whisper:WhisperRecognizer",
        options=("device", "workers", "threads"),
    ),
)
"""`auto` gives a language to the first that is good at it. To add an engine, write its `Recognizer` and a row."""
_CATALOGUE_NAMES = ", ".join([AUTO_MODEL, *(engine.name for engine in ENGINES[:-1]), *WHISPER_SIZES])


def intended_model(language: str) -> str:
    """Return the name of the model that `auto` wants for `language`, of those that run on this platform."""
    return next(
        engine.name
        for engine in ENGINES
        if engine.is_good_at(language) and (not engine.model.runtime or find_spec(engine.model.runtime))
    )


def engine_for(model: Model) -> SpeechEngine:
    return next(engine for engine in ENGINES if engine.model.converted_file == model.converted_file)


def speech_model(name: str) -> Model:
    """Return the model for an engine's name, a Whisper size, a fine-tune's `owner/name` on the hub, or a folder.

    `auto` gives the first of the models that it picks from. Raises `unknown_model` for any other name.
    """
    short_name = name.strip().lower().removeprefix("openai/whisper-").removeprefix("whisper-")
    if short_name in WHISPER_SIZES:
        return _describe_whisper(f"openai/whisper-{short_name}")
    for engine in ENGINES:
        if short_name in (AUTO_MODEL, engine.name, engine.model.local_name, engine.model.repo):
            return replace(engine.model, component="speech")
    _require_configured(name)
    if (folder := resolve_path(name)).is_dir():
        kind = next((engine for engine in ENGINES if _holds(folder, engine)), ENGINES[-1]).model
        return replace(
            kind, component="speech", local_name=folder.name, own_path=str(folder), repo="", revision="", files=()
        )
    if not re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", name, re.ASCII):
        raise SeehearError(
            ErrorCode.UNKNOWN_MODEL,
            f"Unknown speech model {name!r}. Choose {_CATALOGUE_NAMES}, owner/name on the hub, or a folder.",
        )
    return _describe_whisper(name)


def _require_configured(name: str) -> None:
    """Refuse an agent a model that the user did not choose. Asking the hub for it would also carry its name out."""
    call = current_call()
    if call.caller.is_agent and name not in (call.settings.asr_model, call.settings.search_asr_model):
        raise SeehearError(
            ErrorCode.UNKNOWN_MODEL,
            f"Unknown speech model {name!r}. Choose {_CATALOGUE_NAMES}. Only the user can choose another, with "
            "`seehear config set asr_model NAME`.",
        )


def _holds(folder: Path, engine: SpeechEngine) -> bool:
    with tolerate(OSError, ValueError, AttributeError):
        if json.loads((folder / "config.json").read_bytes()).get("model_type") == engine.model_type:
            return True
    return (folder / engine.model.converted_file).exists()
