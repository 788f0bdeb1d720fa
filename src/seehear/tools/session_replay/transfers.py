"""What an export or an import reports."""

from pathlib import Path

from seehear.operations import call_text
from seehear.replay.catalogue import Session
from seehear.replay.export_filter import Sharing
from seehear.replay.packs import PLUGIN_MAX_BYTES
from seehear.replay.rows import MB
from seehear.result import Result
from seehear.text.quoting import fenced
from seehear.tools.session_replay.wording import counted, damage_note, described, missing_parts


def exported(session: Session, path: Path, format_: str, sharing: Sharing) -> Result:
    lines = [f"Exported {counted(sharing.items, 'item')} to {path}"]
    if sharing.redacting:
        taken = f"{counted(sharing.secrets, 'secret')} and {counted(sharing.home_paths, 'home path')}"
        lines.append(f"Redacted {taken}. Patterns can miss a secret, so read the file before sharing it.")
    else:
        lines.append("Nothing was redacted: the file may hold keys and passwords.")
    if sharing.images:
        without = "`seehear replay export ID --no-images` leaves them out."
        lines.append(f"It holds {counted(sharing.images, 'image')}, which cannot be redacted. {without}")
    if format_ == "pack" and path.stat().st_size > PLUGIN_MAX_BYTES:
        lines.append(f"It is over {PLUGIN_MAX_BYTES // MB} MB, more than the dsh-record-replay plugin imports.")
    data = {
        "path": str(path),
        "format": format_,
        "items": sharing.items,
        "images": sharing.images,
        "redactions": sharing.secrets + sharing.home_paths,
        "secrets": sharing.secrets,
        "home_paths": sharing.home_paths,
    }
    return Result(data | missing_parts(session), "\n".join(lines + damage_note(session)))


def imported(session: Session, already: bool) -> Result:
    lines = [
        "This pack was imported before:" if already else "Imported:",
        fenced(described(session)),
        f"Read it: {call_text('session_replay', action='show', id=session.id)}",
    ]
    data = {"id": session.id, "path": str(session.summary.path), "session": session.as_data(), "already": already}
    return Result(data, "\n".join(lines))
