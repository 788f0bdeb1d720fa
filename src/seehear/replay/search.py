"""Choosing the items that a reader asked for."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from seehear.replay.timeline import Item
from seehear.text.script import to_script


@dataclass(frozen=True)
class ItemFilter:
    """Items of any of `kinds` that hold every word of `query`, in either case and either Chinese script."""

    query: str = ""
    kinds: Sequence[str] = ()

    @cached_property
    def _words(self) -> list[re.Pattern[str]]:
        spellings = [
            {word, to_script(word, "simplified"), to_script(word, "traditional")} for word in self.query.split()
        ]
        return [re.compile("|".join(map(re.escape, sorted(ways))), re.IGNORECASE) for ways in spellings]

    @property
    def takes_all(self) -> bool:
        return not (self._words or self.kinds)

    def is_in(self, *texts: str) -> bool:
        return all(any(word.search(text) for text in texts) for word in self._words)

    def position_in(self, text: str) -> int:
        """Where the first word is found, or 0."""
        return min((found.start() for word in self._words if (found := word.search(text))), default=0)

    def chosen(self, items: Iterable[Item], offset: int = 0) -> Iterator[tuple[int, Item]]:
        """Each match from `offset` on, with its index. Injected context has an index only when it is asked for."""
        counted = items if "context" in self.kinds else (item for item in items if item.kind != "context")
        for index, item in enumerate(counted):
            wanted = not self.kinds or item.kind in self.kinds or ("error" in self.kinds and item.failed)
            if index >= offset and wanted and self.is_in(item.name, item.text, item.reasoning, item.error):
                yield index, item
