"""What every host's entry for the server has in common."""

from collections.abc import Mapping
from typing import Any, Protocol

SERVER_NAME = "seehear"
HOME_VARIABLE = "SEEHEAR_HOME"

# What says which seehear starts, and how. All else in an entry is the user's to change.
_OWN_KEYS = ("command", "args", "type", "transport", "name", "serverName", HOME_VARIABLE)

Entry = dict[str, Any]


class Syntax(Protocol):
    """One kind of configuration file. Each edit leaves the rest of the text as it is."""

    def entry_in(self, text: str) -> Entry | None: ...

    def with_entry(self, text: str, entry: Entry) -> str: ...

    def without_entry(self, text: str) -> str: ...


def merge_entries(old: Any, new: Entry) -> Entry:
    """Return the new entry, with whatever the user has added to the old one or changed in it."""
    entry = dict(old) if isinstance(old, Mapping) else {}
    for key, value in new.items():
        if isinstance(value, dict):
            entry[key] = merge_entries(entry.get(key), value)
        elif key == "env_vars" and isinstance(names := entry.get(key), list):
            entry[key] = names + [name for name in value if name not in names]
        elif key in _OWN_KEYS or key not in entry:
            entry[key] = value
    return entry
