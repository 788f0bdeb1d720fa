"""The audio of a running recording: a listening process for each source, handed out in step for all."""

import pickle
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from queue import Empty, SimpleQueue

from seehear.devices import AudioSource
from seehear.devices.messages import SAMPLE_RATE, AudioChunk, DeviceFault, Samples
from seehear.devices.timeline import AudioTimeline
from seehear.diagnostics import tolerate
from seehear.errors import ErrorCode, SeehearError
from seehear.jobs.pacing import Stopwatch
from seehear.text.quoting import quoted

_OPEN_SECONDS = 20
_RESTART_SECONDS = 5
_STOPPED = DeviceFault("The sound system stopped answering. Check the system's sound settings.")

# The muxer holds the picture back until the audio has come, so this is also what a kill can cost.
_MAX_DELAY_SECONDS = 1.0
_LAST_CHUNK_SECONDS = 0.5
_NAMES = {"microphone": "The microphone", "system": "The system's sound device"}

OnChange = Callable[[str, AudioSource | None], object]
"""Gets a sentence about a device, and the source if that has fallen silent."""


class DeviceListener:
    """Keeps a process listening to one source, and queues what it sends. One that dies is replaced."""

    def __init__(self, source: AudioSource) -> None:
        self._source = source
        self._messages: SimpleQueue[AudioChunk | DeviceFault] = SimpleQueue()
        self._is_closed = threading.Event()
        self._spawning = threading.Lock()
        self._process = self._spawn()
        threading.Thread(target=self._receive, daemon=True).start()

    def await_device(self) -> str:
        """Return the device's name once it delivers audio, or raise `no_audio_device`."""
        try:
            message = self._messages.get(timeout=_OPEN_SECONDS)
        except Empty:
            message = _STOPPED
        if isinstance(message, DeviceFault):
            raise SeehearError(ErrorCode.NO_AUDIO_DEVICE, message.reason)
        return message.device

    def take_messages(self) -> Iterator[AudioChunk | DeviceFault]:
        while not self._messages.empty():
            yield self._messages.get()

    def close(self) -> None:
        with self._spawning:
            self._is_closed.set()
        self._process.kill()
        self._process.wait()

    def _spawn(self) -> "subprocess.Popen[bytes]":
        flags = getattr(subprocess, "CREATE_NO_WINDOW", 0)
        command = [sys.executable, "-P", "-m", "seehear.devices", self._source]
        return subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, creationflags=flags)

    def _receive(self) -> None:
        while True:
            message = None
            with self._process as process, tolerate(EOFError, pickle.UnpicklingError):
                while process.stdout:
                    self._messages.put(message := pickle.load(process.stdout))
            if not isinstance(message, DeviceFault) and not self._is_closed.is_set():
                self._messages.put(_STOPPED)
            time.sleep(_RESTART_SECONDS)
            with self._spawning:
                if self._is_closed.is_set():
                    return
                self._process = self._spawn()


@dataclass
class _LiveSource:
    name: AudioSource
    listener: DeviceListener
    device: str
    """Empty while there is none."""
    timeline: AudioTimeline = field(default_factory=AudioTimeline)


class LiveAudio:
    """Listens to each source's default device. One that goes away leaves silence until another takes its place."""

    def __init__(self, sources: Sequence[AudioSource]) -> None:
        """Return once every source delivers audio, or raise `no_audio_device`."""
        with ExitStack() as cleanup:
            listeners = {name: cleanup.enter_context(closing(DeviceListener(name))) for name in sources}
            self._sources = [
                _LiveSource(name, listener, listener.await_device()) for name, listener in listeners.items()
            ]
            self._cleanup = cleanup.pop_all()
        self._position = 0
        self._overdue = 0.0

    def close(self) -> None:
        """Stop listening. Reading goes on, and gives silence."""
        self._cleanup.close()

    def read_ready(self, clock: Stopwatch, on_change: OnChange) -> Iterator[list[Samples]]:
        """Yield the audio that all sources have delivered, or that is too late to wait for."""
        self._collect(clock, on_change)
        until = max(self._delivered, self._overdue)
        # Judged by the time of the call before, so that after a stall the listeners get to catch up first.
        self._overdue = clock.seconds() - _MAX_DELAY_SECONDS
        return self.read_until(until)

    def read_rest(self, clock: Stopwatch, end: float, on_change: OnChange) -> Iterator[list[Samples]]:
        """Yield the audio up to `end`, after a moment's wait for the chunks that are under way."""
        time.sleep(_LAST_CHUNK_SECONDS if self._sources else 0)
        self._collect(clock, on_change)
        return self.read_until(end)

    def read_until(self, end: float) -> Iterator[list[Samples]]:
        """Yield each source's samples up to `end`, at most a second at a time."""
        while self._sources and (count := min(round(end * SAMPLE_RATE) - self._position, SAMPLE_RATE)) > 0:
            self._position += count
            yield [source.timeline.read(count) for source in self._sources]

    @property
    def _delivered(self) -> float:
        return min((source.timeline.end for source in self._sources), default=0)

    def _collect(self, clock: Stopwatch, on_change: OnChange) -> None:
        offset = clock.seconds() - time.perf_counter()
        for source in self._sources:
            for message in source.listener.take_messages():
                _report_change(source, message, on_change)
                if isinstance(message, AudioChunk):
                    source.timeline.add(message.samples, message.end + offset)


def _report_change(source: _LiveSource, message: AudioChunk | DeviceFault, on_change: OnChange) -> None:
    before = source.device
    source.device = message.device if isinstance(message, AudioChunk) else ""
    if source.device == before:
        return
    what = _NAMES[source.name]
    if isinstance(message, DeviceFault):
        on_change(f"{what} {quoted(before)} went away, and its track is silent. {message.reason}", source.name)
    elif before:
        on_change(f"{what} {quoted(before)} went away or was replaced. Recording {quoted(source.device)}.", None)
    else:
        on_change(f"{what} is back: {quoted(source.device)}.", None)
