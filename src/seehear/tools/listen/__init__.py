"""`listen`, and the four tools that stand in for it over MCP when `listen_mode` is `split`."""

import inspect
from typing import Annotated, Any

from seehear.locations import Location
from seehear.operations import READS_FILES_OR_URLS, CommaSeparated, tool
from seehear.result import Result
from seehear.settings import Settings
from seehear.timecode import Time
from seehear.tools.listen.data import ListenData
from seehear.tools.listen.request import Band, ChannelView, DspFeature, Feature, ListenRequest, SpectralDetail

# Python allows no parameter without a default after `path`, which has one.
_REQUIRED: Any = inspect.Parameter.empty


def _is_split(settings: Settings) -> bool:
    return settings.listen_mode == "split"


def _answer(request: ListenRequest) -> Result[ListenData]:
    from seehear.tools.listen.run import answer

    return answer(request)


@tool(command="listen PATH", offered=lambda settings: not _is_split(settings), effects=READS_FILES_OR_URLS)
def listen(
    path: Location | None = None,
    features: Annotated[list[Feature], CommaSeparated] = _REQUIRED,
    from_: Time = 0,
    to: Time | None = None,
    spectral_detail: SpectralDetail = "balanced",
    frequency_range_hz: Band = None,
    channel_view: ChannelView = "separate",
    dsp_band_hz: Band = None,
    attachment_id: str | None = None,
) -> Result[ListenData]:
    """Measure a file's sound. What is it: events. Clipping, loudness: levels.
    Key: chroma. Hum: spectral_peaks. Narrow from/to for detail.

    Any length is measured in one pass. A feature that fails does not lose the others.

    Args:
        path: Or give attachment_id.
        features: What to measure.
        from_: Start: 90 or 1:30.
        to: End.
        spectral_detail: For signal_image.
        frequency_range_hz: [low, high], for signal_image.
        channel_view: For signal_image.
        dsp_band_hz: [low, high], required by band_energy.
        attachment_id: A dsh attachment, sha256:...
    """
    picture = spectral_detail, frequency_range_hz, channel_view
    return _answer(ListenRequest("listen", path, attachment_id, features, from_, to, dsp_band_hz, *picture))


@tool(offered=_is_split, effects=READS_FILES_OR_URLS)
def audio_signal(
    path: Location | None = None,
    from_: Time = 0,
    to: Time | None = None,
    spectral_detail: SpectralDetail = "balanced",
    frequency_range_hz: Band = None,
    channel_view: ChannelView = "separate",
    attachment_id: str | None = None,
) -> Result[ListenData]:
    """Draw a file's sound (waveform, spectrograms) and give its levels. For more numbers call audio_dsp.

    Args:
        path: Or give attachment_id.
        from_: Start: 90 or 1:30.
        to: End.
        spectral_detail: Sharp in time, or in frequency.
        frequency_range_hz: [low, high] to draw.
        channel_view: Each channel, or all as one.
        attachment_id: A dsh attachment, sha256:...
    """
    picture = spectral_detail, frequency_range_hz, channel_view
    return _answer(
        ListenRequest("audio_signal", path, attachment_id, ["signal_image", "levels"], from_, to, None, *picture)
    )


@tool(offered=_is_split, effects=READS_FILES_OR_URLS)
def audio_transcript(
    path: Location | None = None, from_: Time = 0, to: Time | None = None, attachment_id: str | None = None
) -> Result[ListenData]:
    """Who said what in an audio or video file, with times.

    Args:
        path: Or give attachment_id.
        from_: Start: 90 or 1:30.
        to: End.
        attachment_id: A dsh attachment, sha256:...
    """
    return _answer(ListenRequest("audio_transcript", path, attachment_id, ["transcript"], from_, to))


@tool(offered=_is_split, effects=READS_FILES_OR_URLS)
def audio_events(
    path: Location | None = None, from_: Time = 0, to: Time | None = None, attachment_id: str | None = None
) -> Result[ListenData]:
    """Name the sounds in an audio or video file, overall and with times.

    Args:
        path: Or give attachment_id.
        from_: Start: 90 or 1:30.
        to: End.
        attachment_id: A dsh attachment, sha256:...
    """
    return _answer(ListenRequest("audio_events", path, attachment_id, ["events"], from_, to))


@tool(offered=_is_split, effects=READS_FILES_OR_URLS)
def audio_dsp(
    path: Location | None = None,
    features: Annotated[list[DspFeature], CommaSeparated] = _REQUIRED,
    from_: Time = 0,
    to: Time | None = None,
    dsp_band_hz: Band = None,
    attachment_id: str | None = None,
) -> Result[ListenData]:
    """Measure a file's sound. Clipping, loudness: levels. Key: chroma. Hum: spectral_peaks.

    Args:
        path: Or give attachment_id.
        features: What to measure.
        from_: Start: 90 or 1:30.
        to: End.
        dsp_band_hz: [low, high], required by band_energy.
        attachment_id: A dsh attachment, sha256:...
    """
    return _answer(ListenRequest("audio_dsp", path, attachment_id, features, from_, to, dsp_band_hz))
