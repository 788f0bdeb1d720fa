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
from ruamel.yaml.nodes import Node, SequenceNode
from ruamel.yaml.representer import RoundTripRepresenter

from seehear.diagnostics import tolerate
from seehear.hosts.config_files import SERVER_NAME, Entry, MalformedError, config_errors, read_config
from seehear.hosts.yaml_text import UNSAFE_LAYOUT, end_line, find_last_line_end, find_line_start, load_yaml

PATCH_NAME = "cordis.patch.yml"
SERVER_ID = "seehear-mcp"
PLUGIN_ID = "seehear"

_JS_TAG = "tag:yaml.org,2002:js"


@dataclass(frozen=True)
class Js:
    """An expression that dsh evaluates when it starts."""

    source: str


def chosen_model(home: Path) -> dict[str, str]:
    """Return the provider and model that the user made dsh's default. Later layers win, as they do in dsh."""
    chosen = {"provider": "deepseek-official", "model": "deepseek-flash"}
    for path in (home / "profiles" / "web" / PATCH_NAME, home / "profiles" / "sdk" / PATCH_NAME, home / PATCH_NAME):
        with config_errors(path):
            rows = _load_rows(read_config(path))
        for row in rows:
            if row.get("id") == "agent-default-model" and isinstance(config := row.get("config"), dict):
                chosen |= {name: config[name] for name in chosen if isinstance(config.get(name), str)}
    return chosen


def entry_in(text: str) -> Entry | None:
    plugins = [plugin for row in _load_rows(text) for plugin in _list_inserted(row) if _read_own_id(plugin)]
    return {_read_own_id(plugin): {key: plugin[key] for key in plugin if key != "id"} for plugin in plugins} or None


def with_entry(text: str, entry: Entry) -> str:
    text = _to_block_style(text)
    spans = list(_find_own_spans(text))
    root = _new_yaml().compose(text)
    rows = root.value if isinstance(root, SequenceNode) else []
    # It keeps its place, since the user's later rows may change it.
    own_rows = [
        _find_lines(row, text)[0] for row in rows if any(_overlap(_find_lines(row, text), each) for each in spans)
    ]
    at = own_rows[0] if own_rows else _find_lines(rows[-1], text)[1] if rows else len(text)
    row = _dump_rows([{"insert": [{"id": id_, **plugin} for id_, plugin in entry.items()]}])
    return _splice(text, spans, at, textwrap.indent(row, " " * root.start_mark.column if rows else ""))


def without_entry(text: str) -> str:
    text = _to_block_style(text)
    text = _splice(text, list(_find_own_spans(text)), 0, "")
    # dsh refuses to start on a file with no list in it.
    return text if _load_rows(text) else text + "[]\n"


class _Constructor(SafeConstructor):
    pass


class _Representer(RoundTripRepresenter):
    pass


_Constructor.add_constructor(_JS_TAG, lambda _, node: Js(node.value))
_Representer.add_representer(Js, lambda representer, js: representer.represent_scalar(_JS_TAG, js.source))


def _new_yaml() -> YAML:
    yaml = YAML(typ="safe", pure=True)
    yaml.Constructor = _Constructor
    return yaml


def _dump_rows(rows: Any) -> str:
    yaml = YAML()
    yaml.Representer = _Representer
    yaml.width = 10_000
    yaml.indent(mapping=2, sequence=4, offset=2)
    yaml.dump(rows, out := io.StringIO())
    return re.sub(r"(?m)^  ", "", out.getvalue())


def _load_rows(text: str) -> list[Entry]:
    rows = load_yaml(_new_yaml(), text)
    if rows is not None and not (isinstance(rows, list) and all(isinstance(row, dict) for row in rows)):
        raise MalformedError("should hold a list of rows, each starting with `- id:` or `- insert:`")
    return rows or []


def _list_inserted(row: Entry) -> list[Any]:
    return row["insert"] if isinstance(row.get("insert"), list) else []


def _read_own_id(plugin: Any) -> str:
    """Return the id of a plugin of ours. A server registered by hand counts, since dsh allows each name once."""
    if not isinstance(plugin, dict):
        return ""
    config = plugin.get("config")
    if plugin.get("id") == SERVER_ID or (isinstance(config, dict) and config.get("serverName") == SERVER_NAME):
        return SERVER_ID
    return PLUGIN_ID if plugin.get("id") == PLUGIN_ID else ""


def _to_block_style(text: str) -> str:
    """Return the text with a whole last line, and without the brackets that dsh's template starts with."""
    text = end_line(text)
    root = _new_yaml().compose(text)
    if not (isinstance(root, SequenceNode) and root.flow_style):
        return text
    rows = _load_rows(text)
    head = text[: root.start_mark.index]
    tail = text[root.end_mark.index :].lstrip(" ").removeprefix("\n")
    return head + (_dump_rows(rows) if rows else "") + tail


def _find_own_spans(text: str) -> Iterator[tuple[int, int]]:
    root = _new_yaml().compose(text)
    for row, node in zip(_load_rows(text), root.value if isinstance(root, SequenceNode) else [], strict=True):
        ours = [bool(_read_own_id(plugin)) for plugin in _list_inserted(row)]
        if ours and all(ours):
            yield _find_lines(node, text)
        elif any(ours):
            plugins = next(value for key, value in node.value if key.value == "insert")
            yield from (_find_lines(plugin, text) for plugin, own in zip(plugins.value, ours, strict=True) if own)


def _find_lines(item: Node, text: str) -> tuple[int, int]:
    """Return a list item's place, from the line of its dash to its last line."""
    dash = text.rfind("-", 0, item.start_mark.index)
    return find_line_start(text, max(dash, 0)), find_last_line_end(item, text)


def _overlap(one: tuple[int, int], other: tuple[int, int]) -> bool:
    return one[0] < other[1] and other[0] < one[1]


def _splice(text: str, cuts: list[tuple[int, int]], at: int, addition: str) -> str:
    """Return the text without `cuts`, none of which lies before `at`, and with `addition` there."""
    others = _drop_own(_load_rows(text))
    for start, end in reversed(cuts):
        text = text[:start] + text[end:]
    text = text[:at] + addition + text[at:]
    # Anchors and bracketed lists can tie the user's rows to the lines that were cut.
    with tolerate(MalformedError):
        if _drop_own(_load_rows(text)) == others:
            return text
    raise MalformedError(UNSAFE_LAYOUT)


def _drop_own(rows: list[Entry]) -> list[Entry]:
    kept = [row | {"insert": [plugin for plugin in _list_inserted(row) if not _read_own_id(plugin)]} for row in rows]
    return [row for row, original in zip(kept, rows, strict=True) if row["insert"] or not _list_inserted(original)]
