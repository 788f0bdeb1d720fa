"""A tool call's arguments as people read them: unescaped fields, and edits as diffs."""

import json
import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import unified_diff
from typing import Any

from seehear.diagnostics import tolerate
from seehear.replay.rows import parse_json

_MAX_FIELDS = 500
# Comparing takes time in proportion to the product of the two lengths.
_MAX_COMPARED_LINES = 1000
_PATH_NAMES = ("file_path", "filePath", "path", "notebook_path")
_EDIT_NAMES = {"old_string": "new_string", "old_str": "new_str", "oldText": "newText", "oldString": "newString"}
_CONTENT_NAMES = ("content", "file_text")
_PATCHED_FILE = re.compile(r"\*\*\* (?:Add|Update|Delete) File: (.*)")
_PIPED_PATCH = re.compile(
    r"""apply_?patch\s*<<\s*['"]?(\w+)['"]?\n(?P<patch>\*\*\* Begin Patch\n.*?)(?:\n\1$|\Z)""", re.DOTALL | re.MULTILINE
)
# What stands before the script or the patch, where a command is given as a list of words.
_LAUNCHER = re.compile(r"(?:.*[\\/])?(?:(?:ba|z)?sh -l?c|(?:pwsh|powershell)(?:\.exe)?(?: -\w+)+|apply_?patch)")


@dataclass(frozen=True)
class Field:
    """One argument. `name` is its path, such as `edits.0.old_string`, or empty where the arguments are bare text."""

    name: str
    value: str


@dataclass(frozen=True)
class Diff:
    """The change to one file, and the fields that say it. Each line starts with `+`, `-`, a space or `@`."""

    path: str
    lines: list[str]
    field_names: tuple[str, ...]


def split_arguments(text: str) -> list[Field]:
    """Return the arguments one by one, with strings as they were meant and not as JSON escapes them."""
    if text.lstrip().startswith("{"):
        with tolerate(ValueError):
            return list(_flatten("", parse_json(text)))
    return [Field("", text)] if text else []


def format_arguments(text: str) -> str:
    """Lay the arguments out, each on a line of its own."""
    fields = split_arguments(text)
    return "\n".join(f"{field.name}: {field.value}" if field.name else field.value for field in fields)


def find_diffs(fields: list[Field]) -> list[Diff]:
    """Return the changes to files that a call asks for: replacements, whole files and Codex's patches."""
    values = {field.name: field.value for field in fields}
    path = next((values[name] for name in _PATH_NAMES if name in values), "")
    diffs = []
    for field in fields:
        parent, dot, last = field.name.rpartition(".")
        if last in _EDIT_NAMES and (new_name := parent + dot + _EDIT_NAMES[last]) in values:
            diffs.append(Diff(path, _compare_lines(field.value, values[new_name]), (field.name, new_name)))
        elif path and field.name in _CONTENT_NAMES:
            diffs.append(Diff(path, _compare_lines("", field.value), (field.name,)))
        elif field.value.lstrip().startswith("*** Begin Patch"):
            diffs += _split_patch(field.value, (field.name,))
        elif piped := _PIPED_PATCH.search(field.value):
            # A command that does more than patch is still shown.
            diffs += _split_patch(piped["patch"], (field.name,) if piped[0] == field.value.strip() else ())
    return diffs


def _flatten(name: str, value: Any) -> Iterator[Field]:
    is_nested = isinstance(value, dict | list) and (value or not name) and len(value) <= _MAX_FIELDS
    is_words = is_nested and isinstance(value, list) and all(isinstance(word, str) for word in value)
    if is_words and name == "command":
        yield Field(name, value[-1] if _LAUNCHER.fullmatch(" ".join(value[:-1])) else shlex.join(value))
    elif is_words and not any(" " in word for word in value):
        yield Field(name, " ".join(value))
    elif is_nested:
        for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _flatten(f"{name}.{key}" if name else str(key), inner)
    else:
        yield Field(name, value if isinstance(value, str) else json.dumps(value, ensure_ascii=False))


def _compare_lines(old: str, new: str) -> list[str]:
    before = old.splitlines()
    after = new.splitlines()
    if before == after:
        return [f" {line}" for line in after]
    if max(len(before), len(after)) > _MAX_COMPARED_LINES:
        return [f"-{line}" for line in before] + [f"+{line}" for line in after]
    # With every line as context there is one hunk, below three lines of heading.
    return list(unified_diff(before, after, n=_MAX_COMPARED_LINES, lineterm=""))[3:]


def _split_patch(patch: str, field_names: tuple[str, ...]) -> list[Diff]:
    diffs = []
    for line in patch.strip().splitlines()[1:]:
        if named := _PATCHED_FILE.match(line):
            diffs.append(Diff(named[1], [] if "Update" in line[:11] else [f"@{line[4:]}"], field_names))
        elif diffs and line != "*** End Patch":
            diffs[-1].lines.append(f"@{line}" if line.startswith(("@", "*")) else line or " ")
    return diffs
