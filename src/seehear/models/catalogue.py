"""Every model that seehear uses, pinned by revision and SHA-256."""

import re
from dataclasses import dataclass

from seehear.errors import SeehearError
from seehear.locations import resolve_path


@dataclass(frozen=True)
class ModelFile:
    """Without a `sha256`, the file is checked against the hash that the hub declares."""

    name: str
    size: int | None = None
    sha256: str | None = None
    optional: bool = False


@dataclass(frozen=True)
class Model:
    component: str
    """Its job, as `video_reader_setup` names it."""
    local_name: str
    """The file or folder that it is on disk."""
    repo: str
    revision: str
    files: tuple[ModelFile, ...]
    own_path: str = ""
    """The user's own copy, where the model is named by a path."""
    path_setting: str = ""
    converter: str = ""
    """The module in `seehear.models.convert` whose `convert(source, target)` turns the download into a folder."""
    converted_file: str = "model.bin"
    """A file by which a folder is known to be converted already."""
    runtime: str = ""
    """The package that runs it, where some platforms have no build of that."""
    url: str = ""
    """The maker's own address for a single file, tried before the hub."""


SEGMENTATION = Model(
    "segmentation",
    "pyannote-segmentation-3.0.onnx",
    "onnx-community/pyannote-segmentation-3.0",
    "733a93b6473d019a773298e08cefa686894b1854",
    (ModelFile("onnx/model.onnx", 5986908, "057ee564753071c0b09b5b611648b50ac188d50846bff5f01e9f7bbf1591ea25"),),
    path_setting="segmentation_model_path",
)

_CAMPLUS = "3dspeaker_speech_campplus_sv_zh_en_16k-common_advanced.onnx"
VOICES = Model(
    "voices",
    _CAMPLUS,
    "csukuangfj/speaker-embedding-models",
    "0743f301363dec56491a490f6d6cbc9d67f9a3bf",
    (ModelFile(_CAMPLUS, 28281164, "aa3cfc16963a10586a9393f5035d6d6b57e98d358b347f80c2a30bf4f00ceba2"),),
    path_setting="voices_model_path",
)

_YAMNET = "lite-model_yamnet_classification_tflite_1.tflite"
EVENTS = Model(
    "events",
    "yamnet.tflite",
    "thelou1s/yamnet",
    "main",
    (ModelFile(_YAMNET, 4126810, "10c95ea3eb9a7bb4cb8bddf6feb023250381008177ac162ce169694d05c317de"),),
    path_setting="events_model_path",
    url="https://storage.googleapis.com/download.tensorflow.org/models/tflite/task_library/"
    f"audio_classification/android/{_YAMNET}",
)

EMBEDDING = Model(
    "embedding",
    "paraphrase-multilingual-MiniLM-L12-v2",
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    (
        ModelFile("config.json", 645, "6300193cb75e01cf80c96decef7187dfb33094d97cc1490b7ead6ff134476e4e"),
        ModelFile("tokenizer.json", 9081518, "2c3387be76557bd40970cec13153b3bbf80407865484b209e655e5e4729076b8"),
        ModelFile("model.safetensors", 470641600, "eaa086f0ffee582aeb45b36e34cdd1fe2d6de2bef61f8a559a1bbc9bd955917b"),
    ),
    path_setting="embedding_model_path",
    converter="bert",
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
    ),
    "openai/whisper-base": (
        "e37978b90ca9030d5170a5c07aadb050351a65bb",
        ModelFile("config.json", 1983, "a153c53883a6799b6f056b4a8d1a515c9926d03994682ba88a7616618d7da0c1"),
        ModelFile("generation_config.json", 3807, "444b3f636d2fff89dd9ecf549e2a085b61f7ff0fa0246d4628bac6a3b8cc9ba4"),
        ModelFile("model.safetensors", 290403936, "07cadb9f25677c8d50df603e66a98fbd842cce45047139baeb16e6219a1e807b"),
    ),
    "openai/whisper-small": (
        "973afd24965f72e36ca33b3055d56a652f456b4d",
        ModelFile("config.json", 1967, "e6a2b489da1b5aed65a8eb8d1e7466fa867ad5643a8bc138ba708bd56b2875c4"),
        ModelFile("generation_config.json", 3868, "71565b8ef50d0bf7a1193ed4bbed195b94e70c18894d81bba2f1233dcec3ab53"),
        ModelFile("model.safetensors", 966995080, "1d7734884874f1a1513ed9aa760a4f8e97aaa02fd6d93a3a85d27b2ae9ca596b"),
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
WHISPER_SIZES = ("tiny", "base", "small", "medium", "large-v3", "large-v3-turbo")


def speech_model(name: str) -> Model:
    """The model for a Whisper size, a fine-tune's `owner/name` on the hub, or a folder."""
    size = name.removeprefix("whisper-")
    if size not in WHISPER_SIZES and (folder := resolve_path(name)).is_dir():
        return Model("speech", folder.name, "", "", (), own_path=str(folder), converter="whisper")
    repo = f"openai/whisper-{size}" if size in WHISPER_SIZES else name
    if not re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", repo, re.ASCII):
        raise SeehearError(
            "unknown_model",
            f"Unknown speech model {name!r}. Choose {', '.join(WHISPER_SIZES)}, owner/name on the hub, or a folder.",
        )
    local_name = repo.removeprefix("openai/").replace("/", "--")
    if repo not in _PINNED_WHISPERS:
        return Model("speech", local_name, repo, "main", _UNPINNED_WHISPER_FILES, converter="whisper")
    revision, *files = _PINNED_WHISPERS[repo]
    return Model("speech", local_name, repo, revision, (_WHISPER_TOKENIZER, *files), converter="whisper")
