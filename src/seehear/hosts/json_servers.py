"""The servers in a JSON file that may hold comments."""

import json
import re
from dataclasses import dataclass
from typing import Any

from seehear.hosts.config_files import SERVER_NAME, Entry, MalformedError

_STRING = r'"(?:[^"\\\n]|\\.)*+"'
_COMMENT = re.compile(rf"({_STRING})|//[^\n]*|/\*[\s\S]*?\*/")
_TRAILING_COMMA = re.compile(rf"({_STRING})|,(?=\s*[]}}])")
_KEY = re.compile(rf"[\s,]*({_STRING})\s*:\s*")


@dataclass(frozen=True)
class _Member:
    key: str
    start: int
    value_start: int
    end: int


@dataclass(frozen=True)
class JsonServers:
    """The syntax of a file that lists its servers under `key`."""

    key: str = "mcpServers"

    def entry_in(self, text: str) -> Entry | None:
        entry = (self._load_document(text).get(self.key) or {}).get(SERVER_NAME)
        return entry if isinstance(entry, dict) else None

    def with_entry(self, text: str, entry: Entry) -> str:
        if not _blank_comments(text).strip():
            text = f"{text.rstrip()}\n{{}}\n".lstrip()
        if self._load_document(text).get(self.key) is None:
            return _set_member(text, _blank_comments(text).index("{"), self.key, {SERVER_NAME: entry}, depth=1)
        return _set_member(text, self._find_servers(text), SERVER_NAME, entry, depth=2)

    def without_entry(self, text: str) -> str:
        bare = _blank_comments(text)
        members = _list_members(bare, self._find_servers(text))
        ours = [member for member in members if member.key == SERVER_NAME][-1]
        following = len(bare) - len(bare[ours.end :].lstrip())
        comma = following if bare[following] == "," else bare.rfind(",", 0, ours.start) if len(members) > 1 else None
        # A line comment just before the member needs its line break, unless another follows.
        start = len(text[: ours.start].rstrip()) if re.match(r",?\n", text[ours.end :]) else ours.start
        cuts = [(start, ours.end)] + ([] if comma is None else [(comma, comma + 1)])
        for cut_start, cut_end in sorted(cuts, reverse=True):
            text = text[:cut_start] + text[cut_end:]
        return text

    def _load_document(self, text: str) -> dict[str, Any]:
        try:
            document = json.loads(_to_plain_json(text).rstrip() or "{}")
        except ValueError as error:
            raise MalformedError(f"is not valid JSON: {error}") from None
        if not isinstance(document, dict) or not isinstance(document.get(self.key), dict | None):
            raise MalformedError(f'should hold an object, with an object as its "{self.key}"')
        return document

    def _find_servers(self, text: str) -> int:
        members = _list_members(text, _blank_comments(text).index("{"))
        return [member for member in members if member.key == self.key][-1].value_start


def _blank_out(found: re.Match[str]) -> str:
    """Keep a string and turn anything else into spaces, so that every offset holds for the original too."""
    return found[1] or re.sub(r"[^\n]", " ", found[0])


def _blank_comments(text: str) -> str:
    return _COMMENT.sub(_blank_out, text)


def _to_plain_json(text: str) -> str:
    return _TRAILING_COMMA.sub(_blank_out, _blank_comments(text))


def _list_members(text: str, brace: int) -> list[_Member]:
    plain = _to_plain_json(text)
    members = []
    position = brace + 1
    while key := _KEY.match(plain, position):
        _, position = json.JSONDecoder().raw_decode(plain, key.end())
        members.append(_Member(json.loads(key[1]), key.start(1), key.end(), position))
    return members


def _set_member(text: str, brace: int, key: str, value: Entry, *, depth: int) -> str:
    first_indent = re.search(r'^[ \t]+(?=")', text, re.MULTILINE)
    step = first_indent[0] if first_indent else "  "
    line = "\n" + step * depth
    written = json.dumps(value, ensure_ascii=False, indent=step).replace("\n", line)
    members = _list_members(text, brace)
    if old := [member for member in members if member.key == key]:
        return text[: old[-1].value_start] + written + text[old[-1].end :]
    # In first place, it needs no comma put between a neighbour and its comment.
    at = brace + 1
    ending = "," if members else "" if text[at] == "\n" else "\n" + step * (depth - 1)
    return f'{text[:at]}{line}"{key}": {written}{ending}{text[at:]}'
