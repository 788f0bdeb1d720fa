"""What a video or a photo looks like."""

from collections.abc import Mapping

from seehear.search.db.rows import VISUAL
from seehear.search.extractors.interface import Evidence, IndexOptions
from seehear.sources.resolution import Source
from seehear.timecode import Span


class VisualExtractor:
    kind = VISUAL
    version = 1
    is_default = False

    def applies_to(self, source: Source, found: Mapping[str, Evidence]) -> bool:
        return source.info.video is not None

    def extract(self, source: Source, options: IndexOptions, found: Mapping[str, Evidence]) -> Evidence:
        from seehear.search.pictures.shot_embeddings import embed_chunks, join_pictures

        return Evidence(pictures=join_pictures(list(embed_chunks(source, Span(0, source.info.duration)))))
