"""`mcp_servers` in Hermes's YAML file."""

import io
import textwrap
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.nodes import MappingNode, Node

from seehear.diagnostics import tolerate
from seehear.hosts.config_files import SERVER_NAME, Entry, MalformedError
from seehear.hosts.yaml_text import UNSAFE_LAYOUT, end_line, find_last_line_end, find_line_start, load_yaml

_SERVERS = "mcp_servers"


def entry_in(text: str) -> Entry | None:
    entry = _load_document(text)[_SERVERS].get(SERVER_NAME)
    return entry if isinstance(entry, dict) else None


def with_entry(text: str, entry: Entry) -> str:
    return _set_servers(end_line(text), _load_document(text)[_SERVERS] | {SERVER_NAME: entry})


def without_entry(text: str) -> str:
    servers = _load_document(text)[_SERVERS]
    return _set_servers(end_line(text), {name: server for name, server in servers.items() if name != SERVER_NAME})


def _set_servers(text: str, servers: dict[str, Any]) -> str:
    """Return the text with `servers`, which differ from its own in seehear's entry alone."""
    root = _new_yaml().compose(text)
    old_servers = _find_member(root, _SERVERS)
    if old_servers and servers and isinstance(old_servers[1], MappingNode) and not old_servers[1].flow_style:
        edited = _set_member(text, old_servers[1], SERVER_NAME, servers.get(SERVER_NAME))
    elif isinstance(root, MappingNode) and not root.flow_style:
        edited = _set_member(text, root, _SERVERS, servers)
    else:
        document = {key: value for key, value in _load_document(text).items() if key != _SERVERS}
        comments = text[: root.start_mark.index] if isinstance(root, MappingNode) else text
        edited = comments + _dump(document | {_SERVERS: servers})
    # Anchors can tie the user's other settings to the lines that were changed.
    with tolerate(MalformedError):
        if _load_document(edited) == _load_document(text) | {_SERVERS: servers}:
            return edited
    raise MalformedError(UNSAFE_LAYOUT)


def _set_member(text: str, mapping: MappingNode, key: str, value: dict[str, Any] | None) -> str:
    """Replace a member of a block, add it at the end, or remove it if `value` is empty."""
    start = end = find_last_line_end(mapping, text)
    if member := _find_member(mapping, key):
        start = find_line_start(text, member[0].start_mark.index)
        end = find_last_line_end(MappingNode(None, [member]), text)
    lines = textwrap.indent(_dump({key: value}), " " * mapping.value[0][0].start_mark.column) if value else ""
    return text[:start] + lines + text[end:]


def _find_member(node: Node | None, key: str) -> tuple[Node, Node] | None:
    members = node.value if isinstance(node, MappingNode) else []
    return next((member for member in members if member[0].value == key), None)


def _load_document(text: str) -> dict[str, Any]:
    document = load_yaml(_new_yaml(), text)
    if not isinstance(document, dict | None) or not isinstance((document or {}).get(_SERVERS), dict | None):
        raise MalformedError(f"should hold `name: value` settings, with more of them under {_SERVERS}")
    document = document or {}
    return document | {_SERVERS: document.get(_SERVERS) or {}}


def _new_yaml() -> YAML:
    return YAML(typ="safe", pure=True)


def _dump(document: dict[str, Any]) -> str:
    yaml = YAML()
    yaml.width = 10_000
    yaml.dump(document, out := io.StringIO())
    return out.getvalue()
