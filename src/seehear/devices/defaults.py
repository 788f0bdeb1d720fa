"""Finding the sound device of a source, through the SoundCard library."""

import json
import subprocess
import sys
from dataclasses import astuple
from typing import Any

from seehear.devices import AUDIO_SOURCES, AudioSource, DeviceCheck
from seehear.diagnostics import tolerate
from seehear.errors import ErrorCode, SeehearError

# macOS has no loopback of its own. These are the virtual devices that people install for one.
_MAC_LOOPBACKS = ("blackhole", "loopback audio", "soundflower")

_NO_SOUND_SYSTEM = (
    "No sound server can be reached. Install pipewire-pulse or PulseAudio, with libpulse. If an agent starts seehear, "
    "pass XDG_RUNTIME_DIR in the server's environment."
)
_NO_MICROPHONE = "There is no microphone. Connect one, and make it the input in the system's sound settings."
_NO_OUTPUT = "There is no output device whose sound could be recorded. Choose one in the system's sound settings."
_NO_MAC_LOOPBACK = (
    "macOS lets system sound be recorded only through a virtual device. Install BlackHole, and play through a "
    "Multi-Output Device that includes it."
)

_TIMEOUT_SECONDS = 20
_UNANSWERED = DeviceCheck(False, "The sound system does not answer. Restart it, or log in again.")


def load_soundcard() -> Any:
    """Import the library, which connects to the sound system as it loads."""
    try:
        import soundcard
    except (OSError, AssertionError, RuntimeError) as error:
        reason = _NO_SOUND_SYSTEM if sys.platform == "linux" else f"The sound system cannot be used: {error}."
        raise SeehearError(ErrorCode.NO_AUDIO_DEVICE, reason) from error
    return soundcard


def find_device(soundcard: Any, source: AudioSource) -> Any:
    """Return the device that is the system's default for `source` right now."""
    # The library has no error of its own for an absent device.
    with tolerate(LookupError, RuntimeError, ValueError, AssertionError):
        device = _find_microphone(soundcard) if source == "microphone" else _find_loopback(soundcard)
        # A Mac with no microphone still has a default one, which fails when it is asked for its name.
        if device and device.name is not None:
            return device
    no_loopback = _NO_MAC_LOOPBACK if sys.platform == "darwin" else _NO_OUTPUT
    raise SeehearError(ErrorCode.NO_AUDIO_DEVICE, _NO_MICROPHONE if source == "microphone" else no_loopback)


def explain_unreadable(name: str, error: Exception) -> str:
    """Word the library's failure on a device. On Windows it asserts on the formats of some headsets."""
    cause = " ".join(str(error).split()).rstrip(".") or "its format is not supported"
    return f"The sound device {name} cannot be read: {cause}. Choose another, or record in `seehear ui`."


def _find_microphone(soundcard: Any) -> Any:
    device = soundcard.default_microphone()
    # With no microphone, PulseAudio's default input is what the system plays, which was not asked for.
    return None if device.isloopback else device


def _find_loopback(soundcard: Any) -> Any:
    if sys.platform == "darwin":
        inputs = soundcard.all_microphones()
        return next((device for device in inputs if device.name.lower().startswith(_MAC_LOOPBACKS)), None)
    # WASAPI gives a loopback the id of its speaker, and PulseAudio adds a suffix.
    speaker = soundcard.default_speaker().id
    inputs = soundcard.all_microphones(include_loopback=True)
    return next((device for device in inputs if device.id in (speaker, f"{speaker}.monitor")), None)


def describe_audio() -> dict[AudioSource, DeviceCheck]:
    """Check both sources without listening to them, in a process of its own: the library may hang or abort."""
    with tolerate(OSError, ValueError, IndexError, subprocess.SubprocessError):
        output = subprocess.check_output(
            [sys.executable, "-P", "-m", __name__],
            stdin=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            timeout=_TIMEOUT_SECONDS,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
        return {source: DeviceCheck(*check) for source, check in json.loads(output.splitlines()[-1]).items()}
    return dict.fromkeys(AUDIO_SOURCES["both"], _UNANSWERED)


def _check_source(source: AudioSource) -> DeviceCheck:
    try:
        device = find_device(load_soundcard(), source)
    except SeehearError as error:
        return DeviceCheck(False, error.message)
    try:
        device.channels  # noqa: B018 - counting them reads the format, as listening would
    except (AssertionError, RuntimeError) as error:
        return DeviceCheck(False, explain_unreadable(device.name, error))
    return DeviceCheck(True, device.name)


if __name__ == "__main__":
    print(json.dumps({source: astuple(_check_source(source)) for source in AUDIO_SOURCES["both"]}))
