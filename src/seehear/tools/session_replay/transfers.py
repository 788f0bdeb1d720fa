"""What an export or an import reports."""

from pathlib import Path

from seehear.operations import call_text
from seehear.replay.catalogue import ConversationInfo
from seehear.replay.export_filter import ExportFilter
from seehear.replay.packs import PLUGIN_MAX_BYTES
from seehear.replay.rows import MB
from seehear.result import Result
from seehear.text.quoting import wrap_untrusted
from seehear.tools.session_replay.wording import counted, damage_note, described, missing_parts


def exported(session: ConversationInfo, path: Path, format_: str, export_filter: ExportFilter) -> Result:
    lines = [f"Exported {counted(export_filter.items, 'item')} to {path}"]
    if export_filter.redacting:
        taken = f"{counted(export_filter.secrets, 'secret')} and {counted(export_filter.home_paths, 'home path')}"
        lines.append(f"Redacted {taken}. Patterns can miss a secret, so read the file before sharing it.")
    else:
        lines.append("Nothing was redacted: the file may hold keys and passwords.")
    if export_filter.images:
        without = "`seehear replay export ID --no-images` leaves them out."
        lines.append(f"It holds {counted(export_filter.images, 'image')}, which cannot be redacted. {without}")
    if format_ == "pack" and path.stat().st_size > PLUGIN_MAX_BYTES:
        lines.append(f"It is over {PLUGIN_MAX_BYTES // MB} MB, more than the dsh-record-replay plugin imports.")
    data = {
        "path": str(path),
        "format": format_,
        "items": export_filter.items,
        "images": export_filter.images,
        "redactions": export_filter.secrets + export_filter.home_paths,
        "secrets": export_filter.secrets,
        "home_paths": export_filter.home_paths,
    }
    return Result(data | missing_parts(session), "\n".join(lines + damage_note(session)))


def imported(session: ConversationInfo, already: bool) -> Result:
    lines = [
        "This pack was imported before:" if already else "Imported:",
        wrap_untrusted(described(session)),
        f"Read it: {call_text('session_replay', action='show', id=session.id)}",
    ]
    data = {"id": session.id, "path": str(session.summary.path), "session": session.as_data(), "already": already}
    return Result(data, "\n".join(lines))
