"""A conversation as a page or as Markdown, for people who have no seehear."""

import re
from collections.abc import Iterable, Iterator
from importlib.resources import files

from seehear.replay.arguments import format_arguments
from seehear.replay.timeline import Image, Item, SessionMetadata, as_datetime
from seehear.text.quoting import one_line, sanitize

_MARKDOWN_SIGN = re.compile(r"[\\`*_\[\]<>&#|~!]")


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
