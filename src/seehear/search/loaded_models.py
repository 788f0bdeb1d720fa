"""Search's models, each loaded once in a process."""

import logging
import os
import threading
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from seehear.context import current_settings
from seehear.errors import ErrorCode, SeehearError
from seehear.files import sampled_hash
from seehear.models import EMBEDDING, ensure_model, installed_path
from seehear.models.catalogue import PICTURES, RERANKER
from seehear.runtimes import import_runtime
from seehear.search.ranking.embedding import Embedder
from seehear.search.ranking.reranker import Reranker
from seehear.search.ranking.siglip import DescriptionEncoder, PictureEncoder
from seehear.search.ranking.terms import may_be_english

_MAX_WORKERS = 8

_log = logging.getLogger(__name__)
# Photos are indexed on several threads, which must share one copy of the model.
_loading = threading.Lock()


@dataclass(frozen=True)
class EmbeddingModel:
    """The sentence model. `name` tells whose embeddings can be compared, and is empty where it is unavailable."""

    name: str = ""
    folder: Path | None = None
    unavailable_reason: str = ""

    @property
    def embedder(self) -> Embedder | None:
        return _open_embedder(self.folder, self.name) if self.folder else None


NOT_LOADED = EmbeddingModel(unavailable_reason="The embedding model is still being fetched or applied.")


def find_embedding_model(*, fetch: bool = True) -> EmbeddingModel:
    """Return the sentence model, downloading it first if `fetch` allows. It is loaded when it is first used."""
    try:
        folder = ensure_model(EMBEDDING) if fetch else installed_path(EMBEDDING)
    except SeehearError as error:
        _log.debug("Searching by words alone: %s", error.message)
        return EmbeddingModel(unavailable_reason=error.message)
    return EmbeddingModel(sampled_hash(folder / "model.bin")[:16], folder) if folder else NOT_LOADED


def load_reranker(query: str, before_fetch: Callable[[], object] | None = None) -> Reranker | None:
    """Return the cross-encoder if `query` may be English. Searches do without it where it cannot be had.

    It is downloaded only for a caller who gives `before_fetch`.
    """
    if not (current_settings().search_rerank and may_be_english(query)):
        return None
    try:
        import_runtime("onnxruntime")
        folder = installed_path(RERANKER)
        if before_fetch and not folder:
            before_fetch()
            folder = ensure_model(RERANKER)
        return _open_reranker(folder, count_workers()) if folder else None
    except SeehearError as error:
        _log.debug("Searching without the reranker: %s", error.message)
        return None


def load_picture_encoder() -> PictureEncoder:
    with _loading:
        return _open_picture_encoder(_ensure_picture_model())


def load_description_encoder() -> DescriptionEncoder:
    return _open_description_encoder(_ensure_picture_model(), count_workers())


def count_workers() -> int:
    """Return how many cores a model may use: as many as speech may."""
    return current_settings().asr_threads or min(os.cpu_count() or 1, _MAX_WORKERS)


def _ensure_picture_model() -> Path:
    # First, so that 1.5 GB is not fetched for a machine that cannot run it.
    import_runtime("onnxruntime")
    return ensure_model(PICTURES)


@lru_cache(maxsize=1)
def _open_embedder(folder: Path, _name: str) -> Embedder:
    try:
        return Embedder(folder)
    except SeehearError:
        raise
    except Exception as error:  # The tokenizer raises nothing narrower.
        raise SeehearError(ErrorCode.MODEL_DAMAGED, f"Cannot load the embedding model in {folder}: {error}") from None


_open_reranker = lru_cache(maxsize=1)(Reranker)
_open_picture_encoder = lru_cache(maxsize=1)(PictureEncoder)
_open_description_encoder = lru_cache(maxsize=1)(DescriptionEncoder)
