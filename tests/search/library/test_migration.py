"""A library that 0.1.0 wrote, in its own schema."""

import shutil
import sqlite3
from contextlib import closing

import pytest

import seehear
from seehear.search import library
from seehear.store.identity import media_key
from tests.promises.make_home import HOMES
from tests.support.library import first_clip, write_subtitles

LINES = 'SELECT start, "end", text, kind, speaker, terms, vector FROM library_lines ORDER BY id'


@pytest.fixture
def old_database(home):
    home.mkdir()
    shutil.copyfile(HOMES / "0.1.0" / "seehear.db", home / "seehear.db")
    with closing(sqlite3.connect(home / "seehear.db", isolation_level=None)) as database:
        assert database.execute("PRAGMA user_version").fetchone() == (2,)
        yield database


def test_every_line_and_embedding_is_kept(old_database):
    before = old_database.execute(LINES).fetchall()

    kinds = {medium.title: (medium.kinds, medium.is_whole) for medium in library.known_media()}

    assert kinds == {"lecture": ({"subtitles"}, True), "dialogue": ({"speech"}, True)}
    assert old_database.execute(LINES).fetchall() == before


def test_words_that_a_read_in_the_wrong_language_replaced_come_back(old_database):
    old_database.execute(
        """INSERT INTO speech_words SELECT key, pipeline, piece, model, 'ja', replace(lines, 'London', 'Kyoto')
        FROM speech_words"""
    )
    old_database.execute("UPDATE library_lines SET text = replace(text, 'London', 'Kyoto')")

    [dialogue] = [medium for medium in library.known_media() if medium.title == "dialogue"]

    assert "London" in " ".join(line.text for line in library.stored_lines(dialogue.key))


def test_on_screen_text_becomes_a_kind_of_its_own(old_database):
    old_database.execute("UPDATE library_lines SET kind = 'screen', track = 100 WHERE medium = 1")

    assert first_clip(seehear.library_search("glacier", kinds=["screen"])) == ("lecture", 40)
    assert not seehear.library_search("glacier", kinds=["speech", "subtitles"]).data["good_match"]


def test_an_unchanged_file_counts_as_unchanged(old_database, tmp_path):
    cues = old_database.execute('SELECT start, "end", text FROM library_lines WHERE medium = 1').fetchall()
    path = write_subtitles(tmp_path / "lecture.srt", cues)
    old_database.execute("UPDATE library_media SET location = ?, key = ? WHERE id = 1", (str(path), media_key(path)))

    assert seehear.video_index(path).data["unchanged"] == 1
