"""Markdown as a tree of elements for the page to build. It holds no raw HTML, no image and no link but to the web."""

import re
from collections.abc import Iterator, Sequence
from typing import TypedDict

from markdown_it import MarkdownIt
from markdown_it.token import Token

_MAX_DEPTH = 40
# Replies hold Windows paths and formulas far more often than escapes, so a backslash stands for itself.
_PARSER = MarkdownIt("js-default").disable("escape")
_WEB_ADDRESS = re.compile(r"https?://", re.IGNORECASE)
# CommonMark sees no emphasis in `**注意：**这里`, for want of a space.
# A noncharacter inside the stars stands in as a letter.
_BOLD = re.compile(r"\*\*([^*\s](?:[^*\n]*[^*\s])?)\*\*")
_LETTER = "\ufdd0"


class Element(TypedDict):
    tag: str
    properties: dict[str, object]
    children: list["Element | str"]


def parse_markdown(text: str) -> list[Element | str] | None:
    """Return the blocks of `text`, or None where it is nested too deeply to be meant as Markdown."""
    padded = _BOLD.sub(lambda bold: bold[0] if text.isascii() else f"**{_LETTER}{bold[1]}{_LETTER}**", text)
    parents: list[list[Element | str]] = [[]]
    for token in _flatten(_PARSER.parse(padded)):
        if token.nesting < 0:
            parents.pop()
            continue
        node = _convert(token)
        parents[-1].append(node)
        if token.nesting and not isinstance(node, str):
            parents.append(node["children"])
        if len(parents) > _MAX_DEPTH:
            return None
    return parents[0]


def _flatten(tokens: Sequence[Token]) -> Iterator[Token]:
    for token in tokens:
        yield from (token.children or []) if token.type == "inline" else [token]


def _convert(token: Token) -> Element | str:
    tag = token.tag
    words = token.content.replace(_LETTER, "")
    properties: dict[str, object] = {}
    match tag:
        case "":
            return words
        case "code" if token.block:
            tag = "pre"
            words = words.removesuffix("\n")
        case "a" | "img":
            address = str(token.attrGet("href") or token.attrGet("src") or "")
            words = (words or address) if tag == "img" else ""
            tag = "a" if _WEB_ADDRESS.match(address) else "span"
            link = {"href": address, "target": "_blank", "rel": "noreferrer"} if tag == "a" else {}
            properties = {"title": _PARSER.normalizeLinkText(address), **link}
        case "h1" | "h2" | "h3" | "h4" | "h5" | "h6":
            # The page's own headings stand above a reply's.
            tag = f"h{min(int(tag[1]) + 2, 6)}"
        case "ol":
            properties = {"start": token.attrs.get("start", 1)}
        case "th" | "td":
            properties = {"data-align": str(token.attrs.get("style", "")).removeprefix("text-align:")}
        case "table":
            # A wide one scrolls, by keyboard too.
            properties = {"tabIndex": 0}
    return Element(tag=tag, properties=properties, children=[words])
