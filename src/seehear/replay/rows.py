"""Reading JSON lines within limits of size and depth, and past any damage."""

import io
import json
import re
from collections.abc import Callable, Generator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO

from pydantic_core import from_json

from seehear.errors import ErrorCode, SeehearError

MB = 1 << 20
MAX_LOG_BYTES = 4096 * MB
"""On disk, and once decompressed."""
MAX_EXPANSION = 500
"""How many times its own size a compressed log may grow, beyond `MAX_LINE_CHARS`."""
MAX_LINE_CHARS = 64 * MB
MAX_LINES = 5_000_000
MAX_DEPTH = 200
"""The parser's own limit."""
MAX_VALUES = 5_000_000
"""In one line or pack. Two bytes of JSON can take seventy in memory, so a limit on size is not enough."""
MAX_DAMAGED_LINES = 10_000

Row = dict[str, Any]

_ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"
_SURROGATE_ESCAPE = re.compile(r"(\\\\|\\ud[89ab]..\\ud[c-f]..)|\\ud[89a-f]..", re.IGNORECASE)
_STRING = re.compile(r'"(?:[^"\\]++|\\.)*+"?')


@dataclass
class Damage:
    """A record of the parts of a log that could not be read."""

    count: int = 0
    first: str = ""
    lacks_file: bool = False
    """Whether another file that the log builds on is absent, and so may yet turn up."""

    def note(self, problem: str) -> None:
        self.count += 1
        self.first = self.first or problem

    def __str__(self) -> str:
        if self.count >= MAX_DAMAGED_LINES:
            return f"{self.first}, and reading stopped after {self.count:,} such lines"
        return self.first + (f", and {self.count - 1} more could not be read" if self.count > 1 else "")


def parse_json(text: str) -> Any:
    """Return the value, or raise a ValueError that ends the sentence "The text is ..."."""
    # Counting is quick, and taking the strings out is not.
    if (
        len(text) > MAX_VALUES
        and _count_values(text) > MAX_VALUES
        and _count_values(_STRING.sub("", text)) > MAX_VALUES
    ):
        raise ValueError(f"made of over {MAX_VALUES:,} values")
    try:
        try:
            return from_json(text)
        except ValueError:
            # JavaScript cuts strings in the middle of an emoji, and writes the half that is left.
            return from_json(_SURROGATE_ESCAPE.sub(lambda found: found[1] or "\ufffd", text))
    except TypeError:
        raise ValueError("not UTF-8 text") from None
    except ValueError as error:
        too_deep = "recursion limit" in str(error)
        raise ValueError(f"nested over {MAX_DEPTH} deep" if too_deep else f"not valid JSON ({error})") from None


def _count_values(text: str) -> int:
    return sum(map(text.count, ",[{"))


def read_rows(
    path: Path, damage: Damage, on_progress: Callable[[int], object] = lambda _: None, *, end_byte: int | None = None
) -> Generator[Row, None, None]:
    """Yield the objects of a JSON Lines file, plain or zstd.

    Args:
        path: The file.
        damage: Where the lines that cannot be read are noted.
        on_progress: Gets the bytes of the file read so far.
        end_byte: Where to stop, counted after decompression.
    """
    with path.open("rb") as file:
        content = io.BufferedReader(_LogBytes(file, path, damage, on_progress, end_byte), MB)
        encoding = json.detect_encoding(content.peek(4)[:4])
        with io.TextIOWrapper(content, encoding, "surrogateescape" if "8" in encoding else "replace") as text:
            for number, line in enumerate(iter(lambda: text.readline(MAX_LINE_CHARS), ""), 1):
                if number > MAX_LINES:
                    raise SeehearError(
                        ErrorCode.TOO_LARGE, f"{path} has over {MAX_LINES:,} lines, the limit for a log."
                    )
                if damage.count >= MAX_DAMAGED_LINES:
                    return
                if len(line) == MAX_LINE_CHARS and not line.endswith("\n"):
                    while line and not line.endswith("\n"):
                        line = text.readline(MB)
                    damage.note(f"line {number} is over {MAX_LINE_CHARS // MB} MB")
                elif not line.isspace() and (row := parse_row(line, f"line {number}", damage)):
                    yield row


def parse_row(text: str, place: str, damage: Damage) -> Row | None:
    """Return the JSON object, or note why the text at `place` is none."""
    try:
        value = parse_json(text)
    except ValueError as error:
        damage.note(f"{place} is {str(error).partition(' (')[0]}")
        return None
    if not isinstance(value, dict):
        damage.note(f"{place} is not a JSON object")
        return None
    return value


class _LogBytes(io.RawIOBase):
    """A log's bytes, decompressed if need be, up to the limits or to the first damaged frame."""

    def __init__(
        self,
        file: io.BufferedReader,
        path: Path,
        damage: Damage,
        on_progress: Callable[[int], object],
        end_byte: int | None,
    ) -> None:
        self._file = file
        self._path = path
        self._damage = damage
        self._on_progress = on_progress
        self._end_byte = end_byte
        size = path.stat().st_size
        if size > MAX_LOG_BYTES:
            raise SeehearError(ErrorCode.TOO_LARGE, f"{path} is over {MAX_LOG_BYTES // MB:,} MB, the limit for a log.")
        self._limit = min(MAX_LOG_BYTES, MAX_LINE_CHARS + size * MAX_EXPANSION)
        self._given = 0
        self._read = self._open_frames(file) if file.peek(4).startswith(_ZSTD_MAGIC) else file.read

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        wanted = len(buffer) if self._end_byte is None else min(len(buffer), self._end_byte - self._given)
        chunk = self._read(wanted) if wanted else b""
        buffer[: len(chunk)] = chunk
        if (self._given + len(chunk)) // MB > self._given // MB:
            self._on_progress(self._file.tell())
        self._given += len(chunk)
        if self._given > self._limit:
            raise SeehearError(
                ErrorCode.TOO_LARGE, f"{self._path} unpacks to over {self._limit // MB:,} MB, its limit."
            )
        return len(chunk)

    def _open_frames(self, file: BinaryIO) -> Callable[[int], bytes]:
        import zstandard

        frames = zstandard.ZstdDecompressor().stream_reader(file, read_across_frames=True, closefd=False)

        def read(size: int) -> bytes:
            try:
                # `read` would lose the intact frames that share its call with a damaged one.
                return b"" if frames.closed else frames.read1(size)
            except zstandard.ZstdError:
                self._damage.note("its compressed data is damaged from some point on")
                frames.close()  # type: ignore[no-untyped-call]
                return b""

        return read
