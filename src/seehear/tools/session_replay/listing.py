"""The list of conversations."""

from seehear.context import current_call
from seehear.operations import ResultBudget, call_text
from seehear.replay.catalogue import ConversationInfo, list_sessions, searched_folders
from seehear.replay.search import ItemFilter
from seehear.replay.timeline import Host
from seehear.result import Result
from seehear.text.quoting import wrap_untrusted
from seehear.tools.session_replay.wording import counted, described


def listing(query: str, host: Host | None, offset: int, limit: int | None) -> Result:
    def next_call(next_offset: int) -> str:
        return call_text(
            "session_replay", action="list", query=query or None, host=host, offset=next_offset, limit=limit
        )

    def result(sessions: list[ConversationInfo], status: str = "complete") -> Result:
        words = ItemFilter(query)
        matches = [each for each in sessions if words.is_in(each.id, each.summary.facts.title, each.summary.facts.cwd)]
        heading = f"{counted(len(matches), 'conversation')}, newest first. ↳ marks a subagent."
        hint = f"Read one: {call_text('session_replay', action='show', id='ID')}"
        budget = ResultBudget.for_call()
        lines: list[str] = []
        budget.reserve(f"{heading}\n{wrap_untrusted('')}\n{hint}\n{len(matches):,} more: {next_call(len(matches))}")
        for session in matches[offset:][:limit]:
            line = ("  " * min(session.depth, 5) + "↳ " if session.summary.facts.parent else "") + described(session)
            if not budget.try_add(line) and lines:
                break
            lines.append(line)
        end = offset + len(lines)
        more = [f"{len(matches) - end:,} more: {next_call(end)}"] if end < len(matches) else []
        data = {
            "status": status,
            "sessions": [session.as_data() for session in matches[offset:end]],
            "total": len(matches),
            "next_offset": end if more else None,
        }
        text = "\n".join([heading, wrap_untrusted("\n".join(lines)), hint, *more])
        return Result(data, text if lines else _nothing(len(sessions), len(matches)))

    call = current_call()
    return result(list_sessions(host, lambda so_far: call.publish(lambda: result(so_far, "partial"))))


def _nothing(found: int, matching: int) -> str:
    if matching:
        return f"The list ends before that offset: it has {counted(matching, 'conversation')}."
    if found:
        return f"None of {counted(found, 'conversation')} has those words in its title, folder or id."
    folders = ", ".join(map(str, searched_folders()))
    return f"No conversations found in {folders}. DSH_HOME, CLAUDE_CONFIG_DIR and CODEX_HOME name other folders."
