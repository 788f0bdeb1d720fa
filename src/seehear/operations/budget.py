"""How much one result may hold."""

import math
from bisect import bisect_left
from dataclasses import dataclass
from typing import Self

from seehear.context import current_call
from seehear.settings import Settings

MAX_IMAGES = 20
PIXELS_PER_TOKEN = 750
_KEPT_FOR_PROGRESS_NOTE = 300


def text_tokens(text: str) -> float:
    """Estimate the tokens in a text: one for a CJK character and a quarter for any other."""
    if text.isascii():
        return len(text) / 4
    from seehear.text.writing import CJK

    wide = len(CJK.findall(text))
    return wide + (len(text) - wide) / 4


def image_tokens(width: int, height: int) -> int:
    return math.ceil(width * height / PIXELS_PER_TOKEN)


@dataclass
class ResultBudget:
    """What is left of one result's budget. Reserve the fixed parts first, then add items while they fit."""

    tokens: float = math.inf
    chars: float = math.inf
    images: int = MAX_IMAGES

    @classmethod
    def over_mcp(cls, settings: Settings) -> Self:
        return cls(settings.max_result_tokens, settings.max_text_chars)

    @classmethod
    def for_call(cls) -> Self:
        """Return the current call's budget, less the server's note. Only MCP results are limited in size."""
        call = current_call()
        if call.caller.interface != "mcp":
            return cls()
        budget = cls.over_mcp(call.settings)
        budget.reserve(" " * _KEPT_FOR_PROGRESS_NOTE)
        return budget

    def fits(self, text: str) -> bool:
        return len(text) + 1 <= self.chars and text_tokens(text) + 0.25 <= self.tokens

    def reserve(self, text: str) -> str:
        """Count a line that must be there, with its line break."""
        self.chars -= len(text) + 1
        self.tokens -= text_tokens(text) + 0.25
        return text

    def try_add(self, text: str) -> bool:
        """Count a line if it fits."""
        if fits := self.fits(text):
            self.reserve(text)
        return fits

    def try_add_image(self, width: int, height: int) -> bool:
        """Count an image if it fits."""
        if fits := self.images > 0 and image_tokens(width, height) <= self.tokens:
            self.images -= 1
            self.tokens -= image_tokens(width, height)
        return fits

    def pixels_each(self, count: int, keep_tokens: float = 0) -> float:
        """Return the area that each of `count` images may have, leaving `keep_tokens` for text."""
        return max((self.tokens - keep_tokens) / max(count, 1) - 1, 1) * PIXELS_PER_TOKEN

    def prefix(self, text: str) -> str:
        """Return the longest start of `text` that fits, without counting it."""
        lengths = range(1, int(min(len(text), max(self.chars, 0))) + 1)
        return text[: bisect_left(lengths, True, key=lambda length: not self.fits(text[:length]))]
