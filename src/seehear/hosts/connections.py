"""Registering the MCP server with an agent, and taking it out again."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from seehear.diagnostics import tolerate
from seehear.errors import SeehearError
from seehear.hosts.catalogue import HOSTS, Host
from seehear.hosts.config_files import config_errors, merge_entries, read_config, write_config


@dataclass(frozen=True)
class ConfigChange:
    """What was done to a host's file."""

    path: Path
    changed: bool
    backup: Path | None = None


def connect_host(host: Host) -> ConfigChange:
    def edit(text: str) -> str:
        old = host.syntax.entry_in(text)
        entry = merge_entries(old, host.entry())
        return text if entry == old else host.syntax.with_entry(text, entry)

    return _edit_config(host, edit)


def disconnect_host(host: Host) -> ConfigChange:
    def edit(text: str) -> str:
        while host.syntax.entry_in(text) is not None:
            text = host.syntax.without_entry(text)
        return text

    return _edit_config(host, edit)


def entry_text(host: Host) -> str:
    """Return the entry as a file of its own."""
    return host.syntax.with_entry("", host.entry())


def connected_hosts() -> list[str]:
    """Return the hosts whose configuration starts seehear, by the names that `seehear connect` takes."""
    return [name for name, host in HOSTS.items() if _is_connected(host)]


def _is_connected(host: Host) -> bool:
    # A host cannot start a server from a file that cannot be read.
    with tolerate(SeehearError, OSError), config_errors(path := host.config_path()):
        return host.syntax.entry_in(read_config(path)) is not None
    return False


def _edit_config(host: Host, edit: Callable[[str], str]) -> ConfigChange:
    with config_errors(path := host.config_path()):
        before = read_config(path)
        after = edit(before)
        # Nothing is written that does not read back.
        host.syntax.entry_in(after)
    return ConfigChange(path, True, write_config(path, after)) if after != before else ConfigChange(path, False)
