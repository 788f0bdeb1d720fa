"""Redacting and filtering a conversation, for an agent or for an export."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from seehear.replay.conversation import Summary, shorten_title
from seehear.replay.summaries import read_timeline
from seehear.replay.timeline import Image, Item, SessionMetadata
from seehear.text.redaction import Redactor, hide_secrets, home_of


def redact_metadata(summary: Summary, hide: Callable[[str], str] = hide_secrets) -> SessionMetadata:
    """Return a conversation's title, folder and notes without their secrets."""
    metadata = summary.metadata
    title = hide(metadata.title)
    # A title cut from the first prompt may end in part of a key, too short to be known for one.
    if _starts_with(summary.first_prompt, metadata.title):
        first_prompt = hide(summary.first_prompt)
        if not _starts_with(first_prompt, metadata.title):
            title = shorten_title(first_prompt)
    return replace(metadata, title=title, cwd=hide(metadata.cwd), notes=hide(metadata.notes))


@dataclass
class ExportFilter:
    """Chooses what an export holds, and counts what it keeps and drops."""

    summary: Summary
    redacting: bool = True
    with_images: bool = False
    secrets: int = 0
    home_paths: int = 0
    items: int = 0
    images: int = 0
    images_left_out: int = 0

    def filter_metadata(self, summary: Summary) -> SessionMetadata:
        metadata = summary.metadata
        if not self.redacting:
            return metadata
        title = self._redact(redact_metadata(summary, lambda text: self._redactor.redact(text).text).title)
        return replace(metadata, title=title, cwd=self._redact(metadata.cwd), notes=self._redact(metadata.notes))

    def filter_items(self, items: Iterable[Item]) -> Iterator[Item]:
        """Drop injected context and withdrawn turns, and redact the rest."""
        for item in items:
            if item.kind == "context" or item.withdrawn:
                continue
            self.items += 1
            pictures = sum(bool(image.base64 or image.file) for image in item.images)
            if self.with_images:
                self.images += pictures
                images = item.images
            else:
                self.images_left_out += pictures
                images = tuple(Image(image.media_type) for image in item.images)
            yield replace(item.map_texts(self._redact), images=images)

    @cached_property
    def _redactor(self) -> Redactor:
        """A redactor that has read the whole conversation, since a secret may be told before it is called one."""
        # The log may come from another account or machine.
        redactor = Redactor(filter(None, [home_of(self.summary.metadata.cwd)]))
        for item in read_timeline(self.summary):
            item.map_texts(redactor.learn)
        return redactor

    def _redact(self, text: str) -> str:
        if not (self.redacting and text):
            return text
        redacted = self._redactor.redact(text)
        self.secrets += redacted.secrets
        self.home_paths += redacted.home_paths
        return redacted.text


def _starts_with(text: str, title: str) -> bool:
    return " ".join(text.split()).startswith(" ".join(title.rstrip("….").split()))
