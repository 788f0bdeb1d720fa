"""The tree that a Claude Code log's records form, and which of them the person took back.

Rewinding writes nothing of its own: the next record names an earlier one as its parent, and the abandoned records
stay in the file. Parallel tool calls and hooks branch too, so only a branch that starts with a prompt is withdrawn.
"""

from collections import defaultdict
from dataclasses import dataclass

from seehear.replay.rows import Row
from seehear.replay.values import as_text


@dataclass(slots=True)
class _Node:
    number: int
    parent: str
    previous: str
    """The record before it in the file, which stands in for a parent that the log has lost."""
    is_prompt: bool


class RecordTree:
    """The records of one conversation, by their `uuid`."""

    def __init__(self) -> None:
        self._nodes: dict[str, _Node] = {}
        self._previous = ""
        self._leaf = ""
        self._root = ""
        self._has_links = False

    def __contains__(self, uuid: str) -> bool:
        return uuid in self._nodes

    def add(self, number: int, row: Row, *, is_prompt: bool = False, is_message: bool = False) -> None:
        """Add a record.

        Args:
            number: Its place in the log.
            row: The record.
            is_prompt: Whether the person typed it.
            is_message: Whether it shows where the conversation stands, which a late tool result does not.
        """
        uuid = as_text(row.get("uuid")) or f"#{number}"
        parent = as_text(row.get("parentUuid") or row.get("logicalParentUuid"))
        self._has_links |= parent in self._nodes
        if not parent and is_message and row.get("type") == "user" and "parentUuid" in row:
            # The first prompt was taken back, unless `join_latest_root` follows.
            self._root = uuid
        elif not parent:
            parent = self._previous
        self._nodes[uuid] = _Node(number, parent, self._previous, is_prompt)
        self._previous = uuid
        if is_prompt:
            self._root = ""
        if is_message:
            self._leaf = uuid

    def move_leaf(self, uuid: str) -> None:
        """Make a known record the conversation's end, as a rewind with no later message does.

        No record at all is named by a rewind to the very start.
        """
        if not uuid or uuid in self._nodes:
            self._leaf = self._previous = uuid

    def join_latest_root(self) -> None:
        """Tie a root that has no prompt yet to what came before. `/clear` and compaction take nothing back."""
        if root := self._nodes.get(self._root):
            root.parent = root.previous

    def find_withdrawn(self) -> set[int]:
        """Return the numbers of the prompts that are no ancestors of the last message, and of all that follow them."""
        # A log that another program converted may name no parent at all.
        if not self._has_links:
            return set()
        live = set()
        uuid = self._leaf
        while uuid and uuid not in live:
            live.add(uuid)
            uuid = self._parent_of(self._nodes[uuid])
        children = defaultdict(list)
        for uuid, node in self._nodes.items():
            if uuid not in live:
                children[self._parent_of(node)].append(uuid)
        waiting = [uuid for uuid, node in self._nodes.items() if node.is_prompt and uuid not in live]
        withdrawn = set()
        while waiting:
            uuid = waiting.pop()
            withdrawn.add(self._nodes[uuid].number)
            waiting += children.pop(uuid, [])
        return withdrawn

    def _parent_of(self, node: _Node) -> str:
        return node.parent if not node.parent or node.parent in self._nodes else node.previous
