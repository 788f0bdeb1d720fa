"""`seehear connect`: for people only, since it changes an agent's configuration."""

import os
import sys
from typing import TYPE_CHECKING, Literal, NotRequired

from seehear.context import current_call
from seehear.errors import ErrorCode, UsageError
from seehear.operations import tool
from seehear.result import Result, ResultData
from seehear.settings import data_dir, load_usable_settings, save_settings

if TYPE_CHECKING:
    from seehear.hosts.catalogue import Host
    from seehear.hosts.connections import ConfigChange

_SCREEN_QUESTION = "Let agents see your screen? They could take screenshots, watch it and record it."


class ConnectData(ResultData):
    host: str
    path: str
    bundle: NotRequired[str]
    notices: NotRequired[str]
    entry: NotRequired[str]
    connected: NotRequired[bool]
    changed: NotRequired[bool]
    backup: NotRequired[str | None]
    screen_enabled: NotRequired[bool]


@tool(command="connect HOST", offered=False)
def connect(
    host: Literal["dsh", "claude", "codex", "cursor", "gemini", "hermes", "opencode"],
    print_: bool = False,
    remove: bool = False,
) -> Result[ConnectData]:
    """Register seehear with an agent, for all of your projects.

    The rest of the agent's configuration is kept, and a backup is made first. Run it again after moving seehear.
    At a terminal it asks whether agents may see the screen, unless you have decided that.

    Args:
        host: The agent.
        print_: Show the entry, and change nothing.
        remove: Take the entry out.
    """
    from seehear.hosts.catalogue import BUNDLE, HOSTS
    from seehear.hosts.connections import connect_host, disconnect_host, entry_text
    from seehear.notices import notices_dir

    if print_ and remove:
        raise UsageError(ErrorCode.USAGE, "Give --print or --remove, not both.")
    chosen = HOSTS[host]
    data = ConnectData(status="complete", host=host, path=str(chosen.config_path()))
    if host == "dsh":
        data["bundle"] = str(BUNDLE)
        # The bundle asks here where the notices are.
        data["notices"] = str(notices_dir())
    if print_:
        data["entry"] = entry_text(chosen)
        return Result(data, data["entry"].rstrip())
    change = disconnect_host(chosen) if remove else connect_host(chosen)
    data["connected"] = not remove
    data["changed"] = change.changed
    data["backup"] = str(change.backup) if change.backup else None
    if remove:
        lines = _report_removal(chosen, change)
    else:
        data["screen_enabled"] = _settle_screen_consent(may_ask=change.changed)
        lines = _report_connection(chosen, change, sees_screen=data["screen_enabled"])
    return Result(data, "\n".join(lines + ([f"Backup: {change.backup}"] if change.backup else [])))


def _settle_screen_consent(*, may_ask: bool) -> bool:
    """Return whether agents may see the screen, after asking a person who has not decided.

    A no is not stored, since `screen_enabled = false` would refuse the person's own commands too.
    """
    settings, _ = load_usable_settings()
    # A script's input is not an answer, and may never end.
    is_at_terminal = sys.stdin is not None and sys.stdin.isatty()
    if settings.screen_enabled is None and may_ask and is_at_terminal and current_call().confirm(_SCREEN_QUESTION):
        save_settings({"screen_enabled": True})
        return True
    return bool(settings.screen_enabled)


def _report_connection(host: "Host", change: "ConfigChange", *, sees_screen: bool) -> list[str]:
    if change.changed:
        tasks = "read a video or to look at your screen" if sees_screen else "read a video"
        lines = [f"Connected {host.title}, in {change.path}", f"Restart {host.title}, then ask it to {tasks}."]
    else:
        lines = [f"{host.title} is already connected, in {change.path}"]
    if os.environ.get("SEEHEAR_HOME"):
        lines.append(f"It uses the settings and data in {data_dir()} (SEEHEAR_HOME).")
    if not sees_screen:
        lines.append("Agents cannot see your screen until you run `seehear config set screen_enabled true`.")
    return lines


def _report_removal(host: "Host", change: "ConfigChange") -> list[str]:
    if not change.changed:
        return [f"{host.title} was not connected: {change.path} has no entry for seehear."]
    return [f"Removed seehear from {change.path}", f"Restart {host.title} to stop the server."]
