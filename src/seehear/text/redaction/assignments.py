"""Secrets that are given a name: in env files, YAML, JSON, XML, code, headers, URLs and options."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from seehear.text.redaction.extents import find_bare_end, find_block, find_line_end, read_line_head, starts_line
from seehear.text.redaction.names import Secrecy, rate_name
from seehear.text.redaction.prefilter import PrefilteredPattern
from seehear.text.redaction.values import (
    JUDGED_CHARS,
    TextSpan,
    is_code,
    is_instruction,
    is_placeholder,
    is_prose,
    is_secret_enough,
    match_quoted,
)

_NAME = r"(?P<name>[\w.-]{2,}+)"
_NAMED_IN_QUOTES = rf"""["']{_NAME}["']"""
# Each ends where the value starts.
_FORMS = [
    PrefilteredPattern(form, re.ASCII)
    for form in (
        # name = value, "name": value, name: type = value, **Name:** value
        rf"""(?<![\w.-]){_NAME}(?:\\?["'`]|\]|\*\*){{0,2}}+(?::[ ][\w\[\]|&. ]{{1,30}}?(?= = ))?"""
        r"""(?P<separator>[ \t]*+(?::=|=>|[?!]=+|=+|:(?!:|//)|：)(?:\*\*(?= ))?[ \t]*+)""",
        # name: NAME, value: value, as Kubernetes, HAR files and .NET write a pair
        rf"""(?:[nN]ame|[kK]ey)["']? ?[:=] ?["']?(?:[\w.]{{1,40}}:)?{_NAME}["']?[\s,\d→|+-]{{1,60}}+["']?"""
        r"""(?:[vV]alue|default)["']?(?P<separator> ?[:=] ?)""",
        # --name value, "--name", "value"
        r"""-(?<![\w-]-)-?(?P<name>[A-Za-z][\w-]{2,}+)(?P<separator> |["'], ?(?=["']))(?!["']?-)""",
        # define("NAME", "value"), getenv("NAME", "value"), setPassword("value")
        rf"""(?:define|[eE]nv|get|set|setItem|put|add|Property|[hH]eader|Variable|default)\( ?{_NAMED_IN_QUOTES}"""
        r"""(?P<separator>, ?)(?:default=)?(?=["'])""",
        r"""\.(?:set|with)(?P<name>[A-Z_]\w{1,40}+)(?P<separator>\()(?=["'])""",
        # process.env.NAME || "value"
        rf"""env\.{_NAME}(?P<separator> ?(?:\|\||\?\?) ?)(?=["'])""",
        # A table's row
        rf"""(?<![\w.-]){_NAME}`?(?P<separator>\t| {{1,40}}+\| )""",
        # ENV NAME value, aws configure set name value
        rf"""(?:ENV|setx|setenv|set -[gxU]{{1,3}}|config(?:ure)? set|\#define) """
        rf"""(?:\S{{1,200}}:)?{_NAME}(?P<separator>[ \t]++)(?!=)""",
    )
]
_ELEMENT = re.compile(
    r"<(?:(?:name|key)>(?P<sibling>[\w.-]{1,80}+)</(?:name|key)>[\s\d→]{0,60}+<)?(?P<tag>[\w:.-]{1,80}+)"
    r"""(?:[^<>]{0,200}?\b(?:name|key|id)=["'](?P<attribute>[\w.-]{1,80})["'])?[^<>]{0,200}+>\s*+"""
    r"(?:<!\[CDATA\[(?P<data>[^\n]{1,300}?)\]\]>|(?P<text>[^\n<]++(?:<(?!/|[\w:.-]{1,80}[ >])[^\n<]*+){0,4}+))\s*+</",
    re.ASCII,
)
_VALUE_THEN_NAME = re.compile(r"""[vV]alue="(?P<value>[^"\n]{1,300}+)" (?:[kK]ey|[nN]ame)="(?P<name>[\w.:-]{1,80})\"""")
_WORD_BEFORE = re.compile(r"[A-Za-z]+ \Z")
_FOLDER_BEFORE = re.compile(r"\S/\Z")
_HEADER = re.compile(r"(?i)(?:.*[-_])?(?:(?P<cookie>cookie)|authorization)")
_SCHEME = re.compile(r"(?i)(?:basic|bearer|token|digest|bot|apikey|api-key|negotiate|ntlm|oauth|aws4-[\w-]+) +")
_DEFAULT = re.compile(r"\$\{[\w.]+:[-=]?([^}?]+)\}")
_FALLBACK = re.compile(r"""(?:\|\||\?\?|\bor) (?=["'])""")
_NEXT_IN_LIST = re.compile(r"[\[,]\s*+")
_SMALL_NUMBER = re.compile(r"\d{1,3}[,;]?")
_OTHER_JSON = re.compile(r"[\[{]|(?:(?P<digits>\d{4,}+)|-?\d[\d.eE+-]*+|true|false|null)(?![^\s,}\]])")
_BLOCK_SIGN = re.compile(r"[|>][+-]?[ \t]*(?=\r?\n)")


@dataclass(frozen=True)
class Assignment:
    """A name that announces a secret, at `start` of `text`. Its value would begin at `value_start`."""

    text: str
    name: str
    start: int
    separator: str
    value_start: int
    secrecy: Secrecy

    @property
    def is_variable(self) -> bool:
        """Whether it is set as in a shell or an env file."""
        return self.name.isupper() and self.separator == "="

    @property
    def has_colon(self) -> bool:
        """Whether it is set as in YAML or a header."""
        return self.separator.strip(" \t*") in (":", "：")


def find_assigned_secrets(text: str) -> Iterator[tuple[int, TextSpan]]:
    """Yield where each secret is announced, and its own place."""
    for form in _FORMS:
        hidden_until = 0
        for found in form.finditer(text):
            if found.start() >= hidden_until and (assignment := _read_assignment(text, found)):
                for span in _find_values(assignment):
                    hidden_until = span[1]
                    yield found.end() - 1, span
    for found in _ELEMENT.finditer(text):
        secrecy = max(rate_name(name) for name in found.group("sibling", "tag", "attribute") if name)
        value = (found["data"] or found["text"]).rstrip()
        if secrecy and _is_literal_secret(value[:JUDGED_CHARS], secrecy):
            start = found.start("data" if found["data"] else "text")
            yield found.start(), (start, start + len(value))
    for found in _VALUE_THEN_NAME.finditer(text):
        if (secrecy := rate_name(found["name"])) and _is_literal_secret(found["value"], secrecy):
            yield found.start(), found.span("value")


def _read_assignment(text: str, found: re.Match[str]) -> Assignment | None:
    name = found["name"][-80:]
    start = found.start("name")
    # "API key: …"
    if name.lower() == "key" and (before := _WORD_BEFORE.search(text, max(start - 20, 0), start)):
        name = before[0] + name
        start = before.start()
    if not (secrecy := rate_name(name)):
        return None
    separator = found["separator"]
    is_file_name = separator.startswith(":") and _FOLDER_BEFORE.search(text, max(start - 2, 0), start)
    # The shell's own variables, and the verdict of a test.
    is_other_word = (name in ("PWD", "OLDPWD") and _is_path(text, found.end())) or (name, separator) == ("PASS", ": ")
    return None if is_file_name or is_other_word else Assignment(text, name, start, separator, found.end(), secrecy)


def _is_path(text: str, position: int) -> bool:
    return text.startswith("/", position) or text.startswith(":\\", position + 1)


def _find_values(assignment: Assignment) -> Iterator[TextSpan]:
    text = assignment.text
    position = assignment.value_start
    if quoted := match_quoted(text, position):
        yield from _judge_quoted(assignment, quoted)
    elif sign := _BLOCK_SIGN.match(text, position):
        if assignment.secrecy >= Secrecy.LIKELY:
            yield find_block(text, assignment.start, sign.end())
    elif text.startswith("[", position) and _match_next_in_list(text, position):
        while quoted := _match_next_in_list(text, position):
            yield from _judge_quoted(assignment, quoted)
            position = quoted[1] + 1
    elif text[assignment.start - 1 : assignment.start] == '"' and (other := _OTHER_JSON.match(text, position)):
        if other["digits"] and assignment.secrecy == Secrecy.SURE:
            yield other.span()
    # In `NAME==x` the value starts with "=". Any other comparison is code.
    elif assignment.separator == "==" or assignment.separator.strip() not in ("==", "===", "!=", "!=="):
        yield from _judge_bare(assignment)


def _match_next_in_list(text: str, position: int) -> TextSpan | None:
    gap = _NEXT_IN_LIST.match(text, position)
    return match_quoted(text, gap.end()) if gap else None


def _judge_quoted(assignment: Assignment, span: TextSpan) -> Iterator[TextSpan]:
    start, end = span
    value = assignment.text[start : min(end, start + JUDGED_CHARS)]
    if header := _HEADER.fullmatch(assignment.name):
        if (skipped := _find_credentials(header, value)) is not None:
            yield start + skipped, end
    elif default := _DEFAULT.fullmatch(value):
        yield start + default.start(1), start + default.end(1)
    elif _is_literal_secret(value, assignment.secrecy) and not _repeats_name(value, assignment):
        yield span


def _judge_bare(assignment: Assignment) -> Iterator[TextSpan]:
    text = assignment.text
    start = assignment.value_start
    line = text[start : start + JUDGED_CHARS].partition("\n")[0].rstrip()
    if default := _DEFAULT.match(line):
        yield start + default.start(1), start + default.end(1)
    elif is_code(line, assignment.name, in_variable=assignment.is_variable, may_be_yaml=assignment.has_colon):
        if (fallback := _FALLBACK.search(line)) and (quoted := match_quoted(text, start + fallback.end())):
            yield from _judge_quoted(assignment, quoted)
    elif (header := _HEADER.fullmatch(assignment.name)) and (assignment.has_colon or _SCHEME.match(line)):
        if (skipped := _find_credentials(header, line)) is not None:
            yield start + skipped, find_line_end(text, start + skipped)
    else:
        head = read_line_head(text, assignment.start)
        if _is_bare_secret(assignment, head, line):
            yield start, find_bare_end(text, start, head, assignment.name, assignment.separator)


def _is_bare_secret(assignment: Assignment, head: str, line: str) -> bool:
    """Judge the value at the start of `line`, which is neither quoted nor code. `head` stands before its name."""
    value = line[: find_bare_end(line, 0, head, assignment.name, assignment.separator)]
    if _starts_with_placeholder(line) or is_placeholder(value) or _repeats_name(value, assignment):
        return False
    if assignment.is_variable:
        return is_secret_enough(value, assignment.secrecy, is_literal=len(value) >= 8)
    is_setting = starts_line(head) and not assignment.name.startswith("-") and bool(assignment.separator.strip())
    if _SMALL_NUMBER.fullmatch(value) or is_prose(line, mid_line=not is_setting):
        return False
    if assignment.has_colon and is_instruction(line) and "phrase" not in assignment.name.lower():
        return False
    # "arn:aws:secret:name" and the cells of a table are seldom settings.
    is_doubtful = (assignment.separator == ":" and not is_setting) or assignment.separator[-2:] in ("\t", "| ")
    secrecy = min(assignment.secrecy, Secrecy.LIKELY) if is_doubtful else assignment.secrecy
    is_yaml_word = is_setting and assignment.has_colon and value.islower() and value.isalpha()
    return is_secret_enough(value, secrecy, is_literal=is_yaml_word)


def _find_credentials(header: re.Match[str], value: str) -> int | None:
    """Return where the secret starts in a header's value, which is after its scheme, or None if it has none."""
    start = scheme.end() if (scheme := _SCHEME.match(value)) else 0
    if header["cookie"]:
        is_secret = "=" in value.strip("=") or is_secret_enough(value, Secrecy.POSSIBLE, is_literal=True)
    else:
        is_secret = bool(scheme) or is_secret_enough(value, Secrecy.LIKELY, is_literal=False)
    return start if is_secret and not (_starts_with_placeholder(value[start:]) or is_prose(value[start:])) else None


def _is_literal_secret(value: str, secrecy: Secrecy) -> bool:
    is_secret = is_secret_enough(value, secrecy, is_literal=True)
    return is_secret and not is_placeholder(value) and not is_prose(value, quoted=True)


def _starts_with_placeholder(line: str) -> bool:
    """Tell whether a line starts with a placeholder, which may hold spaces: `${{ secrets.KEY }} # set in CI`."""
    if line.startswith(("${{", "{{", "<", "$(")) and (end := re.search(r"(?:\}\}|[>)])(?![^\s,;])", line)):
        return is_placeholder(line[: end.end()])
    first_word = line.partition(" ")[0]
    return (
        not line
        or is_placeholder(line)
        or (len(first_word) > 3 and first_word[0] in "$[" and is_placeholder(first_word))
    )


def _repeats_name(value: str, assignment: Assignment) -> bool:
    """Tell whether a value only names a secret: `--token TOKEN`, `"api_key": "OPENAI_API_KEY"`, `x="$password"`."""
    if value.startswith("$"):
        return assignment.name.lower().endswith(value[1:].lower())
    if assignment.is_variable:
        return False
    is_variable_name = "_" in value and value.isupper() and value.replace("_", "").isalpha()
    return (is_variable_name and rate_name(value) > Secrecy.NONE) or value.lower() == assignment.name.lower().strip("-")
