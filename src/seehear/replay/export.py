"""Writing a conversation to a file that can be shared."""

import filecmp
import re
import uuid
from contextlib import ExitStack, closing
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import Literal

from seehear.context import current_call
from seehear.errors import SeehearError
from seehear.locations import Location, resolve_path, unquoted
from seehear.replay.catalogue import ConversationInfo
from seehear.replay.documents import html_pieces, markdown_pieces
from seehear.replay.export_filter import ExportFilter
from seehear.replay.packs import MAX_PACK_BYTES, pack_pieces
from seehear.replay.rows import MB
from seehear.replay.summaries import open_conversation
from seehear.replay.timeline import SessionMetadata
from seehear.settings import data_dir

Format = Literal["pack", "html", "md"]

_WRITERS = {"pack": pack_pieces, "html": html_pieces, "md": markdown_pieces}
_ENDINGS = {"pack": ".replay.json", "html": ".html", "md": ".md"}
_SLUG_CHARS = 48


def format_for(out: Location | None) -> Format:
    """The format that a file's name asks for."""
    name = unquoted(out or "").lower()
    return "html" if name.endswith((".html", ".htm")) else "md" if name.endswith(".md") else "pack"


def export_session(
    session: ConversationInfo,
    format_: Format,
    out: Location | None,
    export_filter: ExportFilter,
    *,
    notes: str,
    overwrite: bool,
) -> Path:
    """A file with other content is replaced only with `overwrite`. A name that seehear chose gets a number."""
    conversation = open_conversation(session.summary.path)
    with closing(conversation.items()) as items:
        first_prompt = next((item.text for item in items if item.kind == "user"), "")
    facts = export_filter.shared_facts(_facts(session, notes), first_prompt)
    target = resolve_path(out) if out else _default_folder()
    is_folder = not out or target.is_dir() or unquoted(out).endswith(("/", "\\"))
    stem, ending = _slug(facts.title), _ENDINGS[format_]
    if is_folder:
        target /= stem + ending
    if target.exists() and (not target.is_file() or target.samefile(session.summary.path)):
        if not is_folder:
            raise SeehearError("file_exists", f"{target} is the conversation itself or no regular file. Name another.")
        overwrite = False
    target.parent.mkdir(parents=True, exist_ok=True)
    with ExitStack() as stack:
        draft = target.with_name(f".{uuid.uuid4().hex[:12]}.draft")
        stack.callback(draft.unlink, missing_ok=True)
        with draft.open("w", encoding="utf-8", errors="replace", newline="\n") as file:
            file.writelines(_WRITERS[format_](facts, export_filter.shared_items(conversation.items())))
        if format_ == "pack" and draft.stat().st_size > MAX_PACK_BYTES:
            limit = f"over {MAX_PACK_BYTES // MB} MB, the limit for a pack"
            raise SeehearError("too_large", f"The pack would be {limit}. Leave out images, or export html or md.")
        numbers = count(2)
        while target.exists() and not overwrite and not filecmp.cmp(draft, target, shallow=False):
            if not is_folder:
                raise SeehearError("file_exists", f"{target} exists. Name another file, or add --overwrite.")
            target = target.with_name(f"{stem}-{next(numbers)}{ending}")
        draft.replace(target)
    return target


def _facts(session: ConversationInfo, notes: str) -> SessionMetadata:
    summary, facts = session.summary, session.summary.facts
    if summary.host != "pack":
        # The time of the last item, not of the clock, so that exporting again changes no byte.
        facts = replace(facts, id=session.id, exported_at=summary.last_time or facts.created_at)
    return replace(facts, notes=notes or facts.notes)


def _default_folder() -> Path:
    caller = current_call().caller
    # A server's own directory is wherever its host happened to start it.
    return resolve_path(".") if caller.cwd or caller.face in ("cli", "python") else data_dir() / "exports"


def _slug(title: str) -> str:
    return "-".join(re.findall(r"[^\W_]+", title.lower()))[:_SLUG_CHARS].strip("-") or "conversation"
