"""What of a conversation leaves the machine in an export."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from seehear.replay.conversation import short_title
from seehear.replay.timeline import Image, Item, SessionMetadata
from seehear.text.redaction import home_of, redact


@dataclass
class ExportFilter:
    """Drops injected context, redacts the rest, and counts as it goes."""

    cwd: str
    redacting: bool = True
    with_images: bool = True
    secrets: int = 0
    home_paths: int = 0
    items: int = 0
    images: int = 0

    def shared_facts(self, facts: SessionMetadata, first_prompt: str) -> SessionMetadata:
        title = self._clean(facts.title)
        # A title cut from the first prompt may end in part of a key, too short to be known for one.
        start = " ".join(facts.title.removesuffix("…").split())
        if self.redacting and " ".join(first_prompt.split()).startswith(start):
            prompt = redact(first_prompt, other_homes=self._homes).text
            if not " ".join(prompt.split()).startswith(" ".join(title.removesuffix("…").split())):
                title = short_title(prompt)
        return replace(facts, title=title, cwd=self._clean(facts.cwd), notes=self._clean(facts.notes))

    def shared_items(self, items: Iterable[Item]) -> Iterator[Item]:
        for item in items:
            if item.kind != "context":
                self.items += 1
                self.images += self.with_images * sum(bool(image.base64 or image.file) for image in item.images)
                yield replace(
                    item,
                    text=self._clean(item.text),
                    reasoning=self._clean(item.reasoning),
                    error=self._clean(item.error),
                    images=item.images if self.with_images else tuple(Image(each.media_type) for each in item.images),
                )

    @property
    def _homes(self) -> list[str]:
        # The log may come from another account or machine.
        return list(filter(None, [home_of(self.cwd)]))

    def _clean(self, text: str) -> str:
        if not (self.redacting and text):
            return text
        redacted = redact(text, other_homes=self._homes)
        self.secrets += redacted.secrets
        self.home_paths += redacted.home_paths
        return redacted.text
