"""The recording's side of the processes that listen to sound devices."""

import pickle
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from queue import Empty, SimpleQueue

from seehear.diagnostics import tolerate
from seehear.errors import ErrorCode, SeehearError
from seehear.screen.audio.messages import AudioChunk, DeviceFault
from seehear.screen.data import AudioSource

_OPEN_SECONDS = 20
_RESTART_SECONDS = 5
_STOPPED = DeviceFault("The sound system stopped answering. Check the system's sound settings.")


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
        command = [sys.executable, "-P", "-m", "seehear.screen.audio", self._source]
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
