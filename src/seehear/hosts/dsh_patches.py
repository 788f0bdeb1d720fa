"""dsh's patch files, which are YAML lists of rows with `!!js` expressions among the values.

seehear's entry there is the plugins that it inserts, by id.
"""

import io
import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.constructor import SafeConstructor
from ruamel.yaml.error import YAMLError
from ruamel.yaml.nodes import MappingNode, Node, SequenceNode
from ruamel.yaml.representer import RoundTripRepresenter

from seehear.diagnostics import tolerate
from seehear.hosts.config_files import MalformedError, config_errors, read_config
from seehear.hosts.entries import SERVER_NAME, Entry

PATCH_NAME = "cordis.patch.yml"
SERVER_ID, PLUGIN_ID = "seehear-mcp", "seehear"

_JS_TAG = "tag:yaml.org,2002:js"


@dataclass(frozen=True)
class Js:
    """An expression that dsh evaluates when it starts."""

    source: str


def chosen_model(home: Path) -> dict[str, str]:
    """The provider and model that the user made dsh's default. Later layers win, as they do in dsh."""
    chosen = {"provider": "deepseek-official", "model": "deepseek-flash"}
    for path in (home / "profiles" / "web" / PATCH_NAME, home / "profiles" / "sdk" / PATCH_NAME, home / PATCH_NAME):
        with config_errors(path):
            rows = _rows(read_config(path))
        for row in rows:
            if row.get("id") == "agent-default-model" and isinstance(config := row.get("config"), dict):
                chosen |= {name: config[name] for name in chosen if isinstance(config.get(name), str)}
    return chosen


def entry_in(text: str) -> Entry | None:
    plugins = [plugin for row in _rows(text) for plugin in _inserted(row) if _own_id(plugin)]
    return {_own_id(plugin): {key: plugin[key] for key in plugin if key != "id"} for plugin in plugins} or None


def with_entry(text: str, entry: Entry) -> str:
    text = _in_block_style(text)
    spans = list(_own_spans(text))
    root = _yaml().compose(text)
    rows = root.value if isinstance(root, SequenceNode) else []
    # It keeps its place, since the user's later rows may change it.
    own_rows = [_lines_of(row, text)[0] for row in rows if any(_overlap(_lines_of(row, text), each) for each in spans)]
    at = own_rows[0] if own_rows else _lines_of(rows[-1], text)[1] if rows else len(text)
    row = _dumped([{"insert": [{"id": id_, **plugin} for id_, plugin in entry.items()]}])
    return _edited(text, spans, at, textwrap.indent(row, " " * root.start_mark.column if rows else ""))


def without_entry(text: str) -> str:
    text = _in_block_style(text)
    text = _edited(text, list(_own_spans(text)), 0, "")
    # dsh refuses to start on a file with no list in it.
    return text if _rows(text) else text + "[]\n"


class _Constructor(SafeConstructor):
    pass


class _Representer(RoundTripRepresenter):
    pass


_Constructor.add_constructor(_JS_TAG, lambda _, node: Js(node.value))
_Representer.add_representer(Js, lambda representer, js: representer.represent_scalar(_JS_TAG, js.source))


def _yaml() -> YAML:
    yaml = YAML(typ="safe", pure=True)
    yaml.Constructor = _Constructor
    return yaml


def _dumped(rows: Any) -> str:
    yaml, out = YAML(), io.StringIO()
    yaml.Representer, yaml.width = _Representer, 10_000
    yaml.indent(mapping=2, sequence=4, offset=2)
    yaml.dump(rows, out)
    return re.sub(r"(?m)^  ", "", out.getvalue())


def _rows(text: str) -> list[Entry]:
    try:
        rows = _yaml().load(text)
    except YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        where = f" on line {mark.line + 1}" if mark else ""
        raise MalformedError(f"is not valid YAML{where}: {getattr(error, 'problem', None) or error}") from None
    if rows is not None and not (isinstance(rows, list) and all(isinstance(row, dict) for row in rows)):
        raise MalformedError("should hold a list of rows, each starting with `- id:` or `- insert:`")
    return rows or []


def _inserted(row: Entry) -> list[Any]:
    return row["insert"] if isinstance(row.get("insert"), list) else []


def _own_id(plugin: Any) -> str:
    """A server that the user registered by hand counts too, since dsh allows each server name once."""
    if not isinstance(plugin, dict):
        return ""
    config = plugin.get("config")
    if plugin.get("id") == SERVER_ID or (isinstance(config, dict) and config.get("serverName") == SERVER_NAME):
        return SERVER_ID
    return PLUGIN_ID if plugin.get("id") == PLUGIN_ID else ""


def _in_block_style(text: str) -> str:
    """The text with a whole last line, and without the brackets that dsh's template starts with."""
    text = text if text.endswith("\n") or not text else text + "\n"
    root = _yaml().compose(text)
    if not (isinstance(root, SequenceNode) and root.flow_style):
        return text
    rows = _rows(text)
    head, tail = text[: root.start_mark.index], text[root.end_mark.index :].lstrip(" ").removeprefix("\n")
    return head + (_dumped(rows) if rows else "") + tail


def _own_spans(text: str) -> Iterator[tuple[int, int]]:
    root = _yaml().compose(text)
    for row, node in zip(_rows(text), root.value if isinstance(root, SequenceNode) else [], strict=True):
        ours = [bool(_own_id(plugin)) for plugin in _inserted(row)]
        if ours and all(ours):
            yield _lines_of(node, text)
        elif any(ours):
            plugins = next(value for key, value in node.value if key.value == "insert")
            yield from (_lines_of(plugin, text) for plugin, own in zip(plugins.value, ours, strict=True) if own)


def _lines_of(item: Node, text: str) -> tuple[int, int]:
    """From the line of a list item's dash to its last line, without the comments that follow it."""
    last = item
    while isinstance(last, MappingNode | SequenceNode) and not last.flow_style:
        last = last.value[-1][1] if isinstance(last, MappingNode) else last.value[-1]
    dash = text.rindex("-", 0, item.start_mark.index)
    return text.rfind("\n", 0, dash) + 1, text.index("\n", last.end_mark.index - 1) + 1


def _overlap(one: tuple[int, int], other: tuple[int, int]) -> bool:
    return one[0] < other[1] and other[0] < one[1]


def _edited(text: str, cuts: list[tuple[int, int]], at: int, addition: str) -> str:
    """The text without `cuts`, none of which lies before `at`, and with `addition` there."""
    others = _without_own(_rows(text))
    for start, end in reversed(cuts):
        text = text[:start] + text[end:]
    text = text[:at] + addition + text[at:]
    # Anchors and bracketed lists can tie the user's rows to the lines that were cut.
    with tolerate(MalformedError):
        if _without_own(_rows(text)) == others:
            return text
    raise MalformedError("is laid out in a way that cannot be edited safely. --print shows the rows to put in by hand")


def _without_own(rows: list[Entry]) -> list[Entry]:
    kept = [row | {"insert": [plugin for plugin in _inserted(row) if not _own_id(plugin)]} for row in rows]
    return [row for row, original in zip(kept, rows, strict=True) if row["insert"] or not _inserted(original)]
