"""Looking passages up."""

import json
import sqlite3
from collections.abc import Container, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from seehear.search.db.library import LINE_COLUMNS
from seehear.search.db.rows import EvidenceLine, Excerpt
from seehear.store.database import connect


class Index:
    """The library as it was at one moment, whatever other processes write."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database

    def passage_count(self) -> int:
        return int(self._database.execute("SELECT count(*) FROM library_passages").fetchone()[0])

    def passages_with(self, term: str) -> int:
        row = self._database.execute("SELECT doc FROM library_term_counts WHERE term = ?", (term,)).fetchone()
        return int(row[0]) if row else 0

    def matching(self, terms: Sequence[str], media: Sequence[int], count: int) -> list[int]:
        """The ids of the passages in `media` that BM25 ranks first."""
        if not terms:
            return []
        # In quotes, a term is never an operator.
        expression = " OR ".join('"' + term.replace('"', '""') + '"' for term in terms)
        # CROSS JOIN and the plus make SQLite run the match once, not once for each passage.
        rows = self._database.execute(
            """SELECT id FROM library_terms CROSS JOIN library_passages ON id = library_terms.rowid
            WHERE library_terms MATCH ? AND +medium IN (SELECT value FROM json_each(?))
            ORDER BY bm25(library_terms) LIMIT ?""",
            (expression, json.dumps(media), count),
        )
        return [row[0] for row in rows]

    def vectors(self, medium: int) -> tuple[int, bytes]:
        """The id of a medium's first passage, and the packed vectors of all."""
        query = "SELECT first_passage, vectors FROM library_vectors WHERE medium = ?"
        row = self._database.execute(query, (medium,)).fetchone()
        return (row[0], row[1]) if row else (0, b"")

    def media_marks(self) -> set[tuple[int, float]]:
        return {(row[0], row[1]) for row in self._database.execute("SELECT id, stored_at FROM library_media")}

    def excerpts(self, passages: Iterable[int], with_vectors_of: Container[int]) -> list[Excerpt]:
        found = self._database.execute(
            """SELECT medium, first_line, last_line, reach FROM library_passages
            WHERE id IN (SELECT value FROM json_each(?)) ORDER BY id""",
            (json.dumps(list(passages)),),
        ).fetchall()
        excerpts, taken = [], 0
        for medium, first, last, reach in found:
            # Neighbours overlap, and a line need open only one clip.
            first, taken = max(first, taken + 1), last
            if first <= last:
                excerpt = self._excerpt(medium, first, last, reach)
                excerpts.append(excerpt if medium in with_vectors_of else replace(excerpt, vectors=b""))
        return excerpts

    def _excerpt(self, medium: int, first: int, last: int, reach: int) -> Excerpt:
        query = f"SELECT terms, vector, {LINE_COLUMNS} FROM library_lines WHERE id BETWEEN ? AND ? ORDER BY id"
        rows = self._database.execute(query, (first, reach)).fetchall()
        lines, terms = [EvidenceLine(*row[2:]) for row in rows], [row[0].split() for row in rows]
        return Excerpt(medium, last - first + 1, lines, terms, b"".join(row[1] for row in rows))


@contextmanager
def open_index() -> Iterator[Index]:
    with connect() as database, database:
        database.execute("BEGIN")
        yield Index(database)
