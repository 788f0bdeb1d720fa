"""A conversation as a page or as Markdown, for people who have no seehear."""

import json
import re
from collections.abc import Iterable, Iterator
from importlib.resources import files

from seehear.replay.images import image_base64
from seehear.replay.rows import parse_json
from seehear.replay.timeline import Item, SessionMetadata, as_datetime
from seehear.text.quoting import one_line, sanitize

_MARKDOWN_SIGN = re.compile(r"[\\`*_\[\]<>&#|~!]")


def html_pieces(facts: SessionMetadata, items: Iterable[Item]) -> Iterator[str]:
    """One file that loads nothing and runs no script."""
    from jinja2 import Environment

    environment = Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True, keep_trailing_newline=True)
    environment.filters |= {"base64": image_base64, "when": _when, "indented": _indented, "inert": sanitize}
    template = files(__package__).joinpath("templates/conversation.html").read_text(encoding="utf-8")
    return environment.from_string(template).generate(facts=facts, items=items)


def markdown_pieces(facts: SessionMetadata, items: Iterable[Item]) -> Iterator[str]:
    """Every word from the log is in a code block, where no viewer runs it or fetches what it names."""
    yield f"# {_escaped(facts.title or 'Conversation')}\n"
    about = " · ".join(filter(None, (facts.cwd, _when(facts.created_at))))
    yield from (f"\n{_escaped(line)}\n" for line in (about, facts.notes) if line)
    turn = None
    for item in items:
        if item.turn != turn:
            turn = item.turn
            yield f"\n## Turn {turn}\n"
        if item.reasoning:
            yield _section("reasoning", item.reasoning)
        if item.text or item.error or item.kind != "assistant":
            yield _section(item.label, _indented(item.text) if item.kind == "tool" else item.text or item.error)
        if item.images:
            yield f"\n*Images left out: {len(item.images)}*\n"


def _section(label: str, text: str) -> str:
    fence = "`" * max(3, 1 + max(map(len, re.findall("`+", sanitize(text))), default=0))
    return f"\n**{_escaped(label[0].upper() + label[1:])}**\n\n{fence}text\n{sanitize(text).rstrip()}\n{fence}\n"


def _escaped(text: str) -> str:
    return _MARKDOWN_SIGN.sub(r"\\\g<0>", one_line(text))


def _when(milliseconds: int) -> str:
    moment = as_datetime(milliseconds)
    return f"{moment:%Y-%m-%d %H:%M} UTC" if moment else ""


def _indented(arguments: str) -> str:
    try:
        return json.dumps(parse_json(arguments), ensure_ascii=False, indent=2)
    except ValueError:
        return arguments
