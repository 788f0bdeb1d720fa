"""One call, as its supervisor sees it."""

import json
import threading
import time
import uuid

from seehear.context import Call, Progress, calling
from seehear.errors import SeehearError
from seehear.operations import call_text
from seehear.result import Result
from seehear.timecode import clock
from seehear.workers.wire import WorkerRequest


class ToolCall:
    """`outcome` is None while it runs. Until then `progress` and `partial` hold the latest of each."""

    def __init__(self, request: WorkerRequest) -> None:
        self.id = uuid.uuid4().hex[:12]
        self.request = request
        self.progress: Progress | None = None
        self.partial: Result | None = None
        self.outcome: Result | SeehearError | None = None
        self.last_heard = time.monotonic()
        self._ended = threading.Event()

    def wait(self, seconds: float | None = None) -> bool:
        """Whether it ended within that time."""
        return self._ended.wait(seconds)

    def end(self, outcome: Result | SeehearError) -> None:
        self.outcome = outcome
        self.last_heard = time.monotonic()
        self._ended.set()

    def result(self) -> Result:
        """The final result, or else what there is so far. Raises the call's error."""
        if isinstance(self.outcome, SeehearError):
            raise self.outcome
        return self.outcome or self._so_far()

    def as_text(self) -> str:
        """The call as its caller would write it."""
        with calling(Call(self.request.caller)):
            return call_text(self.request.tool, **self.request.arguments)

    def _so_far(self) -> Result:
        progress = self.progress or Progress("Starting")
        partial = self.partial or Result({}, "")
        state = progress.stage
        if progress.share is not None:
            state += f", {progress.share:.0%} done"
        if progress.seconds_left is not None:
            state += f", about {clock(progress.seconds_left + 1)} left"
        note = f"Not finished ({state}). The work goes on in the background: make the same call again for the rest."
        facts = {"stage": progress.stage, "share": progress.share, "seconds_left": progress.seconds_left}
        data = dict(partial.data) | {"status": "partial", "progress": facts}
        return Result(data, _with_note(partial.text, note), partial.images)


def _with_note(text: str, note: str) -> str:
    """Put the note first, and keep a result that is JSON valid."""
    if text.startswith('{"'):
        return f'{{"note":{json.dumps(note, ensure_ascii=False)},{text[1:]}'
    return f"{note}\n\n{text}".rstrip()
