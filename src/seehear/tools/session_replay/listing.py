"""The list of conversations."""

from dataclasses import dataclass

from seehear.context import current_call
from seehear.operations import ResultBudget, call_text
from seehear.operations.paging import fit_lines
from seehear.replay.catalogue import ConversationInfo, list_sessions, searched_folders
from seehear.replay.formats import Host
from seehear.replay.search import TextQuery
from seehear.result import Result, Status
from seehear.text.quoting import format_count, wrap_untrusted
from seehear.tools.session_replay.data import SessionListData
from seehear.tools.session_replay.wording import as_session_data, describe_scope, describe_session


@dataclass(frozen=True)
class SessionListRequest:
    query: str
    host: Host | None
    offset: int
    limit: int | None

    def as_call(self, action: str, offset: int) -> str:
        query = self.query or None
        return call_text("session_replay", action=action, query=query, host=self.host, offset=offset, limit=self.limit)


def list_conversations(request: SessionListRequest) -> Result[SessionListData]:
    """Return one page of the list, and offer what has been read so far while new logs are read."""
    call = current_call()
    sessions = list_sessions(request.host, lambda so_far: call.publish(lambda: _build_page(request, so_far, "partial")))
    return _build_page(request, sessions, "complete")


def _build_page(
    request: SessionListRequest, sessions: list[ConversationInfo], status: Status
) -> Result[SessionListData]:
    query = TextQuery(request.query)
    matches = [
        each for each in sessions if query.is_in(each.id, each.summary.metadata.title, each.summary.metadata.cwd)
    ]

    def format_page(lines: list[str], end: int) -> str:
        return "\n".join(
            [
                f"{format_count(len(matches), 'conversation')}, newest first. ↳ marks a subagent.",
                *describe_scope(),
                wrap_untrusted("\n".join(lines)),
                f"Read one: {call_text('session_replay', action='show', id='ID')}",
                *([f"{len(matches) - end:,} more: {request.as_call('list', end)}"] if end < len(matches) else []),
            ]
        )

    budget = ResultBudget.for_call()
    # The last line is longest where both of its numbers are.
    budget.reserve(format_page([], 0) + f"{len(matches)}")
    wanted = matches[request.offset :][: request.limit]
    lines = fit_lines(map(_format_line, wanted), budget)
    end = request.offset + len(lines)
    data = SessionListData(
        status=status,
        sessions=[as_session_data(session) for session in wanted[: len(lines)]],
        total=len(matches),
        next_offset=end if end < len(matches) else None,
    )
    if lines:
        return Result(data, format_page(lines, end))
    return Result(data, "\n".join([_explain_empty_page(len(sessions), len(matches)), *describe_scope()]))


def _format_line(session: ConversationInfo) -> str:
    indent = "  " * min(session.depth, 5) + "↳ " if session.summary.metadata.parent else ""
    return indent + describe_session(session)


def _explain_empty_page(found: int, matching: int) -> str:
    if matching:
        return f"The list ends before that offset: it has {format_count(matching, 'conversation')}."
    if found:
        return (
            f"None of {format_count(found, 'conversation')} has those words in its title, folder or id. "
            "The action `search` looks through their text."
        )
    folders = ", ".join(map(str, searched_folders()))
    return f"No conversations found in {folders}. DSH_HOME, CLAUDE_CONFIG_DIR and CODEX_HOME name other folders."
