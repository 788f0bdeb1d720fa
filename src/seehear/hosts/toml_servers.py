"""`mcp_servers` in Codex's TOML file."""

import re
import tomllib
from collections.abc import MutableMapping
from difflib import SequenceMatcher
from typing import Any

import tomlkit
from tomlkit.items import InlineTable

from seehear.hosts.config_files import SERVER_NAME, Entry, MalformedError

_SERVERS = "mcp_servers"


def entry_in(text: str) -> Entry | None:
    try:
        servers = tomllib.loads(text).get(_SERVERS, {})
    except tomllib.TOMLDecodeError as error:
        raise MalformedError(f"is not valid TOML: {error}") from None
    if not isinstance(servers, dict):
        raise MalformedError(f"should have a table as its {_SERVERS}")
    entry = servers.get(SERVER_NAME)
    return entry if isinstance(entry, dict) else None


def with_entry(text: str, entry: Entry) -> str:
    document = tomlkit.parse(text)
    servers: Any = document.get(_SERVERS, {})
    if SERVER_NAME in servers or isinstance(servers, InlineTable):
        _update(servers, {SERVER_NAME: entry})
        return tomlkit.dumps(document)
    # At the end of the file, a table comes between no other table and the comment above it.
    table = tomlkit.dumps({_SERVERS: {SERVER_NAME: entry}})
    return f"{text.rstrip()}\n\n{table}" if text.strip() else table


def without_entry(text: str) -> str:
    document: Any = tomlkit.parse(text)
    del document[_SERVERS][SERVER_NAME]
    return _restore_comments(text, tomlkit.dumps(document))


def _update(table: MutableMapping[str, Any], values: Entry) -> None:
    for key, value in values.items():
        if isinstance(value, dict) and isinstance(table.get(key), MutableMapping):
            _update(table[key], value)
        elif table.get(key) != value:
            table[key] = value


def _restore_comments(before: str, after: str) -> str:
    """Put back the comments above the next table, which tomlkit deletes together with a table."""
    old = before.splitlines(keepends=True)
    new = after.splitlines(keepends=True)
    kept: list[str] = []
    for change, start, end, new_start, new_end in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        if change != "equal":
            kept += [line for line in old[start:end] if line.lstrip().startswith("#")]
        kept += new[new_start:new_end]
    return re.sub(r"\n+\Z", "\n", "".join(kept))
