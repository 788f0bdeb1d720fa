"""How a model is pinned by revision and SHA-256, and the pins of all but the recognizers, in `speech.py`."""

import hashlib
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class ModelFile:
    """Without a `sha256`, the file is checked against the hash that the hub declares."""

    name: str
    size: int | None = None
    sha256: str | None = None
    optional: bool = False

    def is_intact(self, path: Path) -> bool:
        """Return whether the file is at `path`, and matches its pin."""
        if not path.is_file():
            return False
        with path.open("rb") as content:
            return not self.sha256 or hashlib.file_digest(content, "sha256").hexdigest() == self.sha256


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
    modelscope_repo: str = ""
    """A repository on ModelScope that has the same files."""
    dsh_folder: str = ""
    """Where in its home dsh keeps the same files."""

    @property
    def is_folder(self) -> bool:
        return bool(self.converter) or len(self.files) > 1

    @property
    def download_bytes(self) -> int:
        """The size of the download, or 0 where it is not pinned."""
        return sum(file.size or 0 for file in self.files)


def describe_size(model: Model) -> str:
    """Return the size of the download in brackets after a space, or nothing where it is not known."""
    size = model.download_bytes
    if not size:
        return ""
    return f" ({size / 1e9:.1f} GB)" if size >= 1e9 else f" ({max(size / 1e6, 1):.0f} MB)"


SEGMENTATION = Model(
    "segmentation",
    "pyannote-segmentation-3.0.onnx",
    "onnx-community/pyannote-segmentation-3.0",
    "733a93b6473d019a773298e08cefa686894b1854",
    (ModelFile("onnx/model.onnx", 5986908, "057ee564753071c0b09b5b611648b50ac188d50846bff5f01e9f7bbf1591ea25"),),
    path_setting="segmentation_model_path",
    runtime="onnxruntime",
)

_CAMPLUS = "3dspeaker_speech_campplus_sv_zh_en_16k-common_advanced.onnx"
VOICES = Model(
    "voices",
    _CAMPLUS,
    "csukuangfj/speaker-embedding-models",
    "0743f301363dec56491a490f6d6cbc9d67f9a3bf",
    (ModelFile(_CAMPLUS, 28281164, "aa3cfc16963a10586a9393f5035d6d6b57e98d358b347f80c2a30bf4f00ceba2"),),
    path_setting="voices_model_path",
    runtime="onnxruntime",
    modelscope_repo="lijiu09/speaker-embedding-models",
)

_YAMNET = "lite-model_yamnet_classification_tflite_1.tflite"
EVENTS = Model(
    "events",
    "yamnet.tflite",
    "thelou1s/yamnet",
    "e90ce378296ec8c5130f2bbceed762a2b0d383c5",
    (ModelFile(_YAMNET, 4126810, "10c95ea3eb9a7bb4cb8bddf6feb023250381008177ac162ce169694d05c317de"),),
    path_setting="events_model_path",
    runtime="onnxruntime",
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
    modelscope_repo="sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
)

PICTURES = Model(
    "pictures",
    "siglip2-base-patch16-224",
    "google/siglip2-base-patch16-224",
    "75de2d55ec2d0b4efc50b3e9ad70dba96a7b2fa2",
    (
        ModelFile("tokenizer.model", 4241003, "61a7b147390c64585d6c3543dd6fc636906c9af3865a5548f27f31aee1d4c8e2"),
        ModelFile("model.safetensors", 1500800904, "612923381c76ec5a9bed335d1c48827e3f2e506ac31b044b63b2031fadee6a0b"),
    ),
    converter="siglip",
    converted_file="pictures.onnx",
    runtime="onnxruntime",
)

RERANKER = Model(
    "reranker",
    "ms-marco-MiniLM-L6-v2",
    "cross-encoder/ms-marco-MiniLM-L6-v2",
    "233902d25c440f23af6f7d6e94d2946bac0bee0a",
    (
        ModelFile("config.json", 794, "380e02c93f431831be65d99a4e7e5f67c133985bf2e77d9d4eba46847190bacc"),
        ModelFile("tokenizer.json", 711396, "d241a60d5e8f04cc1b2b3e9ef7a4921b27bf526d9f6050ab90f9267a1f9e5c66"),
        ModelFile("model.safetensors", 90870598, "821d1aa69520101d6e0737f78a042ae25b19e5cb9160701909d10434f4aeb0ae"),
    ),
    converter="cross_encoder",
    converted_file="reranker.onnx",
    runtime="onnxruntime",
)
