import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from seehear import SeehearError
from seehear.store.database import connect, database_path, transaction

COUNT_UP = """
from seehear.store.database import transaction
for _ in range(25):
    with transaction() as database:
        database.execute("CREATE TABLE IF NOT EXISTS tally (n)")
        database.execute("INSERT INTO tally SELECT count(*) FROM tally")
"""


def test_four_processes_create_and_write_one_database():
    processes = [subprocess.Popen([sys.executable, "-c", COUNT_UP]) for _ in range(4)]
    assert [process.wait() for process in processes] == [0] * 4
    with connect() as database:
        assert [row[0] for row in database.execute("SELECT n FROM tally")] == list(range(100))


def test_a_failed_transaction_leaves_nothing():
    with pytest.raises(ZeroDivisionError), transaction() as database:
        database.execute("CREATE TABLE half (n)")
        database.execute("INSERT INTO half VALUES (?)", [1 / 0])
    with connect() as database:
        assert not database.execute("SELECT 1 FROM sqlite_master WHERE name = 'half'").fetchall()


def test_a_newer_or_damaged_database_is_named_and_left_alone(home):
    home.mkdir()
    with closing(sqlite3.connect(database_path())) as database:
        database.execute("PRAGMA user_version = 9999")
    with pytest.raises(SeehearError, match="newer seehear"), connect():
        pass
    database_path().write_bytes(b"not a database" * 100)
    with pytest.raises(SeehearError, match="is damaged"), connect():
        pass
    assert database_path().read_bytes() == b"not a database" * 100
