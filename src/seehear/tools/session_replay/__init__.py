"""`session_replay`: agents' past conversations."""

from typing import Annotated, Literal

from pydantic import Field

from seehear.locations import Location
from seehear.operations import CommaSeparated, Effects, NotOverMcp, Tool
from seehear.replay.formats import Host
from seehear.result import Result
from seehear.tools.session_replay.data import (
    ConversationExportData,
    ConversationSearchData,
    PackImportData,
    SessionListData,
    TimelineData,
)

Position = Annotated[int, Field(ge=0)]
Limit = Annotated[int, Field(ge=1)] | None
Kinds = Annotated[list[Literal["user", "assistant", "tool", "result", "error", "context"]], CommaSeparated] | None

session_replay = Tool(
    "session_replay",
    "Past agent conversations, redacted: list, search their text, "
    "show a timeline, export one, or import a *.replay.json pack.",
    default_action="list",
    effects=Effects(destructive=False, open_world=False),
)


@session_replay.action("list", command="replay list")
def list_(
    query: str = "", host: Host | None = None, offset: Position = 0, limit: Limit = None
) -> Result[SessionListData]:
    """List conversations and packs, newest first, with subagents under their parent.

    Args:
        query: Words to find. list looks only at titles and folders.
        host: Only this agent's.
        offset: Where to start.
        limit: How many at most. With show, 1 gives one item unclipped.
    """
    from seehear.tools.session_replay.listing import SessionListRequest, list_conversations

    return list_conversations(SessionListRequest(query, host, offset, limit))


@session_replay.action("search", command="replay search QUERY")
def search(
    query: str, host: Host | None = None, offset: Position = 0, limit: Limit = None
) -> Result[ConversationSearchData]:
    """Search the text of all conversations, newest first.

    Args:
        query: Words that one item must hold. Put a phrase in double quotes.
        host: Only this agent's.
        offset: How many conversations to pass over.
        limit: How many conversations with hits at most (20).
    """
    from seehear.tools.session_replay.hits import search_conversations
    from seehear.tools.session_replay.listing import SessionListRequest

    return search_conversations(SessionListRequest(query, host, offset, limit))


@session_replay.action("show", command="replay show ID")
def show(
    id: Location,
    query: str = "",
    kinds: Kinds = None,
    offset: Position = 0,
    limit: Limit = None,
    cursor: Position = 0,
    paired: Annotated[bool, NotOverMcp] = False,
    highlight: Annotated[str, NotOverMcp] = "",
) -> Result[TimelineData]:
    """Show a conversation: prompts, replies with their reasoning, tool calls and results.

    Args:
        id: From list, or the path of a log or pack.
        query: Only items that hold all of these words. Put a phrase in double quotes.
        kinds: Only these. context is injected text.
        offset: The index of the item to start at.
        limit: How many items at most (200).
        cursor: From a previous result.
        paired: Give each call with its result as one item, with its arguments one by one and its edits as diffs.
        highlight: Words whose places `.data` gives, though no item is left out for lacking them.
    """
    from seehear.tools.session_replay.page import TimelinePageRequest, show_page

    return show_page(TimelinePageRequest(id, query, kinds or [], offset, limit, cursor, paired, highlight))


@session_replay.action("export", command="replay export ID")
def export(
    id: Location,
    format: Literal["pack", "html", "md"] | None = None,
    out: Location | None = None,
    notes: Annotated[str, NotOverMcp] = "",
    redact: Annotated[bool, NotOverMcp] = True,
    images: bool | None = None,
    overwrite: Annotated[bool, NotOverMcp] = False,
) -> Result[ConversationExportData]:
    """Write a conversation as a pack, one self-contained page, or Markdown.

    Keys, tokens, passwords and the home path are redacted, and injected context and withdrawn turns are left out.

    Args:
        id: From list, or the path of a log or pack.
        format: Default: by the ending of out, else pack.
        out: File or folder to export to.
        notes: A note for whoever gets the file.
        redact: Take out secrets and the home path.
        images: Export pictures too, which cannot be redacted.
        overwrite: Replace a file that exists.
    """
    from seehear.replay.catalogue import find_session
    from seehear.replay.export import export_session, format_for
    from seehear.replay.export_filter import ExportFilter
    from seehear.tools.session_replay.transfers import report_export

    session = find_session(id)
    format = format or format_for(out)
    with_images = format != "md" and (not redact if images is None else images)
    export_filter = ExportFilter(session.summary, redacting=redact, with_images=with_images)
    path = export_session(session, format, out, export_filter, notes=notes, overwrite=overwrite)
    return report_export(session, path, format, export_filter)


@session_replay.action("import", command="replay import ID")
def import_(id: Location) -> Result[PackImportData]:
    """Check a pack and keep a copy, which is then listed.

    Args:
        id: The path of the pack.
    """
    from seehear.replay.pack_store import import_pack
    from seehear.tools.session_replay.transfers import report_import

    return report_import(*import_pack(id))
