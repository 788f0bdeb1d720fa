"""The phrases and the data that the actions share."""

from seehear.replay.catalogue import ConversationInfo
from seehear.replay.conversation import Summary, shorten_title
from seehear.replay.scope import WIDENING, current_scope
from seehear.replay.search import TextMatch
from seehear.replay.timeline import as_datetime
from seehear.result import MissingPart, MissingPartData
from seehear.text.quoting import format_count, one_line, quoted
from seehear.tools.session_replay.data import LogNoteData, SessionData, TextMatchData

_KINDS_NAMED = 3


def describe_session(session: ConversationInfo) -> str:
    """Describe a conversation in one line, which belongs inside the fence."""
    summary = session.summary
    metadata = summary.metadata
    title = shorten_title(metadata.title) or ("(unreadable)" if summary.problem else "(untitled)")
    when = _format_local_time(metadata.created_at or session.updated_at)
    parts = [summary.host, when, format_count(summary.messages, "message"), metadata.cwd[-80:], title]
    return one_line(" | ".join([session.id[:200], *filter(None, parts)]))


def describe_scope() -> list[str]:
    """Return the line that tells an agent which conversations it is shown, if that is not all."""
    project = current_scope().project
    return [f"Only conversations held in {project} are covered. {WIDENING}"] if project else []


def list_missing(summary: Summary) -> list[MissingPartData]:
    return [MissingPart("lines", summary.problem).as_data()] if summary.problem else []


def list_notes(summary: Summary, *, shows_withdrawn: bool = True) -> list[LogNoteData]:
    """Return the notes on what was withdrawn and on records that no reader knows."""
    notes: list[LogNoteData] = []
    if count := summary.withdrawn_prompts:
        fate = "marked, and never exported or rerun" if shows_withdrawn else "left out"
        text = f"{format_count(count, 'turn')} that the user rewound, rolled back or never sent: {fate}."
        notes.append({"code": "withdrawn", "count": count, "text": text})
    if kinds := summary.unknown_kinds:
        count = sum(kinds.values())
        commonest = sorted(kinds, key=lambda kind: -kinds[kind])[:_KINDS_NAMED]
        names = ", ".join(map(quoted, commonest)) + (" and others" if len(kinds) > _KINDS_NAMED else "")
        text = f"Left out: {format_count(count, 'record')} of unknown kind ({names})."
        notes.append({"code": "unknown_records", "count": count, "text": text})
    return notes


def as_session_data(session: ConversationInfo) -> SessionData:
    summary = session.summary
    metadata = summary.metadata
    data = SessionData(
        id=session.id,
        title=metadata.title,
        host=summary.host,
        cwd=metadata.cwd or None,
        created_at=_format_iso(metadata.created_at),
        updated_at=_format_iso(session.updated_at),
        messages=summary.messages,
        items=summary.items,
        notes=metadata.notes,
        parent=metadata.parent or None,
        path=str(summary.path),
        deletable=session.deletable,
    )
    if summary.problem:
        data["problem"] = summary.problem
    return data


def as_match_data(matches: list[TextMatch]) -> list[TextMatchData]:
    return [{"field": each.field, "start": each.start, "end": each.end, "text": each.text} for each in matches]


def _format_local_time(milliseconds: int) -> str:
    moment = as_datetime(milliseconds)
    # Windows cannot convert the first hours of 1970.
    return f"{moment.astimezone():%Y-%m-%d %H:%M}" if moment and moment.year > 1970 else ""


def _format_iso(milliseconds: int) -> str | None:
    moment = as_datetime(milliseconds)
    return moment.isoformat(timespec="seconds") if moment else None
