"""SKILL.md: YAML frontmatter that every host accepts, then instructions."""

import io
import json
import re
from collections.abc import MutableMapping
from dataclasses import dataclass
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError
from ruamel.yaml.scalarstring import DoubleQuotedScalarString

from seehear.errors import ErrorCode, SeehearError
from seehear.text.quoting import quoted

MAX_CHARACTERS = 500_000
MAX_NAME = 64
MAX_DESCRIPTION = 1024
_MAX_FRONTMATTER = 20_000

_NAME = re.compile(r"[a-z0-9]+(?:-[a-z0-9]+)*")
_WINDOWS_DEVICE = re.compile(r"con|prn|aux|nul|(?:com|lpt)[0-9]")
_CHAT_FENCE = re.compile(r"\A(`{3,})\w*[ \t]*\n(.*)\n\1\Z", re.DOTALL)
_PARTS = re.compile(r"---[ \t]*\n(.*?)^---[ \t]*$(.*)", re.DOTALL | re.MULTILINE)
# Unquoted, "Use when: x" breaks YAML, "fix #2" loses its end, and the name 007 is a number.
_PLAIN_VALUE = re.compile(
    r"""^(name(?=:[^#\n]*$)|description):[ \t]+([^\s"'|>\[{&*!#].*(?:\n[ \t]+\S.*)*)""", re.MULTILINE
)


@dataclass(frozen=True)
class Skill:
    """A valid skill. `text` is its whole file."""

    name: str
    description: str
    text: str


def parse_skill(content: str) -> Skill:
    """Check a skill as people and models write it, and write its frontmatter anew."""
    if len(content) > MAX_CHARACTERS:
        raise _bad_skill(f"It is over the limit of {MAX_CHARACTERS:,} characters.")
    text = re.sub(r"\r\n?", "\n", content.removeprefix("\ufeff")).strip()
    parts = _PARTS.match(_CHAT_FENCE.sub(r"\2", text).lstrip())
    if not parts:
        raise _bad_skill("It must start with frontmatter: a line ---, then name: and description:, then another ---.")
    return compose_skill(_parse_fields(parts[1]), parts[2])


def compose_skill(fields: MutableMapping[str, Any], body: str) -> Skill:
    """Check the frontmatter's fields, and join them with the instructions into one file."""
    name = check_name(_require_text(fields, "name"))
    description = _require_text(fields, "description")
    if len(description) > MAX_DESCRIPTION:
        raise _bad_skill(f"Its description has {len(description)} characters. Hosts take at most {MAX_DESCRIPTION}.")
    if not body.strip():
        raise _bad_skill("It has no instructions after the frontmatter.")
    fields.update(name=DoubleQuotedScalarString(name), description=DoubleQuotedScalarString(description))
    frontmatter = io.StringIO()
    _make_yaml().dump(fields, frontmatter)
    instructions = body.lstrip("\n").rstrip()
    return Skill(name, description, f"---\n{frontmatter.getvalue()}---\n\n{instructions}\n")


def check_name(name: str) -> str:
    if _NAME.fullmatch(name) and len(name) <= MAX_NAME and not _WINDOWS_DEVICE.fullmatch(name):
        return name
    raise _bad_skill(
        f"The name {quoted(name[:100])} must be kebab-case: up to {MAX_NAME} lowercase ASCII letters and digits "
        "joined by single hyphens, such as deploy-site, and not a Windows device name."
    )


def to_kebab_case(words: str) -> str:
    """Make a valid name of the ASCII words in a text, or return nothing if it has none."""
    name = "-".join(re.findall(r"[a-z0-9]+", words.lower()))[:MAX_NAME].rstrip("-")
    return "" if _WINDOWS_DEVICE.fullmatch(name) else name


def _parse_fields(frontmatter: str) -> MutableMapping[str, Any]:
    def quote_value(found: re.Match[str]) -> str:
        return f"{found[1]}: {json.dumps(' '.join(found[2].split()), ensure_ascii=False)}"

    if len(frontmatter) > _MAX_FRONTMATTER:
        raise _bad_skill(f"Its frontmatter is over the limit of {_MAX_FRONTMATTER:,} characters.")
    text = _PLAIN_VALUE.sub(quote_value, frontmatter)
    try:
        # The safe loader refuses tags that no host would know. The other keeps comments and order.
        YAML(typ="safe", pure=True).load(text)
        fields = _make_yaml().load(text)
    except (YAMLError, ValueError, TypeError, LookupError, RecursionError) as error:
        line = f" at line {mark.line + 2}" if (mark := getattr(error, "problem_mark", None)) else ""
        problem = quoted(str(getattr(error, "problem", None) or error)[:200])
        raise _bad_skill(f"Its frontmatter is not valid YAML{line}: {problem}.") from None
    if not isinstance(fields, MutableMapping):
        raise _bad_skill("Its frontmatter must hold name: and description:, each with a plain colon and a space.")
    return fields


def _require_text(fields: MutableMapping[str, Any], key: str) -> str:
    value = fields.get(key)
    if not isinstance(value, str) or not value.strip():
        raise _bad_skill(f"Its frontmatter needs a {key} that is text.")
    return " ".join(value.split())


def _make_yaml() -> YAML:
    yaml = YAML()
    yaml.preserve_quotes = True
    yaml.width = _MAX_FRONTMATTER
    return yaml


def _bad_skill(problem: str) -> SeehearError:
    return SeehearError(ErrorCode.BAD_SKILL, f"That is not a valid skill. {problem}")
