"""Which conversations a caller may read. People see all of them whole; an agent sees its project's, redacted."""

import os
from dataclasses import dataclass
from pathlib import Path

from seehear.context import current_call
from seehear.diagnostics import tolerate
from seehear.locations import current_project, is_in_project

WIDENING = "The user can allow all with `seehear config set replay_scope all`."


@dataclass(frozen=True)
class Scope:
    """A caller's view. `project` is None where it covers every project, and `session` is the caller's own."""

    redacts: bool = False
    project: Path | None = None
    session: str | None = None

    def covers(self, cwd: str) -> bool:
        """Tell whether a conversation that was held in the folder `cwd` belongs to the project."""
        if self.project is None:
            return True
        with tolerate(OSError, ValueError):
            return (folder := _resolve(cwd)) is not None and is_in_project(folder, self.project)
        return False


def current_scope() -> Scope:
    """Return the view of whoever makes the current call."""
    call = current_call()
    if call.caller.interface != "mcp":
        return Scope()
    project = current_project() if call.settings.replay_scope == "project" else None
    return Scope(redacts=True, project=project, session=call.caller.session)


def _resolve(cwd: str) -> Path | None:
    # A redacted pack writes the home folder as "~".
    folder = Path(os.path.expanduser(cwd))  # noqa: PTH111 - Path.expanduser raises for "~name"
    if not folder.is_absolute():
        return None
    # Resolving a network path that a pack names would contact its server.
    return folder if folder.drive.startswith("\\\\") else Path(os.path.realpath(folder))
