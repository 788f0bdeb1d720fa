"""Slots for model work, shared by every process of a home, so that parallel calls do not multiply its memory.

Take a slot only for work that the store lacks, and wait for no other lock while holding it. What must answer at once
takes none: a search, the text of one picture, live sound.
"""

import gc
import threading
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from seehear.context import current_call
from seehear.diagnostics import tolerate
from seehear.files import locked
from seehear.heap import release_freed_memory
from seehear.store.locks import lock_path

SlotName = Literal["speech", "ocr"]

WAITING_STAGE = "Waiting for other model work"
TURN_SECONDS = 20.0
"""How long a holder goes on although others wait. Each change of holder costs a few seconds of loading."""
_POLL_SECONDS = 0.25


@dataclass(frozen=True)
class Slot:
    """A slot that is held."""

    next_in_line: Path
    """The lock that the first of those who wait holds."""
    taken_at: float = field(default_factory=time.monotonic)

    def should_give_way(self) -> bool:
        """Tell whether long work should leave the slot and ask for it again, since its turn is over."""
        from filelock import FileLock, Timeout

        if time.monotonic() - self.taken_at < TURN_SECONDS:
            return False
        try:
            with FileLock(self.next_in_line, blocking=False):
                return False
        except Timeout:
            return True


_held: ContextVar[Slot | None] = ContextVar("seehear_slot", default=None)
_latest_turns: dict[SlotName, str] = {}


@contextmanager
def model_slot(name: SlotName, unload: Callable[[], object]) -> Iterator[Slot]:
    """Hold a slot, reporting progress until it is free. Inside any slot, that one serves, so nesting cannot deadlock.

    The models stay loaded for the next call until another process takes the slot. Then `unload` runs, on any thread.
    """
    if outer := _held.get():
        yield outer
        return
    call = current_call()
    next_in_line = lock_path(f"slot-{name}-next")
    with ExitStack() as stack:
        # Whoever has just left the slot must pass this first lock too, and so cannot overtake the one who holds it.
        with locked(next_in_line, lambda: call.progress(WAITING_STAGE)):
            stack.enter_context(locked(lock_path(f"slot-{name}"), lambda: call.progress(WAITING_STAGE)))
        _begin_turn(name, unload)
        slot = Slot(next_in_line)
        stack.callback(_held.reset, _held.set(slot))
        yield slot
        gave_way = slot.should_give_way()
    if gave_way:
        # Time for the others to move up the line.
        time.sleep(_POLL_SECONDS)


def _begin_turn(name: SlotName, unload: Callable[[], object]) -> None:
    """Record a new turn, which tells the previous holder to unload, and watch for the next one."""
    record = lock_path(f"slot-{name}").with_suffix(".turn")
    turn = _latest_turns[name] = uuid.uuid4().hex
    record.write_text(turn, "ascii")

    def unload_when_replaced() -> None:
        with tolerate(OSError):
            while _latest_turns[name] == turn == record.read_text("ascii"):
                time.sleep(_POLL_SECONDS)
        if _latest_turns[name] == turn:
            unload()
            gc.collect()
            release_freed_memory()

    threading.Thread(target=unload_when_replaced, name="seehear-slot", daemon=True).start()
