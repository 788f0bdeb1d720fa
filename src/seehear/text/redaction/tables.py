"""Secrets in a table's column: in CSV, in Markdown, and as a database's client prints them."""

import re
from collections.abc import Iterator

from seehear.text.redaction.names import Secrecy, rate_name
from seehear.text.redaction.prefilter import PrefilteredPattern
from seehear.text.redaction.values import TextSpan, is_instruction

_LINE = re.compile(r"[^\r\n]++|(?<=\n)(?=\r?\n)")
_CELLS = [re.compile(rf'(?:^|(?<=[{sign}]))(?:"[^"]*+"|[^{sign}])*+') for sign in ("|│", "\t", ",", ";")]
_MAY_BE_HEADER = PrefilteredPattern(r"(?i)pass|pwd|secret|token|key|密[码碼]")
_HEADING = re.compile(r"""(?: *\d+→)?[ "*`]*+(?P<name>[\w#][\w ./#-]{0,30}+)?[ "*`]*+""")
_CONTENT = re.compile(r"""[ "`]*+(.*\w.*?)[ "`]*""")
_MAX_ROW_CHARS = 2000


def find_listed_secrets(text: str) -> Iterator[tuple[int, TextSpan]]:
    """Yield where the heading of each secret's column stands, and the secret's own place."""
    if not any(_MAY_BE_HEADER.finditer(text)):
        return
    lines = (line for line in _LINE.finditer(text) if len(line[0]) <= _MAX_ROW_CHARS)
    above = ""
    for header in lines:
        for cells in _CELLS if _MAY_BE_HEADER.compiled.search(header[0]) else ():
            headings = cells.findall(header[0])
            # Further down a table, "password" names a row and not a column.
            if len(cells.findall(above)) != len(headings) and (columns := _find_secret_columns(headings)):
                yield from ((header.start(), span) for span in _read_columns(lines, cells, len(headings), columns))
                break
        above = header[0]


def _find_secret_columns(cells: list[str]) -> list[int]:
    headings = [_HEADING.fullmatch(cell) for cell in cells]
    # A space after each comma and none before it is a list in code or in a sentence.
    if len(cells) < 2 or not all(headings) or (cells[1].startswith(" ") and cells[0][-1:].strip()):
        return []
    names = [heading["name"] or "" for heading in headings if heading]
    return [
        column for column, name in enumerate(names) if rate_name(name) == Secrecy.SURE or re.search("密[码碼]", name)
    ]


def _read_columns(
    rows: Iterator[re.Match[str]], cells: re.Pattern[str], width: int, columns: list[int]
) -> Iterator[TextSpan]:
    for row in rows:
        found = list(cells.finditer(row[0]))
        if len(found) == width:
            contents = (_CONTENT.fullmatch(row[0], *found[column].span()) for column in columns)
            yield from (
                (row.start() + cell.start(1), row.start() + cell.end(1))
                for cell in contents
                if cell and not is_instruction(cell[1])
            )
        # Only a rule, such as +---+, lets the table go on.
        elif "--" not in row[0] and "──" not in row[0]:
            return
