"""Looking passages and pictures up."""

import json
import sqlite3
from collections.abc import Collection, Container, Iterable, Iterator, Sequence
from contextlib import contextmanager

from seehear.search.db.library import LINE_COLUMNS
from seehear.search.db.rows import LINES_BEFORE, EvidenceLine, Excerpt, PackedPictures
from seehear.store.database import connect

_AMONG = "IN (SELECT value FROM json_each(?))"


class Index:
    """The library as it was at one moment, whatever other processes write."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database

    def count_passages(self) -> int:
        return int(self._database.execute("SELECT count(*) FROM library_passages").fetchone()[0])

    def count_passages_with(self, term: str) -> int:
        row = self._database.execute("SELECT doc FROM library_term_counts WHERE term = ?", (term,)).fetchone()
        return int(row[0]) if row else 0

    def match_terms(
        self, terms: Sequence[str], media: Sequence[int], allowed: list[int] | None, count: int
    ) -> list[int]:
        """Return the ids of the passages that BM25 ranks first, of `media` or else of the `allowed` ones."""
        if not terms:
            return []
        # In quotes, a term is never an operator.
        expression = " OR ".join('"' + term.replace('"', '""') + '"' for term in terms)
        # CROSS JOIN and the plus make SQLite run the match once, not once for each passage.
        rows = self._database.execute(
            f"""SELECT id FROM library_terms CROSS JOIN library_passages ON id = library_terms.rowid
            WHERE library_terms MATCH ? AND {"+medium" if allowed is None else "+id"} {_AMONG}
            ORDER BY bm25(library_terms) LIMIT ?""",
            (expression, json.dumps(media if allowed is None else allowed), count),
        )
        return [row[0] for row in rows]

    def list_passages(self, media: Sequence[int], kinds: Collection[str], speakers: Collection[str]) -> list[int]:
        """Return the ids of the passages of `kinds` in `media`, and with `speakers` those in which one speaks."""
        spoken = f"SELECT 1 FROM library_lines WHERE id BETWEEN first_line AND last_line AND speaker {_AMONG}"
        rows = self._database.execute(
            f"SELECT id FROM library_passages WHERE medium {_AMONG} AND kind {_AMONG} AND (? OR EXISTS ({spoken}))",
            (json.dumps(media), json.dumps(list(kinds)), not speakers, json.dumps(list(speakers))),
        )
        return [row[0] for row in rows]

    def read_passage_embeddings(self, media: Sequence[int]) -> Iterator[tuple[int, bytes]]:
        """Yield for each medium the id of its first passage, and the packed embeddings of all."""
        query = f"SELECT first_passage, CAST(vectors AS BLOB) FROM library_vectors WHERE medium {_AMONG}"
        for first, embeddings in self._database.execute(query, (json.dumps(media),)):
            yield first, embeddings or b""

    def read_pictures(self, media: Sequence[int]) -> Iterator[tuple[int, PackedPictures]]:
        """Yield each medium's id with its pictures."""
        columns = "medium, CAST(times AS BLOB), CAST(embeddings AS BLOB)"
        query = f"SELECT {columns} FROM library_pictures WHERE medium {_AMONG}"
        for medium, times, embeddings in self._database.execute(query, (json.dumps(media),)):
            yield medium, PackedPictures(times or b"", embeddings or b"")

    def read_lines(self, medium: int, ids: Iterable[int]) -> dict[int, EvidenceLine]:
        """Return those of a medium's lines that have `ids`."""
        query = f"SELECT id, {LINE_COLUMNS} FROM library_lines WHERE +medium = ? AND id {_AMONG}"
        rows = self._database.execute(query, (medium, json.dumps(list(ids))))
        return {row[0]: EvidenceLine(*row[1:]) for row in rows}

    def read_excerpts(
        self, passages: Iterable[int], with_embeddings_of: Container[int], speakers: Collection[str] = ()
    ) -> list[Excerpt]:
        """Return the lines of passages and those around them. With `speakers`, the others' lines are left out."""
        found = self._database.execute(
            f"SELECT medium, first_line, last_line, reach FROM library_passages WHERE id {_AMONG} ORDER BY id",
            (json.dumps(list(passages)),),
        ).fetchall()
        excerpts = []
        taken = 0
        for medium, first, last, reach in found:
            # Neighbours overlap, and a line need open only one clip.
            first = max(first, taken + 1)
            taken = last
            starts = range(first, last + 1)
            if excerpt := self._read_excerpt(medium, starts, reach, medium in with_embeddings_of, speakers):
                excerpts.append(excerpt)
        return excerpts

    def _read_excerpt(
        self, medium: int, starts: range, reach: int, with_embeddings: bool, speakers: Collection[str]
    ) -> Excerpt | None:
        rows = self._database.execute(
            f"""SELECT id, coalesce(terms || '', ''), CAST(vector AS BLOB), {LINE_COLUMNS} FROM library_lines
            WHERE id BETWEEN :first - {LINES_BEFORE} AND :reach
            AND (+medium, kind, track) = (SELECT medium, kind, track FROM library_lines WHERE id = :first)
            ORDER BY id""",
            {"first": starts.start, "reach": reach},
        ).fetchall()
        rows = [row for row in rows if not speakers or row["speaker"] in speakers]
        numbers = [number for number, row in enumerate(rows) if row[0] in starts]
        if not numbers:
            return None
        return Excerpt(
            medium,
            range(numbers[0], numbers[-1] + 1),
            [EvidenceLine(*row[3:]) for row in rows],
            [row[1].split() for row in rows],
            b"".join(row[2] or b"" for row in rows) if with_embeddings else b"",
        )


@contextmanager
def open_index() -> Iterator[Index]:
    with connect() as database, database:
        database.execute("BEGIN")
        yield Index(database)
