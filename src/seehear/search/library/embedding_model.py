"""The embedding model, loaded once for each process."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from seehear.errors import SeehearError
from seehear.files import sampled_hash
from seehear.models import EMBEDDING, ensure_model, installed_path
from seehear.search.ranking.embedding import Embedder


@dataclass(frozen=True)
class Meaning:
    """`name` tells whose vectors can be compared. Without the model it is empty, and `lacking` says why."""

    name: str = ""
    folder: Path | None = None
    lacking: str = ""

    @property
    def embedder(self) -> Embedder | None:
        return _loaded(self.folder, self.name) if self.folder else None


NOT_YET = Meaning(lacking="The embedding model is still being fetched or applied.")


def load_meaning(*, fetch: bool = True) -> Meaning:
    try:
        folder = ensure_model(EMBEDDING) if fetch else installed_path(EMBEDDING)
    except SeehearError as error:
        return Meaning(lacking=error.message)
    return Meaning(sampled_hash(folder / "model.bin")[:16], folder) if folder else NOT_YET


@lru_cache(maxsize=1)
def _loaded(folder: Path, name: str) -> Embedder:
    try:
        return Embedder(folder)
    except Exception as error:  # The tokenizer raises nothing narrower.
        raise SeehearError("model_damaged", f"Cannot load the embedding model in {folder}: {error}") from None
