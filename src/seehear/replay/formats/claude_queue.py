"""Prompts that the person typed while Claude Code was busy.

One that waits for the turn's end becomes an ordinary record. One that is taken in mid-turn is only removed from the
queue, and may or may not be written again as an attachment.
"""

from collections import Counter, deque
from dataclasses import dataclass

from seehear.replay.rows import Row
from seehear.replay.values import as_text, texts_of

_MAX_QUEUED = 200
_DELIVERY_REASONS = ("absorbed", "delivered")


@dataclass
class QueuedPrompt:
    row: Row
    text: str
    is_recorded: bool = False
    """Whether a record of its own has shown it."""


class PromptQueue:
    """Claude Code's queue, replayed from its `queue-operation` records."""

    def __init__(self) -> None:
        self._waiting: deque[QueuedPrompt] = deque(maxlen=_MAX_QUEUED)
        self._absorbed: deque[QueuedPrompt] = deque(maxlen=_MAX_QUEUED)
        self._shown: Counter[str] = Counter()

    def apply(self, row: Row) -> None:
        operation = row.get("operation")
        text = "\n".join(texts_of(row.get("content"))).strip()
        reason = as_text(row.get("reason"))
        if operation == "enqueue":
            self._waiting.append(QueuedPrompt(row, text))
        elif operation == "popAll":
            # They went back to the input box.
            self._waiting.clear()
        elif prompt := next((each for each in self._waiting if text in ("", each.text)), None):
            self._waiting.remove(prompt)
            if operation == "remove" and (not reason or reason.startswith(_DELIVERY_REASONS)):
                self._absorbed.append(prompt)

    def match_record(self, text: str) -> bool:
        """Note that a record holds these words, and return whether the queue has shown them already."""
        if self._shown[text]:
            self._shown[text] -= 1
            return True
        for prompt in (*self._absorbed, *self._waiting):
            if prompt.text == text and not prompt.is_recorded:
                prompt.is_recorded = True
                break
        return False

    def take_absorbed(self) -> list[QueuedPrompt]:
        """Return the prompts that reached the model and have no record of their own."""
        prompts = [prompt for prompt in self._absorbed if not prompt.is_recorded]
        self._absorbed.clear()
        self._shown.update(prompt.text for prompt in prompts)
        return prompts

    def list_unsent(self) -> list[QueuedPrompt]:
        return [prompt for prompt in self._waiting if not prompt.is_recorded]
