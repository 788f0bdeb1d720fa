"""What an export or an import reports."""

from pathlib import Path

from seehear.operations import call_text
from seehear.replay.catalogue import ConversationInfo
from seehear.replay.export_filter import ExportFilter
from seehear.replay.packs import PLUGIN_MAX_BYTES
from seehear.replay.rows import MB
from seehear.result import Result
from seehear.text.quoting import format_count, wrap_untrusted
from seehear.tools.session_replay.data import ConversationExportData, PackImportData
from seehear.tools.session_replay.wording import as_session_data, describe_session, list_missing, list_notes


def report_export(
    session: ConversationInfo, path: Path, format_: str, export_filter: ExportFilter
) -> Result[ConversationExportData]:
    summary = session.summary
    notes = list_notes(summary, shows_withdrawn=False)
    lines = [f"Exported {format_count(export_filter.items, 'item')} to {path}"]
    if export_filter.redacting:
        taken = (
            f"{format_count(export_filter.secrets, 'secret')} and {format_count(export_filter.home_paths, 'home path')}"
        )
        lines.append(f"Redacted {taken}. Patterns can miss a secret, so read the file before sharing it.")
    else:
        lines.append("Nothing was redacted: the file may hold keys and passwords.")
    if export_filter.images:
        lines.append(f"It holds {format_count(export_filter.images, 'image')}, which cannot be redacted.")
    if export_filter.images_left_out:
        keeping = call_text("session_replay", action="export", id=session.id, images=True)
        lines.append(f"Left out {format_count(export_filter.images_left_out, 'image')}. To keep pictures: {keeping}")
    if format_ == "pack" and path.stat().st_size > PLUGIN_MAX_BYTES:
        lines.append(f"It is over {PLUGIN_MAX_BYTES // MB} MB, more than the dsh-record-replay plugin imports.")
    data = ConversationExportData(
        status="partial" if summary.problem else "complete",
        path=str(path),
        format=format_,
        items=export_filter.items,
        images=export_filter.images,
        images_left_out=export_filter.images_left_out,
        redactions=export_filter.secrets + export_filter.home_paths,
        secrets=export_filter.secrets,
        home_paths=export_filter.home_paths,
        notes=notes,
        missing=list_missing(summary),
    )
    return Result(data, "\n".join([*lines, *(note["text"] for note in notes), *summary.list_damage()]))


def report_import(session: ConversationInfo, already: bool) -> Result[PackImportData]:
    notes = list_notes(session.summary)
    lines = [
        "This pack was imported before:" if already else "Imported:",
        wrap_untrusted(describe_session(session)),
        *(note["text"] for note in notes),
        f"Read it: {call_text('session_replay', action='show', id=session.id)}",
    ]
    data = PackImportData(
        status="complete",
        id=session.id,
        path=str(session.summary.path),
        session=as_session_data(session),
        already=already,
        notes=notes,
    )
    return Result(data, "\n".join(lines))
