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
from seehear.devices.defaults import find_device, load_soundcard
from seehear.devices.messages import SAMPLE_RATE, AudioChunk, DeviceFault, Samples
from seehear.devices.timeline import estimate_end
from seehear.errors import ErrorCode, SeehearError

_CHUNK_SECONDS = 0.25
_STALL_SECONDS = 5
_RETRY_SECONDS = 1
# For PulseAudio this is the delay of delivery. For WASAPI it is the room in which audio waits for a late reader.
_BLOCK_FRAMES = {"linux": SAMPLE_RATE // 50, "win32": SAMPLE_RATE // 2}.get(sys.platform)

Send = Callable[[AudioChunk | DeviceFault], None]


class _DeviceReader(threading.Thread):
    """Reads a device's blocks as they come, and notes when each arrived."""

    def __init__(self, device: Any) -> None:
        super().__init__(daemon=True)
        self.blocks: deque[tuple[float, Samples]] = deque()
        self.is_wanted = True
        self._device = device

    def run(self) -> None:
        # All of the device's channels are read, since WASAPI garbles a request for one.
        with self._device.recorder(SAMPLE_RATE, blocksize=_BLOCK_FRAMES) as recorder:
            while self.is_wanted:
                block = recorder.record()
                self.blocks.append((time.perf_counter(), block[:, :2].mean(axis=1, dtype=np.float32)))


def listen(source: AudioSource, send: Send) -> None:
    """Send the audio of whichever device is the default, or the reason why there is none."""
    try:
        soundcard = load_soundcard()
    except SeehearError as error:
        send(DeviceFault(error.message))
        return
    while True:
        try:
            _relay_device(lambda: find_device(soundcard, source), send)
        except SeehearError as error:
            send(DeviceFault(error.message))
            time.sleep(_RETRY_SECONDS)


def _relay_device(find_default: Callable[[], Any], send: Send) -> None:
    """Send the default device's audio, and return when another becomes the default."""
    device = find_default()
    name = device.name
    reader = _DeviceReader(device)
    reader.start()
    heard_at = time.monotonic()
    try:
        while reader.is_alive() and time.monotonic() - heard_at < _STALL_SECONDS:
            time.sleep(_CHUNK_SECONDS)
            blocks = [reader.blocks.popleft() for _ in range(len(reader.blocks))]
            # Checked before sending: when a device goes, PulseAudio hands its streams to any other, unasked.
            if find_default().id != device.id:
                return
            if blocks:
                heard_at = time.monotonic()
                end = estimate_end([(arrival, len(block)) for arrival, block in blocks])
                send(AudioChunk(name, np.concatenate([block for _, block in blocks]), end))
    finally:
        reader.is_wanted = False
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
