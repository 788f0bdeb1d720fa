"""opencode, which keeps all conversations in one SQLite database, as messages that are made of parts."""

import sqlite3
from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from itertools import groupby
from pathlib import Path

from seehear.hosts.folders import opencode_database
from seehear.replay.formats import LogDatabase, LogReader, OpenLog
from seehear.replay.rows import Damage, Row, parse_row
from seehear.replay.timeline import FROM_PARENT, Image, Item, LogFindings, number_turns
from seehear.replay.values import as_json_text, as_row, as_text, as_time, attachment_line, blocks_of, image_at

_HEADER = "opencode_session"
_WORDLESS_PARTS = ("step-start", "step-finish", "snapshot", "patch", "agent", "retry", "compaction", "subtask")
_SESSION = """
    SELECT id, parent_id, directory, title, time_created, json_extract(revert, '$.messageID') AS reverted_to
    FROM session WHERE id = ?"""
_PARTS = """
    SELECT message.id, message.data, part.data FROM message LEFT JOIN part ON part.message_id = message.id
    WHERE message.session_id = ? ORDER BY message.time_created, message.id, part.id"""
_STAMP = """
    SELECT count(*), max(time_updated) * 1000000 FROM (
        SELECT time_updated FROM session WHERE id = ?1
        UNION ALL SELECT time_updated FROM message WHERE session_id = ?1
        UNION ALL SELECT time_updated FROM part WHERE session_id = ?1
    )"""


@contextmanager
def _open(database: Path) -> Iterator[sqlite3.Connection]:
    try:
        with closing(sqlite3.connect(f"{database.as_uri()}?mode=ro", uri=True)) as connection:
            connection.row_factory = sqlite3.Row
            connection.text_factory = lambda text: text.decode(errors="replace")
            yield connection
    except sqlite3.Error as error:
        raise OSError(f"{database} cannot be read: {error}") from None


def _find_logs(database: Path) -> list[tuple[str, Path]]:
    try:
        with _open(database) as connection:
            return [(id_, database / id_) for (id_,) in connection.execute("SELECT id FROM session")]
    except OSError:
        # Reading this one fails in the same way, so the list names the cause.
        return [(database.name, database / database.name)] if database.exists() else []


def _read_stamp(path: Path) -> tuple[int, int]:
    with _open(path.parent) as connection:
        count, modified = connection.execute(_STAMP, [path.name]).fetchone()
    if not count:
        raise FileNotFoundError(f"{path.parent} no longer holds {path.name}.")
    return count, int(modified)


def _read_rows(path: Path, damage: Damage) -> Generator[Row, None, None]:
    """Yield a header, and then each message with its parts."""
    with _open(path.parent) as connection:
        yield {_HEADER: dict(connection.execute(_SESSION, [path.name]).fetchone() or ())}
        for (id_, message), rows in groupby(connection.execute(_PARTS, [path.name]), lambda row: row[:2]):
            parts = [parse_row(part, f"a part of {id_}", damage) for *_, part in rows if part]
            yield (parse_row(message, id_, damage) or {}) | {"id": id_, "parts": parts}


def _read(log: OpenLog) -> Iterator[Item]:
    session = as_row(log.head[-1][_HEADER])
    metadata = log.findings.metadata
    metadata.id = as_text(session.get("id"))
    metadata.parent = as_text(session.get("parent_id"))
    metadata.cwd = as_text(session.get("directory"))
    metadata.created_at = as_time(session.get("time_created"))
    # Until its model has found a title, it has one that gives only the time.
    if not (title := as_text(session.get("title"))).startswith(("New session - ", "Child session - ")):
        metadata.title = title
    return number_turns(_read_messages(log.rest, as_text(session.get("reverted_to")), log.findings))


READER = LogReader(
    opencode_database, _find_logs, lambda row: _HEADER in row, _read, database=LogDatabase(_read_stamp, _read_rows)
)


def _read_messages(messages: Iterator[Row], reverted_to: str, findings: LogFindings) -> Iterator[Item]:
    is_undone = False
    for message in messages:
        # What was undone stays until the next prompt, since it can be redone.
        is_undone = is_undone or message.get("id") == reverted_to
        parts = list(blocks_of(message.get("parts")))
        for part in parts:
            if part.get("type") not in ("text", "reasoning", "tool", "file", *_WORDLESS_PARTS):
                findings.count_unknown(part.get("type"))
        is_prompt = message.get("role") == "user"
        created = as_time(as_row(message.get("time")).get("created"))
        for item in _read_prompt(parts) if is_prompt else _read_reply(message, parts):
            source = FROM_PARENT if findings.metadata.parent and item.kind == "user" else item.source
            yield replace(item, time=item.time or created, source=source, withdrawn=is_undone)


def _read_prompt(parts: list[Row]) -> Iterator[Item]:
    typed = [as_text(part.get("text") or part.get("prompt")) for part in parts if not part.get("synthetic")]
    files = [part for part in parts if part.get("type") == "file"]
    typed += [attachment_line(as_text(file.get("filename"))) for file in files if not _read_images([file])]
    if (images := _read_images(files)) or any(typed):
        yield Item("user", "\n".join(filter(None, typed)), images=images)
    yield from (
        Item("context", as_text(part.get("text")), source="injected") for part in parts if part.get("synthetic")
    )


def _read_reply(message: Row, parts: list[Row]) -> Iterator[Item]:
    for part in parts:
        text = as_text(part.get("text"))
        if part.get("type") == "tool":
            yield from _read_call(part)
        elif text and message.get("summary"):
            yield Item("context", text, source="compaction")
        elif text:
            yield Item("assistant", reasoning=text) if part.get("type") == "reasoning" else Item("assistant", text)
    if error := as_row(message.get("error")):
        yield Item("assistant", error=as_text(as_row(error.get("data")).get("message") or error.get("name")))


def _read_call(part: Row) -> Iterator[Item]:
    state = as_row(part.get("state"))
    times = as_row(state.get("time"))
    call = Item(
        "tool", as_json_text(state.get("input")), as_time(times.get("start")), call_id=as_text(part.get("callID"))
    )
    yield replace(call, name=as_text(part.get("tool")))
    if state.get("status") in ("completed", "error"):
        text = as_text(state.get("output") or state.get("error"))
        ok = state["status"] == "completed" and not as_row(state.get("metadata")).get("exit")
        images = _read_images(list(blocks_of(state.get("attachments"))))
        yield Item("result", text, as_time(times.get("end")), call_id=call.call_id, ok=ok, images=images)


def _read_images(files: list[Row]) -> tuple[Image, ...]:
    return tuple(image_at(file.get("url")) for file in files if as_text(file.get("mime")).startswith("image/"))
