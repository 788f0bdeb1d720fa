"""What a call asks for, and the checks on it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Literal, get_args

from seehear.errors import ErrorCode, SeehearError, UsageError
from seehear.locations import Location
from seehear.operations import CommaSeparated
from seehear.timecode import Time

DspFeature = Literal[
    "levels", "energy", "spectral_peaks", "band_energy", "chroma", "pitch", "pitch_frames", "onsets", "tempo"
]
Feature = Literal[DspFeature, "signal_image", "events", "transcript"]
SpectralDetail = Literal["transient", "balanced", "tonal"]
ChannelView = Literal["separate", "power_mean"]
Band = Annotated[list[float], CommaSeparated] | None

FFT_SIZES = {"transient": 1024, "balanced": 2048, "tonal": 4096}


@dataclass(frozen=True)
class ListenRequest:
    tool: str
    path: Location | None
    attachment_id: str | None
    asked_features: Sequence[Feature]
    start: Time
    end: Time | None
    dsp_band_hz: Band = None
    spectral_detail: SpectralDetail = "balanced"
    frequency_range_hz: Band = None
    channel_view: ChannelView = "separate"

    def __post_init__(self) -> None:
        if bool(self.path) == bool(self.attachment_id):
            problem = "not both" if self.path else "since there is nothing to listen to"
            raise UsageError(ErrorCode.BAD_SOURCE, f"Give either path or attachment_id, {problem}.")
        if not self.asked_features:
            raise UsageError(
                ErrorCode.MISSING_ARGUMENT, f"features is empty. Choose from {', '.join(get_args(Feature))}."
            )
        if "band_energy" in self.asked_features and not self.dsp_band_hz:
            raise UsageError(
                ErrorCode.MISSING_ARGUMENT, "band_energy needs dsp_band_hz=[low, high], such as [300, 3400]."
            )

    @property
    def features(self) -> list[str]:
        return list(dict.fromkeys(self.asked_features))


def check_band(name: str, band: Band, rate: int) -> tuple[float, float]:
    """Return the band's edges. None is the whole spectrum."""
    if not band:
        return 0, rate / 2
    valid = f"Give [low, high] in Hz with 0 <= low < high <= {rate / 2:g}."
    given = f"{name} [{', '.join(f'{edge:g}' for edge in band)}]"
    if len(band) != 2 or band[0] < 0 or band[1] - band[0] < 1e-3:
        raise UsageError(ErrorCode.BAD_BAND, f"{given} is not a band. {valid}")
    if band[1] > rate / 2:
        raise SeehearError(
            ErrorCode.BAD_BAND, f"{given} goes above the Nyquist frequency of audio at {rate} Hz. {valid}"
        )
    return band[0], band[1]
