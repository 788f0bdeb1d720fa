"""One page of a timeline."""

import io
import math
import os
import warnings
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace

from seehear.locations import Location
from seehear.operations import ResultBudget, call_text
from seehear.operations.budget import MAX_IMAGES
from seehear.replay.catalogue import ConversationInfo, find_session
from seehear.replay.images import image_bytes
from seehear.replay.packs import as_entry
from seehear.replay.rows import MB, Row
from seehear.replay.search import ItemFilter
from seehear.replay.summaries import open_conversation
from seehear.replay.timeline import Image, Item
from seehear.result import Picture, Result
from seehear.text.quoting import one_line, sanitize, wrap_untrusted
from seehear.tools.session_replay.wording import counted, damage_note, described, missing_parts

_ITEMS = 200
_PAGE_CHARS = 16 * MB
_CLIP_MESSAGE, _CLIP_OTHER = 2000, 500
_PREVIEW_PIXELS = 640 * 480
_MAX_IMAGE_PIXELS = 50_000_000
_INDENT = "\n    "
"""No line of an item starts at the margin, so none can pose as the next item."""


@dataclass(frozen=True)
class TimelinePageRequest:
    id: Location
    query: str = ""
    kinds: Sequence[str] = ()
    offset: int = 0
    limit: int | None = None
    cursor: int = 0
    """How much of the first item's text an earlier page held."""

    def as_call(self) -> str:
        return call_text(
            "session_replay",
            action="show",
            id=os.fspath(self.id),
            query=self.query or None,
            kinds=list(self.kinds) or None,
            offset=self.offset,
            limit=self.limit,
            cursor=self.cursor or None,
        )


def page(request: TimelinePageRequest) -> Result:
    session = find_session(request.id)
    filling = _TimelinePage(request, session, ItemFilter(request.query, request.kinds))
    with closing(open_conversation(session.summary.path).items()) as items:
        matches = filling.words.chosen(items, request.offset)
        for index, item in matches:
            if not filling.add(index, item):
                # Without a filter the summary knows how many are left, which saves reading on.
                rest = session.summary.items - index if filling.words.takes_all else 1 + sum(1 for _ in matches)
                return filling.result(max(rest, 1), replace(request, offset=index, cursor=filling.cut_at))
    return filling.result(0, None)


