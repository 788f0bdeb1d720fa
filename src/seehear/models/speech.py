"""The speech recognition models, and the names that users give them."""

import json
import re
from dataclasses import replace
from pathlib import Path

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


def speech_model(name: str) -> Model:
    """Return the model for `parakeet`, a Whisper size, a fine-tune's `owner/name` on the hub, or a folder.

    `auto` gives Parakeet, the first of the models that it picks from. Raises `unknown_model` for any other name.
    """
    short_name = name.strip().lower().removeprefix("whisper-")
    if short_name in (AUTO_MODEL, "parakeet", PARAKEET.local_name, PARAKEET.repo):
        return PARAKEET
    if short_name in WHISPER_SIZES:
        return _describe_whisper(f"openai/whisper-{short_name}")
    if (folder := resolve_path(name)).is_dir():
        kind = PARAKEET if _holds_parakeet(folder) else WHISPER_FOR_AUTO
        return replace(kind, local_name=folder.name, repo="", revision="", files=(), own_path=str(folder))
    if not re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", name, re.ASCII):
        raise SeehearError(
            ErrorCode.UNKNOWN_MODEL,
            f"Unknown speech model {name!r}. "
            f"Choose auto, parakeet, {', '.join(WHISPER_SIZES)}, owner/name on the hub, or a folder.",
        )
    return _describe_whisper(name)


def _describe_whisper(repo: str) -> Model:
    local_name = repo.removeprefix("openai/").replace("/", "--")
    if repo not in _PINNED_WHISPERS:
        return Model("speech", local_name, repo, "main", _UNPINNED_WHISPER_FILES, converter="whisper")
    revision, *files = _PINNED_WHISPERS[repo]
    return Model("speech", local_name, repo, revision, tuple(files), converter="whisper")


def _holds_parakeet(folder: Path) -> bool:
    with tolerate(OSError, ValueError, AttributeError):
        if json.loads((folder / "config.json").read_bytes()).get("model_type") == "parakeet_tdt":
            return True
    return (folder / PARAKEET.converted_file).exists()


IDENTIFIER = _describe_whisper("openai/whisper-tiny")
"""Names the language of each utterance for `auto`."""
WHISPER_FOR_AUTO = _describe_whisper("openai/whisper-small")
"""Writes the languages that Parakeet does not know."""
WHISPERS_BY_ACCURACY = tuple(
    _describe_whisper(f"openai/whisper-{size}")
    for size in ("large-v3-turbo", "large-v3", "medium", "small", "base", "tiny")
)
