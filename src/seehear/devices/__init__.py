"""Sound as it happens: the microphone and what the system plays, kept in step with one clock."""

from dataclasses import dataclass
from typing import Literal

AudioSource = Literal["microphone", "system"]
AudioChoice = Literal["none", "microphone", "system", "both"]

AUDIO_SOURCES: dict[AudioChoice, tuple[AudioSource, ...]] = {
    "none": (),
    "microphone": ("microphone",),
    "system": ("system",),
    "both": ("microphone", "system"),
}


@dataclass(frozen=True)
class DeviceCheck:
    """Whether a display or sound device can be captured. `detail` names it, or the fault and the step that mends it."""

    ready: bool
    detail: str