@dataclass
class _TimelinePage:
    request: TimelinePageRequest
    session: ConversationInfo
    words: ItemFilter
    budget: ResultBudget = field(default_factory=ResultBudget.for_call)
    blocks: list[str] = field(default_factory=list)
    entries: list[Row] = field(default_factory=list)
    pictures: list[Picture] = field(default_factory=list)
    chars: int = 0
    first_clipped: int | None = None
    cut_at: int = 0

    def __post_init__(self) -> None:
        self.clips = self.budget.chars != math.inf and self.request.limit != 1
        far = replace(self.request, offset=10**7, cursor=10**8)
        self.budget.reserve(self._text(10**7, far, far.offset if self.clips else None))

    def add(self, index: int, item: Item) -> bool:
        """False when the item, or the rest of it, is for the next page."""
        if len(self.entries) == (self.request.limit or _ITEMS) or self.chars > _PAGE_CHARS:
            return False
        skipped = self.request.cursor if index == self.request.offset else 0
        whole = _body(item)
        body = self._clipped(item) if self.clips and not skipped else whole[skipped:]
        head = f"#{index} {one_line(item.label)[:100]}{' (continued)' if skipped else ''}: "
        pictures = [] if skipped else self._pictures(item)
        after = replace(self.budget)
        fitting = [picture for picture in pictures if after.try_add_image(picture.width, picture.height)]
        if self.entries and not (after.fits(head + body) and len(fitting) == len(pictures)):
            return False
        if not after.fits(head + body):
            # The page's only item is too long for it: give its true start, and the rest on the next page.
            body = after.prefix(head + whole[skipped:])[len(head) :] or whole[skipped : skipped + 100]
            self.cut_at = skipped + len(body) if skipped + len(body) < len(whole) else 0
        elif body != whole[skipped:] and self.first_clipped is None:
            self.first_clipped = index
        self.budget = after
        self.blocks.append(self.budget.reserve(head + body))
        self.pictures += fitting
        self.entries.append(entry := {"index": index, **as_entry(item)})
        self.chars += len(whole) + sum(len(image.get("data", "")) for image in entry.get("images", ()))
        return not self.cut_at

    def result(self, remaining: int, following: TimelinePageRequest | None) -> Result:
        data = {
            "session": self.session.as_data(),
            "items": self.entries,
            "remaining": remaining,
            "next_offset": following.offset if following else None,
        }
        text = self._text(remaining, following, self.first_clipped)
        return Result(data | missing_parts(self.session), text, self.pictures)

    def _text(self, remaining: int, following: TimelinePageRequest | None, clipped: int | None) -> str:
        summary = self.session.summary
        lines = [wrap_untrusted("\n".join([described(self.session), *self.blocks])), *damage_note(self.session)]
        if not self.entries and not following:
            lines.append(f"No item from there on matches. The timeline has {counted(summary.items, 'item')}.")
        if summary.context_items and not self.request.kinds and not self.request.offset:
            lines.append(f"Hidden: {counted(summary.context_items, 'item')} of injected context (kinds: context).")
        if clipped is not None:
            whole = replace(self.request, query="", offset=clipped, limit=1, cursor=0)
            lines.append(f"[…] marks clipped text. Read an item whole by its number: {whole.as_call()}")
        if following:
            lines.append(f"{counted(remaining, 'more item')}: {following.as_call()}")
        return "\n".join(lines)

    def _clipped(self, item: Item) -> str:
        most = _CLIP_MESSAGE if item.kind in ("user", "assistant") else _CLIP_OTHER
        return _body(replace(item, text=self._clip(item.text, most), reasoning=self._clip(item.reasoning, _CLIP_OTHER)))

    def _clip(self, text: str, most: int) -> str:
        if len(text) <= most * 1.2:
            return text
        start = max(min(self.words.position_in(text) - most // 3, len(text) - most), 0)
        after = len(text) - start - most
        return ("[…] " if start else "") + text[start : start + most] + (f" [… {after:,} more]" if after else "")

    def _pictures(self, item: Item) -> list[Picture]:
        if self.budget.tokens == math.inf:
            wanted, pixels = item.images[: self.budget.images], math.inf
        else:
            wanted = item.images[:MAX_IMAGES]
            # Half of a whole page stays for words.
            whole_page = ResultBudget.for_call()
            pixels = whole_page.pixels_each(len(wanted), keep_tokens=whole_page.tokens / 2)
            pixels = min(pixels, _PREVIEW_PIXELS) if self.clips else pixels
        return [picture for image in wanted if (picture := _picture(image, pixels))]


def _body(item: Item) -> str:
    parts = [f"(reasoning) {item.reasoning.strip()}\n"] if item.reasoning else []
    parts += [item.text.strip(), item.error]
    for image in item.images:
        state = f" {image.file}" if image.file else "" if image.base64 else ", not kept"
        parts.append(f"[image{state}]")
    return sanitize("\n".join(filter(None, parts)).strip()).replace("\n", _INDENT)


def _picture(image: Image, max_pixels: float) -> Picture | None:
    import PIL.Image

    from seehear.media.pictures import to_picture

    try:
        with warnings.catch_warnings(action="ignore"):
            opened = PIL.Image.open(io.BytesIO(image_bytes(image)), formats=("PNG", "JPEG", "GIF", "WEBP"))
            fits = opened.width * opened.height <= _MAX_IMAGE_PIXELS
            return to_picture(opened, path=image.file, max_pixels=max_pixels) if fits else None
    except (OSError, ValueError, SyntaxError, PIL.Image.DecompressionBombError):
        return None
