"""The work of a watch or recording, in its detached process."""

from pathlib import Path

from seehear.jobs import control
from seehear.jobs.journal import Job, JournalEntry


def launch(root: Path, prefix: str, request: JournalEntry) -> Job:
    """Return once a new watch or recording has its first picture."""
    from seehear.screen.display import require_display

    # Asked here as well, since only a process inside the host's tree can name the host that lacks permission.
    require_display()
    return control.launch(__name__, root, prefix, request)
