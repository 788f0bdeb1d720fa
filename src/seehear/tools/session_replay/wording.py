"""Phrases that the actions share."""

from seehear.replay.catalogue import ConversationInfo
from seehear.replay.conversation import short_title
from seehear.replay.timeline import as_datetime
from seehear.result import MissingPart
from seehear.text.quoting import one_line


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def local_time(milliseconds: int) -> str:
    moment = as_datetime(milliseconds)
    # Windows cannot convert the first hours of 1970.
    return f"{moment.astimezone():%Y-%m-%d %H:%M}" if moment and moment.year > 1970 else ""


def described(session: ConversationInfo) -> str:
    """One line, for inside the fence."""
    summary, facts = session.summary, session.summary.facts
    title = short_title(facts.title) or ("(unreadable)" if summary.problem else "(untitled)")
    when = local_time(facts.created_at or session.updated_at)
    parts = [summary.host, when, counted(summary.messages, "message"), facts.cwd[-80:], title]
    return one_line(" | ".join([session.id[:200], *filter(None, parts)]))


def missing_parts(session: ConversationInfo) -> dict[str, object]:
    """The keys that a damaged log adds to a result's data."""
    problem = session.summary.problem
    return {"status": "partial", "missing": [MissingPart("lines", problem).as_data()]} if problem else {"missing": []}


def damage_note(session: ConversationInfo) -> list[str]:
    problem = session.summary.problem
    return [f"Part of the log was skipped: {problem}."] if problem else []
