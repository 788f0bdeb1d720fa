"""The process that listens to one source, and pickles what it hears to its standard output.

Sound libraries hang or abort when a device or their server goes, which must not cost a recording its picture. This
process writes at least once a second, and so ends with whoever reads it.
"""

import os
import pickle
import sys
import threading
import time
from collections import deque
from collections.abc import Callable
from typing import Any, cast

import numpy as np

from seehear.devices import AudioSource
from seehear.devices.defaults import explain_unreadable, find_device, load_soundcard
from seehear.devices.messages import SAMPLE_RATE, AudioChunk, DeviceFault, Samples
from seehear.devices.timeline import estimate_end
from seehear.errors import ErrorCode, SeehearError

_CHUNK_SECONDS = 0.25
_STALL_SECONDS = 5
_RETRY_SECONDS = 1
# For PulseAudio this is the delay of delivery. For WASAPI it is the room in which audio waits for a late reader.
_BLOCK_FRAMES = {"linux": SAMPLE_RATE // 20, "win32": SAMPLE_RATE // 2}.get(sys.platform)

Send = Callable[[AudioChunk | DeviceFault], None]


class _DeviceReader(threading.Thread):
    """Reads a device's blocks as they come, and notes when each arrived."""

    def __init__(self, device: Any, source: AudioSource) -> None:
        super().__init__(daemon=True)
        self.blocks: deque[tuple[float, Samples]] = deque()
        self.is_wanted = True
        self.error: Exception | None = None
        self._device = device
        # A film's dialogue is in the centre channel. An input's further channels may carry the system's sound.
        self._channels = slice(None if source == "system" else 2)

    def run(self) -> None:
        try:
            # All of the device's channels are read, since WASAPI garbles a request for one.
            with self._device.recorder(SAMPLE_RATE, blocksize=_BLOCK_FRAMES) as recorder:
                while self.is_wanted:
                    block = recorder.record()[:, self._channels]
                    mono = block.sum(axis=1, dtype=np.float32) / min(block.shape[1], 2)
                    self.blocks.append((time.perf_counter(), mono.clip(-1, 1)))
        except Exception as error:
            self.error = error


def listen(source: AudioSource, send: Send) -> None:
    """Send the audio of whichever device is the default, or the reason why there is none."""
    try:
        soundcard = load_soundcard()
    except SeehearError as error:
        send(DeviceFault(error.message))
        return
    while True:
        try:
            _relay_device(soundcard, source, send)
        except SeehearError as error:
            send(DeviceFault(error.message))
            time.sleep(_RETRY_SECONDS)


def _relay_device(soundcard: Any, source: AudioSource, send: Send) -> None:
    """Send the default device's audio, and return when another becomes the default."""
    device = find_device(soundcard, source)
    name = device.name
    reader = _DeviceReader(device, source)
    reader.start()
    heard_at = time.monotonic()
    try:
        while reader.is_alive() and time.monotonic() - heard_at < _STALL_SECONDS:
            time.sleep(_CHUNK_SECONDS)
            blocks = [reader.blocks.popleft() for _ in range(len(reader.blocks))]
            # Checked before sending: when a device goes, PulseAudio hands its streams to any other, unasked.
            if find_device(soundcard, source).id != device.id:
                return
            if blocks:
                heard_at = time.monotonic()
                end = estimate_end([(arrival, len(block)) for arrival, block in blocks])
                send(AudioChunk(name, np.concatenate([block for _, block in blocks]), end))
    finally:
        reader.is_wanted = False
    if reader.error:
        raise SeehearError(ErrorCode.NO_AUDIO_DEVICE, explain_unreadable(name, reader.error))
    raise SeehearError(
        ErrorCode.NO_AUDIO_DEVICE,
        "The sound device delivers nothing. Close programs that hold it, and check the system's privacy settings.",
    )


def main() -> None:
    with os.fdopen(os.dup(sys.stdout.fileno()), "wb") as pipe:
        # The library prints its complaints.
        os.dup2(sys.stderr.fileno(), sys.stdout.fileno())

        def send(message: AudioChunk | DeviceFault) -> None:
            try:
                pickle.dump(message, pipe)
                pipe.flush()
            except OSError:
                # The recording is gone. A plain exit would wait for the library to let go of its devices.
                os._exit(0)

        listen(cast(AudioSource, sys.argv[1]), send)


if __name__ == "__main__":
    main()
