"""From lines to all that the index holds for them."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from seehear.context import current_call, current_settings
from seehear.search.db import library as store
from seehear.search.db.rows import EvidenceLine, IndexEntry, Medium
from seehear.search.library.embedding_model import EmbeddingModel
from seehear.search.ranking.embedding import packed, unpacked
from seehear.search.ranking.passages import Layout, cut_passages, passage_vectors
from seehear.search.ranking.terms import TERMS_VERSION, terms_of

_MAX_LINE_CHARACTERS = 4000


def current_layout() -> Layout:
    settings = current_settings()
    return Layout(settings.search_window_seconds, settings.search_stride_seconds)


def make_entry(
    medium: Medium, lines: Iterable[EvidenceLine], meaning: EmbeddingModel, earlier: Medium | None = None
) -> IndexEntry:
    """Lines that the `earlier` version of the medium had keep their vectors."""
    tidy = [replace(line, text=" ".join(line.text.split())[:_MAX_LINE_CHARACTERS]) for line in lines]
    kept = sorted((line for line in tidy if line.text), key=lambda line: (line.track, line.start))
    layout = current_layout()
    terms, passages = [terms_of(line.text) for line in kept], cut_passages(kept, layout)
    medium = replace(medium, layout=_name_of(layout), embedder=meaning.name)
    if not (kept and meaning.name):
        return IndexEntry(medium, kept, terms, b"", passages, b"")
    known = store.lines_of(earlier) if earlier and earlier.embedder == meaning.name else []
    vectors = _line_vectors(medium, kept, meaning, {line.text: vector for line, vector in known})
    pooled = passage_vectors(passages, unpacked(vectors, len(vectors) // len(kept)), [len(own) for own in terms])
    return IndexEntry(medium, kept, terms, vectors, passages, packed(pooled))


def outdated(media: Iterable[Medium], meaning: EmbeddingModel) -> list[Medium]:
    """Those that were cut by other settings, or embedded by another model or by none."""
    layout = _name_of(current_layout())
    return [medium for medium in media if medium.layout != layout or meaning.name not in ("", medium.embedder)]


def refresh(media: Sequence[Medium], meaning: EmbeddingModel) -> None:
    """Index media again from their stored lines."""
    for done, medium in enumerate(media):
        current_call().progress("Updating the index", done, len(media))
        lines = [line for line, _ in store.lines_of(medium)]
        store.save_entry(make_entry(medium, lines, meaning, medium), instead_of=medium)


def _name_of(layout: Layout) -> str:
    return f"v{TERMS_VERSION} {layout.window:g}/{layout.stride:g}"


def _line_vectors(medium: Medium, lines: list[EvidenceLine], meaning: EmbeddingModel, known: dict[str, bytes]) -> bytes:
    call, new = current_call(), list(dict.fromkeys(line.text for line in lines if line.text not in known))
    if new and (embedder := meaning.embedder):
        vectors = embedder.embed(new, lambda done: call.progress(f"Embedding {medium.title}", done, len(new)))
        known = known | {text: packed(vector) for text, vector in zip(new, vectors, strict=True)}
    return b"".join(known[line.text] for line in lines)
