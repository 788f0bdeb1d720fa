"""Writing a conversation to a file that can be shared: a pack, or a page or Markdown for people with no seehear."""

import filecmp
import re
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import replace
from importlib.resources import files
from itertools import count
from pathlib import Path
from typing import Literal

from seehear.context import current_call
from seehear.destination import Destination, has_reserved_name
from seehear.errors import ErrorCode, SeehearError, UsageError
from seehear.locations import Location, resolve_path, strip_quotes
from seehear.replay.arguments import format_arguments
from seehear.replay.catalogue import ConversationInfo
from seehear.replay.export_filter import ExportFilter
from seehear.replay.packs import MAX_PACK_BYTES, render_pack
from seehear.replay.rows import MB
from seehear.replay.summaries import read_timeline
from seehear.replay.timeline import Image, Item, SessionMetadata, as_datetime
from seehear.settings.folders import exports_dir
from seehear.text.quoting import one_line, sanitize

Format = Literal["pack", "html", "md"]

_ENDINGS = {"pack": ".replay.json", "html": ".html", "md": ".md"}
_SUFFIXES: dict[Format, tuple[str, ...]] = {"pack": (".json",), "html": (".html", ".htm"), "md": (".md",)}
_SLUG_CHARS = 48

_MARKDOWN_SIGN = re.compile(r"[\\`*_\[\]<>&#|~!]")


def format_for(out: Location | None) -> Format:
    """Return the format that a file's name asks for."""
    name = strip_quotes(out or "").lower()
    return next((format_ for format_, suffixes in _SUFFIXES.items() if name.endswith(suffixes)), "pack")


def export_session(
    session: ConversationInfo,
    format_: Format,
    out: Location | None,
    export_filter: ExportFilter,
    *,
    notes: str,
    overwrite: bool,
) -> Path:
    """Write the file, which only its owner can read, and return its path.

    A file with other content is replaced only with `overwrite`. A name that seehear chose gets a number.
    """
    metadata = export_filter.filter_metadata(replace(session.summary, metadata=_build_metadata(session, notes)))
    target = resolve_path(out) if out else _default_folder()
    is_folder = not out or target.is_dir() or strip_quotes(out).endswith(("/", "\\"))
    stem = _slugify(metadata.title)
    ending = _ENDINGS[format_]
    if is_folder:
        stem += "-conversation" * has_reserved_name(Path(stem + ending))
        target /= stem + ending
    elif current_call().caller.is_agent and not target.name.lower().endswith(_SUFFIXES[format_]):
        raise UsageError(ErrorCode.BAD_FORMAT, f"out must end in {ending} for {format_}, or in / for a folder.")
    log = session.summary.path
    if target.exists() and (not target.is_file() or (log.exists() and target.samefile(log))):
        if not is_folder:
            raise SeehearError(
                ErrorCode.FILE_EXISTS, f"{target} is the conversation itself or no regular file. Name another."
            )
        overwrite = False
    with Destination(target).drafting() as draft, closing(read_timeline(session.summary)) as items:
        with draft.open("w", encoding="utf-8", errors="replace", newline="\n") as file:
            file.writelines(_WRITERS[format_](metadata, export_filter.filter_items(items)))
        if format_ == "pack" and draft.stat().st_size > MAX_PACK_BYTES:
            limit = f"over {MAX_PACK_BYTES // MB} MB, the limit for a pack"
            raise SeehearError(
                ErrorCode.TOO_LARGE, f"The pack would be {limit}. Leave out images, or export html or md."
            )
        numbers = count(2)
        while target.exists() and not overwrite and not filecmp.cmp(draft, target, shallow=False):
            if not is_folder:
                advice = "" if current_call().caller.is_agent else ", or add --overwrite"
                raise SeehearError(ErrorCode.FILE_EXISTS, f"{target} exists. Name another file{advice}.")
            target = target.with_name(f"{stem}-{next(numbers)}{ending}")
        Destination(target, overwrite=True, private=True).deliver(draft)
    return target


def _build_metadata(session: ConversationInfo, notes: str) -> SessionMetadata:
    summary = session.summary
    metadata = summary.metadata
    if summary.host != "pack":
        # The time of the last item, not of the clock, so that exporting again changes no byte.
        metadata = replace(metadata, id=session.id, exported_at=summary.last_time or metadata.created_at)
    return replace(metadata, notes=notes or metadata.notes)


def _default_folder() -> Path:
    caller = current_call().caller
    # A server's own directory is wherever its host happened to start it.
    return resolve_path(".") if caller.cwd or caller.interface in ("cli", "python") else exports_dir()


def _slugify(title: str) -> str:
    return "-".join(re.findall(r"[^\W_]+", title.lower()))[:_SLUG_CHARS].strip("-") or "conversation"


def render_html(metadata: SessionMetadata, items: Iterable[Item]) -> Iterator[str]:
    """Yield the text of one file that loads nothing and runs no script."""
    from jinja2 import Environment

    environment = Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True, keep_trailing_newline=True)
    environment.filters |= {"base64": Image.encode, "when": _format_time, "arguments": format_arguments}
    environment.filters["sanitize"] = sanitize
    template = files(__package__).joinpath("templates/conversation.html").read_text(encoding="utf-8")
    return environment.from_string(template).generate(metadata=metadata, items=items)


def render_markdown(metadata: SessionMetadata, items: Iterable[Item]) -> Iterator[str]:
    """Yield Markdown with every word from the log in a code block, where no viewer runs it or fetches what it names."""
    yield f"# {_escape(metadata.title or 'Conversation')}\n"
    about = " · ".join(filter(None, (metadata.cwd, _format_time(metadata.created_at))))
    yield from (f"\n{_escape(line)}\n" for line in (about, metadata.notes) if line)
    turn = None
    for item in items:
        if item.turn != turn:
            turn = item.turn
            yield f"\n## Turn {turn}\n"
        if item.reasoning:
            yield _render_section("reasoning", item.reasoning)
        if item.text or item.error or item.kind != "assistant":
            text = format_arguments(item.text) if item.kind == "tool" else item.text or item.error
            yield _render_section(item.label, text)
        if item.images:
            yield f"\n*Images left out: {len(item.images)}*\n"


def _render_section(label: str, text: str) -> str:
    fence = "`" * max(3, 1 + max(map(len, re.findall("`+", sanitize(text))), default=0))
    return f"\n**{_escape(label[0].upper() + label[1:])}**\n\n{fence}text\n{sanitize(text).rstrip()}\n{fence}\n"


def _escape(text: str) -> str:
    return _MARKDOWN_SIGN.sub(r"\\\g<0>", one_line(text))


def _format_time(milliseconds: int) -> str:
    moment = as_datetime(milliseconds)
    return f"{moment:%Y-%m-%d %H:%M} UTC" if moment else ""


_WRITERS = {"pack": render_pack, "html": render_html, "md": render_markdown}
