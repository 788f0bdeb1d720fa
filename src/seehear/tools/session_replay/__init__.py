"""`session_replay`: past conversations of dsh, Claude Code and Codex."""

from typing import Annotated, Literal

from pydantic import Field

from seehear.locations import Location
from seehear.operations import CommaSeparated, Effects, NotOverMcp, Tool
from seehear.result import Result

Position = Annotated[int, Field(ge=0)]
Limit = Annotated[int, Field(ge=1)] | None
Kinds = Annotated[list[Literal["user", "assistant", "tool", "result", "error", "context"]], CommaSeparated] | None

session_replay = Tool(
    "session_replay",
    "Read past conversations of dsh, Claude Code and Codex. list them, show one as a timeline, "
    "export it (secrets redacted), or import a *.replay.json pack.",
    default_action="list",
    effects=Effects(open_world=False),
)


@session_replay.action("list", command="replay list")
def list_(
    query: str = "",
    host: Literal["dsh", "claude", "codex", "pack"] | None = None,
    offset: Position = 0,
    limit: Limit = None,
) -> Result:
    """List conversations and packs, newest first, with subagents under their parent.

    Args:
        query: Words to find: in titles and folders (list), or in items (show).
        host: Only this agent's.
        offset: Where to start.
        limit: How many at most. With show, 1 gives one item unclipped.
    """
    from seehear.tools.session_replay.listing import listing

    return listing(query, host, offset, limit)


@session_replay.action("show", command="replay show ID")
def show(
    id: Location, query: str = "", kinds: Kinds = None, offset: Position = 0, limit: Limit = None, cursor: Position = 0
) -> Result:
    """Show a conversation: prompts, replies with their reasoning, tool calls and results.

    Args:
        id: From list, or the path of a log or pack.
        query: Only items that hold all of these words.
        kinds: Only these. context is injected text.
        offset: The index of the item to start at.
        limit: How many items at most (200).
        cursor: From a previous result.
    """
    from seehear.tools.session_replay.page import TimelinePageRequest, page

    return page(TimelinePageRequest(id, query, kinds or [], offset, limit, cursor))


@session_replay.action("export", command="replay export ID")
def export(
    id: Location,
    format: Literal["pack", "html", "md"] | None = None,
    out: Location | None = None,
    notes: Annotated[str, NotOverMcp] = "",
    redact: Annotated[bool, NotOverMcp] = True,
    images: Annotated[bool, NotOverMcp] = True,
    overwrite: Annotated[bool, NotOverMcp] = False,
) -> Result:
    """Write a conversation as a pack, one self-contained page, or Markdown.

    Keys, tokens, passwords and the home path are redacted, and injected context is left out.

    Args:
        id: From list, or the path of a log or pack.
        format: Default: by the ending of out, else pack.
        out: File or folder to export to.
        notes: A note for whoever gets the file.
        redact: Take out secrets and the home path.
        images: Include images, which cannot be redacted.
        overwrite: Replace a file that exists.
    """
    from seehear.replay.catalogue import find_session
    from seehear.replay.export import export_session, format_for
    from seehear.replay.export_filter import ExportFilter
    from seehear.tools.session_replay.transfers import exported

    session, format = find_session(id), format or format_for(out)
    export_filter = ExportFilter(session.summary.facts.cwd, redacting=redact, with_images=images and format != "md")
    path = export_session(session, format, out, export_filter, notes=notes, overwrite=overwrite)
    return exported(session, path, format, export_filter)


@session_replay.action("import", command="replay import ID")
def import_(id: Location) -> Result:
    """Check a pack and keep a copy, which is then listed.

    Args:
        id: The path of the pack.
    """
    from seehear.replay.pack_store import import_pack
    from seehear.tools.session_replay.transfers import imported

    return imported(*import_pack(id))
