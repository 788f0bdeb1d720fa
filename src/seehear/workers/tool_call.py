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

_RESUMED = "This call had been stopped to make way for newer ones, and went on from what was stored."


class ToolCall:
    """One supervised call. `outcome` is None while it runs. `progress` and `partial` hold the latest of each."""

    def __init__(self, request: WorkerRequest, *, was_displaced: bool = False) -> None:
        self.was_displaced = was_displaced
        """Whether the same call was stopped in the background to make way for newer ones."""
        self.id = uuid.uuid4().hex[:12]
        self.request = request
        self.progress: Progress | None = None
        self.partial: Result | None = None
        self.outcome: Result | SeehearError | None = None
        self.last_heard = time.monotonic()
        self._ended = threading.Event()

    def wait(self, seconds: float | None = None) -> bool:
        """Wait for the call to end, and return whether it did in time."""
        return self._ended.wait(seconds)

    def end(self, outcome: Result | SeehearError) -> None:
        self.outcome = outcome
        self.last_heard = time.monotonic()
        self._ended.set()

    def result(self) -> Result:
        """Return the final result, or else what there is so far. Raises the call's error."""
        if isinstance(self.outcome, SeehearError):
            raise self.outcome
        result = self.outcome or self.partial or Result({}, "")
        notes = [_RESUMED] if self.was_displaced else []
        data = dict(result.data)
        if self.outcome is None:
            progress = self.progress or Progress("Starting")
            notes.append(_describe_progress(progress))
            data["status"] = "partial"
            data["progress"] = progress.describe()
        return Result(data, _prepend_note(result.text, " ".join(notes)), result.images) if notes else result

    def as_text(self) -> str:
        """Write the call as its caller would."""
        with calling(Call(self.request.caller)):
            return call_text(self.request.tool, **self.request.arguments)


def _describe_progress(progress: Progress) -> str:
    state = progress.text
    if progress.share is not None:
        state += f", {progress.share:.0%} done"
    if progress.seconds_left is not None:
        state += f", about {clock(progress.seconds_left + 1)} left"
    return f"Not finished ({state}). The work goes on in the background: make the same call again for the rest."


def _prepend_note(text: str, note: str) -> str:
    """Put the note first, as a key where the text is a JSON object."""
    if text.startswith('{"'):
        return json.dumps({"note": note, **json.loads(text)}, ensure_ascii=False, separators=(",", ":"))
    return f"{note}\n\n{text}".rstrip()
