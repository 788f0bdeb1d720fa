"""`seehear connect`: for people only, since it changes an agent's configuration."""

from typing import TYPE_CHECKING, Literal

from seehear.errors import UsageError
from seehear.operations import tool
from seehear.result import Result

if TYPE_CHECKING:
    from seehear.hosts.catalogue import Host
    from seehear.hosts.connections import ConfigChange


@tool(command="connect HOST", offered=False)
def connect(
    host: Literal["dsh", "claude", "codex", "cursor", "gemini"], print_: bool = False, remove: bool = False
) -> Result:
    """Register seehear with an agent, for all of your projects.

    The rest of the agent's configuration is kept, and a backup is made first. Run it again after moving seehear.

    Args:
        host: The agent.
        print_: Show the entry, and change nothing.
        remove: Take the entry out.
    """
    from seehear.hosts.catalogue import BUNDLE, HOSTS
    from seehear.hosts.connections import connect_host, disconnect_host, entry_text
    from seehear.notices import notices_dir

    if print_ and remove:
        raise UsageError("usage", "Give --print or --remove, not both.")
    chosen = HOSTS[host]
    data = {"host": host, "path": str(chosen.config_path())}
    if host == "dsh":
        # The bundle asks here where the notices are.
        data |= {"bundle": str(BUNDLE), "notices": str(notices_dir())}
    if print_:
        entry = entry_text(chosen)
        return Result(data | {"entry": entry}, entry.rstrip())
    change = disconnect_host(chosen) if remove else connect_host(chosen)
    lines = _removed(chosen, change) if remove else _connected(chosen, change)
    lines += [f"Backup: {change.backup}"] if change.backup else []
    outcome = {"connected": not remove, "changed": change.changed, "backup": change.backup and str(change.backup)}
    return Result({**data, **outcome}, "\n".join(lines))


def _connected(host: "Host", change: "ConfigChange") -> list[str]:
    if not change.changed:
        return [f"{host.title} is already connected, in {change.path}"]
    return [
        f"Connected {host.title}, in {change.path}",
        f"Restart {host.title}, then ask it to read a video or to look at your screen.",
    ]


def _removed(host: "Host", change: "ConfigChange") -> list[str]:
    if not change.changed:
        return [f"{host.title} was not connected: {change.path} has no entry for seehear."]
    return [f"Removed seehear from {change.path}", f"Restart {host.title} to stop the server."]
