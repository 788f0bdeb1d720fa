"""The embedding model, loaded once for each process."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from seehear.errors import SeehearError
from seehear.files import sampled_hash
from seehear.models import EMBEDDING, ensure_model, installed_path
from seehear.search.ranking.embedding import Embedder


@dataclass(frozen=True)
class EmbeddingModel:
    """`name` tells whose vectors can be compared. Without the model it is empty, and `unavailable_reason` says why."""

    name: str = ""
    folder: Path | None = None
    unavailable_reason: str = ""

    @property
    def embedder(self) -> Embedder | None:
        return _loaded(self.folder, self.name) if self.folder else None


NOT_LOADED = EmbeddingModel(unavailable_reason="The embedding model is still being fetched or applied.")


def load_meaning(*, fetch: bool = True) -> EmbeddingModel:
    try:
        folder = ensure_model(EMBEDDING) if fetch else installed_path(EMBEDDING)
    except SeehearError as error:
        return EmbeddingModel(unavailable_reason=error.message)
    return EmbeddingModel(sampled_hash(folder / "model.bin")[:16], folder) if folder else NOT_LOADED


@lru_cache(maxsize=1)
def _loaded(folder: Path, name: str) -> Embedder:
    try:
        return Embedder(folder)
    except Exception as error:  # The tokenizer raises nothing narrower.
        raise SeehearError("model_damaged", f"Cannot load the embedding model in {folder}: {error}") from None
