"""Whether sound could be recorded. Nothing is listened to for the answer."""

import json
import subprocess
import sys
from dataclasses import astuple

from seehear.diagnostics import tolerate
from seehear.errors import SeehearError
from seehear.screen.audio.devices import find_device, load_soundcard
from seehear.screen.data import AUDIO_SOURCES, AudioSource, DeviceCheck

_TIMEOUT_SECONDS = 20
_UNANSWERED = DeviceCheck(False, "The sound system does not answer. Restart it, or log in again.")


def describe_audio() -> dict[AudioSource, DeviceCheck]:
    """Check the microphone and the system's sound, in a process of its own: the library may hang or abort."""
    with tolerate(OSError, ValueError, IndexError, subprocess.SubprocessError):
        output = subprocess.check_output(
            [sys.executable, "-P", "-m", "seehear.screen.audio.checks"],
            stdin=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            timeout=_TIMEOUT_SECONDS,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
        return {source: DeviceCheck(*check) for source, check in json.loads(output.splitlines()[-1]).items()}
    return dict.fromkeys(AUDIO_SOURCES["both"], _UNANSWERED)


def _check_source(source: AudioSource) -> DeviceCheck:
    try:
        return DeviceCheck(True, find_device(load_soundcard(), source).name)
    except SeehearError as error:
        return DeviceCheck(False, error.message)


if __name__ == "__main__":
    print(json.dumps({source: astuple(_check_source(source)) for source in AUDIO_SOURCES["both"]}))
