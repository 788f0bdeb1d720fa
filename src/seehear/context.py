"""What surrounds one call: who made it, with which settings, and where its progress goes."""

import math
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from seehear.errors import wants_advice
from seehear.result import Result
from seehear.settings import Settings, load_settings

Interface = Literal["python", "cli", "mcp", "web"]


_SETTLING_SECONDS = 60


@dataclass(frozen=True)
class Caller:
    """What the host says about a call, outside the tool's schema."""

    interface: Interface = "python"
    cwd: str | None = None
    session: str | None = None
    host: str | None = None
    """The MCP client's own name, such as `claude-code`."""

    @property
    def is_agent(self) -> bool:
        return self.interface == "mcp"


@dataclass(frozen=True)
class Progress:
    """How far one stage has come. `total` is None when it is not known.

    `stage` is a fixed phrase, by which the page finds its translation. `name` fills its `{name}`.
    """

    stage: str
    done: float = 0.0
    total: float | None = None
    seconds_left: float | None = None
    name: str = ""
    source: str = ""
    """The name of the file that the stage is about, in a call that takes many."""
    position: tuple[int, int] | None = None
    """The number of that file, and how many there are."""

    @property
    def text(self) -> str:
        source = self.source and f": {self.source}"
        position = " ({:,} of {:,})".format(*self.position) if self.position else ""
        return self.stage.replace("{name}", self.name) + source + position

    @property
    def share(self) -> float | None:
        return min(self.done / self.total, 1.0) if self.total else None

    def describe(self) -> dict[str, object]:
        return {"stage": self.text, "share": self.share, "seconds_left": self.seconds_left}


@dataclass
class Call:
    """One running operation. The interface that starts it fills in the hooks that it can serve."""

    caller: Caller = field(default_factory=Caller)
    reply_by: float = math.inf
    """When the interface answers with the last partial result, as `time.time()`. The work itself goes on."""
    on_progress: Callable[[Progress], None] | None = None
    on_partial: Callable[[Result], None] | None = None
    on_confirm: Callable[[str], bool] | None = None
    show_captions: Callable[[list[str], str], None] = lambda *_: None
    """Gets the lines that have become final, and the draft that follows them."""
    verbose: bool = False
    """Show debug lines, whatever the setting says."""
    _stage_starts: dict[tuple[str, str], tuple[float, float]] = field(default_factory=dict)

    @cached_property
    def settings(self) -> Settings:
        return load_settings()

    def seconds_to_reply(self) -> float:
        """Return how long an operation that only waits may wait. Infinite on the command line and in Python."""
        return self.reply_by - time.time()

    def progress(self, stage: str, done: float = 0.0, total: float | None = None, *, name: str = "") -> Progress:
        """Report a step. It also shows that the work is alive: a supervised call that stays silent is ended."""
        now = time.monotonic()
        began, done_before = self._stage_starts.setdefault((stage, name), (now, done))
        seconds_left = None
        # The first bytes of a download come after the wait for its connection, and say nothing of its speed.
        if total and done > done_before and (done - done_before > total / 100 or now - began > _SETTLING_SECONDS):
            seconds_left = max(total - done, 0) * (now - began) / (done - done_before)
        progress = Progress(stage, done, total, seconds_left, name)
        if self.on_progress:
            self.on_progress(progress)
        return progress

    def publish(self, build: Callable[[], Result]) -> None:
        """Offer the answer to give if time runs out. `build` runs only for interfaces that have a budget."""
        if self.on_partial:
            self.on_partial(build())

    def confirm(self, question: str) -> bool:
        """Ask the person at the terminal. False when there is none."""
        return self.on_confirm is not None and self.on_confirm(question)


_current: ContextVar[Call | None] = ContextVar("seehear_call", default=None)


def current_call() -> Call:
    """Return the call in progress, or a plain one. New threads do not inherit it: hand it to them."""
    return _current.get() or Call()


def current_settings() -> Settings:
    """Return the settings, which are read once per call."""
    return current_call().settings


@contextmanager
def calling(call: Call) -> Iterator[Call]:
    """Make `call` the current call for the length of the block."""
    token = _current.set(call)
    advice_token = wants_advice.set(call.caller.interface != "web")
    try:
        yield call
    finally:
        wants_advice.reset(advice_token)
        _current.reset(token)
