"""Reading YAML, and finding its nodes' lines, so that an edit leaves every other line as it is."""

from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError
from ruamel.yaml.nodes import MappingNode, Node, SequenceNode

from seehear.hosts.config_files import MalformedError

UNSAFE_LAYOUT = "is laid out in a way that cannot be edited safely. --print shows what to put in by hand"


def load_yaml(yaml: YAML, text: str) -> Any:
    """Return the document, or raise `MalformedError` with the line of its fault."""
    try:
        return yaml.load(text)
    # The library lets the last three out for a bad date, a key that is a list, and an unknown version.
    except (YAMLError, ValueError, TypeError, AssertionError) as error:
        mark = getattr(error, "problem_mark", None)
        where = f" on line {mark.line + 1}" if mark else ""
        raise MalformedError(f"is not valid YAML{where}: {getattr(error, 'problem', None) or error}") from None


def end_line(text: str) -> str:
    return text if text.endswith("\n") or not text else text + "\n"


def find_line_start(text: str, position: int) -> int:
    return text.rfind("\n", 0, position) + 1


def find_last_line_end(node: Node, text: str) -> int:
    """Return the end of a node's last line, without the comments that follow it."""
    # An alias can lead back to an earlier node, even to the one that holds it.
    seen = set()
    while isinstance(node, MappingNode | SequenceNode) and not node.flow_style and id(node) not in seen:
        seen.add(id(node))
        if isinstance(node, SequenceNode):
            node = node.value[-1]
        else:
            key, value = node.value[-1]
            # An empty value is marked wherever the next token is.
            node = value if value.start_mark.index < value.end_mark.index else key
    return text.index("\n", node.end_mark.index - 1) + 1
