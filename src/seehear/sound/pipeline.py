"""Measuring a medium's audio: one decode feeds every feature."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import av

from seehear.context import current_call, current_settings
from seehear.errors import ErrorCode, SeehearError, advise
from seehear.media.audio import read_audio
from seehear.sound.analysis import AudioAnalysis
from seehear.sound.chroma import Chroma
from seehear.sound.energy import Energy
from seehear.sound.events import Events, Yamnet
from seehear.sound.evidence import Meter
from seehear.sound.frequencies import BandEnergy, SpectralPeaks
from seehear.sound.levels import Levels
from seehear.sound.onsets import Onsets
from seehear.sound.pitch import Pitch, PitchFrames
from seehear.sound.stream import AudioFeed
from seehear.sound.tempo import Tempo
from seehear.sound.traces import ChartOptions, Traces
from seehear.sources.resolution import Source
from seehear.timecode import Span, merge_spans, precise_clock

MAX_CHANNELS = 8
SAMPLE_RATES = 100, 768_000

# Coarse formats reach their limit well short of 1.
_FULL_SCALES = {"pcm_u8": 127 / 128, "pcm_s8": 127 / 128, "pcm_mulaw": 32124 / 32768, "pcm_alaw": 32256 / 32768}


def open_feed(source: Source, span: Span) -> AudioFeed:
    """Return the medium's audio, before any of it has passed."""
    if (facts := source.info.audio) is None:
        raise SeehearError(ErrorCode.NO_AUDIO, f"{source.location} has no audio stream. Give a file with audio.")
    rate = facts.sample_rate
    codec = facts.codec
    names = list(facts.channel_names)
    if not (1 <= len(names) <= MAX_CHANNELS and SAMPLE_RATES[0] <= rate <= SAMPLE_RATES[1]):
        raise SeehearError(
            ErrorCode.UNSUPPORTED_AUDIO,
            f"{source.location} has {len(names)} channels at {rate} Hz. "
            f"listen takes 1-{MAX_CHANNELS} channels at {SAMPLE_RATES[0]}-{SAMPLE_RATES[1]} Hz.",
        )
    if "NONE" in names:
        # A plain WAV file names no speakers, and players assume the usual ones. Its third is seldom the subwoofer.
        names = [channel.name for channel in av.AudioLayout("3.0" if len(names) == 3 else f"{len(names)}c").channels]
    channels = ("mono",) if len(names) == 1 else tuple(names)
    return AudioFeed(rate, channels, span.start, span.seconds, _FULL_SCALES.get(codec, 1.0))


def _make_events(audio: AudioFeed) -> Meter:
    if not current_settings().listen_events:
        raise make_switch_error("listen_events")
    return Events(audio, Yamnet())


def make_switch_error(setting: str) -> SeehearError:
    return SeehearError(
        ErrorCode.SWITCHED_OFF,
        "It is switched off." + advise(f"The user can run `seehear config set {setting} true` to allow it."),
    )


@dataclass
class Measurement:
    """One pass over `span`. Its `analysis` can be read at any moment."""

    source: Source
    span: Span
    audio: AudioFeed
    features: Sequence[str]
    band_hz: tuple[float, float]
    view: ChartOptions
    damage: list[Span] = field(default_factory=list)
    """Stretches that could not be decoded. They were measured as silence, unless the audio never came back."""

    @cached_property
    def analysis(self) -> AudioAnalysis:
        makers: dict[str, Callable[[AudioFeed], Meter]] = {
            "levels": Levels,
            "energy": Energy,
            "spectral_peaks": SpectralPeaks,
            "band_energy": lambda audio: BandEnergy(audio, self.band_hz),
            "chroma": Chroma,
            "pitch": Pitch,
            "pitch_frames": PitchFrames,
            "onsets": Onsets,
            "tempo": Tempo,
            "signal_image": lambda audio: Traces(audio, self.view),
            "events": _make_events,
        }
        return AudioAnalysis(self.audio, {feature: makers[feature] for feature in self.features})

    @property
    def covered(self) -> Span:
        return Span(self.span.start, self.span.start + self.audio.seconds)

    def run(self, after_block: Callable[[], None]) -> None:
        if not self.analysis.meters:
            return
        call = current_call()
        try:
            for block in read_audio(self.source.path, self.span, on_gap=self._note_damage):
                self.analysis.add(block)
                call.progress("Listening", self.audio.seconds, self.span.seconds)
                after_block()
        except SeehearError:
            if not self.audio.count:
                raise
            self._note_damage(Span(self.covered.end, self.span.end))
        if not self.audio.count:
            raise SeehearError(
                ErrorCode.NO_AUDIO,
                f"{self.source.location} holds no audio that can be decoded between "
                f"{precise_clock(self.span.start)} and {precise_clock(self.span.end)}. Try an earlier or wider range.",
            )
        self.analysis.add(None)

    def _note_damage(self, span: Span) -> None:
        self.damage = merge_spans([*self.damage, span])
