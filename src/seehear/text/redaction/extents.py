"""Where a value with no quotes ends, which depends on the syntax that it stands in. In doubt, more is hidden."""

import re

_HEAD_CHARS = 160
_MARGIN = re.compile(
    # A file's name from grep, a line number, the sign of a diff, a list or a comment, and a word that sets a variable.
    r"""(?:[\w./-]++:(?=\S))?[ \t]*+(?:\d++[→\t:|])?[ \t]*+(?:[-+#>*;]|//){0,2}+[ \t]*+"""
    r"""(?:(?:export|set|ENV|ARG|declare -x) |\$env:)?(?:["']|\*\*)?"""
)
_REST_OF_LINE = re.compile(r"(?:[ \t]*+[^\s])(?:[^\s]++|[ \t]++(?!#|//|\\\s*$)(?=\S))*+", re.MULTILINE)
_WORD = re.compile(r"(?:\\ |[^\s，。；、）])++")
_NEXT_PAIR = r"[\w.%\[\]-]{1,40}+="
_IN_QUERY = re.compile(rf"""(?:(?!&{_NEXT_PAIR}|["')>\]][.,;]?(?:\s|\Z))[^\s，。；、）])++""")
_IN_CONNECTION_STRING = re.compile(r"(?:[^;\r\n]|;(?![ ]?[A-Za-z][A-Za-z ]{1,30}=|[\s\"']|\Z))++")
_IN_BRACES = re.compile(r"[^}\r\n]++")
_IN_LIST_OF_PAIRS = re.compile(rf"(?:(?![,;&][a-z_]{{3}}{_NEXT_PAIR})(?:\\ |[^\s，。；、）]))++")
# After `NAME=value`, what shows that the line is a command and not a value with spaces.
_COMMAND_FOLLOWS = re.compile(
    r"[ \t]+(?:[#&|;\\<>(]|\w+=|\S*/|(?:\S+ +){0,3}--?\w|(?:bash|bundle|cargo|curl|deno|docker|env|git|go|gradle"
    r"|java|make|mvn|mysql|node|npm|npx|pg_\w+|php|pnpm|psql"
    r"|pytest|python3?|rails|ruby|sh|sudo|terraform|uv|yarn)(?!\S))"
)
_CLOSERS = {")": "(", "]": "[", "}": "{"}


def read_line_head(text: str, position: int) -> str:
    """Return what stands before `position` on its line."""
    return text[max(position - _HEAD_CHARS, 0) : position].rpartition("\n")[2]


def starts_line(head: str) -> bool:
    """Tell whether a name after `head` is the first thing on its line."""
    return _MARGIN.fullmatch(head) is not None


def find_bare_end(text: str, start: int, head: str, name: str, separator: str) -> int:
    """Return the end of the value at `start`, whose line starts with `head`, `name` and `separator`."""
    if name.startswith("-") or not separator.strip(" \t|"):
        return _trim_punctuation(text, start, _match_end(_WORD, text, start), head)
    if starts_line(head):
        word_end = _match_end(_WORD, text, start)
        if separator == "=" and _COMMAND_FOLLOWS.match(text, word_end, word_end + _HEAD_CHARS):
            return word_end - text.startswith("; ", word_end - 1)
        return find_line_end(text, start)
    if head.endswith("${"):
        return _match_end(_IN_BRACES, text, start)
    if head.endswith(("?", "&", "&amp;")):
        return _match_end(_IN_QUERY, text, start)
    if head.endswith(";") and "=" in head:
        return _match_end(_IN_CONNECTION_STRING, text, start)
    return _trim_punctuation(text, start, _match_end(_WORD if name.isupper() else _IN_LIST_OF_PAIRS, text, start), head)


def find_line_end(text: str, start: int) -> int:
    """Return the end of the line's words from `start` on, without a comment."""
    return _match_end(_REST_OF_LINE, text, start)


def find_block(text: str, name_start: int, line_end: int) -> tuple[int, int]:
    """Return the place of a YAML block's lines: those after `line_end` that stand deeper than their name."""
    column = len(read_line_head(text, name_start))
    block = re.compile(rf"(?:\s*\n[^A-Za-z\n]{{{column}}}[ \t]++([^\r\n]++))")
    start = end = line_end
    while line := block.match(text, end):
        start = line.start(1) if start == line_end else start
        end = line.end()
    return start, end


def _match_end(pattern: re.Pattern[str], text: str, start: int) -> int:
    found = pattern.match(text, start)
    return found.end() if found else start


def _trim_punctuation(text: str, start: int, end: int, head: str) -> int:
    """Leave out a comma after a value in the middle of a line, and a bracket that was opened before it."""
    if end > start and text[end - 1] in ",;" and text.startswith(" ", end):
        end -= 1
    if end > start and (opener := _CLOSERS.get(text[end - 1])) and head.count(opener) > head.count(text[end - 1]):
        end -= 1
    return end
