"""Drawing the signal image and its axes. It has a palette, which keeps the PNG small and quick to write."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from seehear.geometry import Rect
from seehear.media.pictures import MAX_EDGE
from seehear.sound.spectrum import build_triangular_bands
from seehear.sound.stream import Array, AudioFeed
from seehear.sound.traces import COLUMNS, MEL_BANDS, ChartOptions, Trace
from seehear.timecode import precise_clock

_CLOCK_STEPS = (1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600)
_CLOCK_FROM_SECONDS = 120

# The palette starts with greys, so that smoothed text blends between neighbouring entries.
_BLACK = 0
_GRID = 84
_PALE = 116
_WHITE = 127
_ENVELOPE = 128
_RMS = 129
_CLIPPED = 130
_FIRST_HEAT = 131
_HEATS = 60
_HEAT_STOPS = (0, 0, 8), (60, 15, 110), (160, 40, 110), (235, 100, 55), (250, 190, 70), (255, 255, 215)
_DEPTH_DB = 90

_LEFT = 62
_KEY_WIDTH = 84
_ABOVE = 22
_BELOW = 22
_NARROW_WIDTH = 660
_PANEL_SHARES = 0.15, 0.5, 0.35
_TALLEST_TRACE = 780
_TALLEST_STACK = 1100
_FONT_SIZE = 13
_PIXELS_PER_TIME_LABEL = 62
_PIXELS_PER_LEVEL_LABEL = 17


@dataclass(frozen=True)
class Tick:
    share: float
    """How far along the axis it lies, 0-1."""
    label: str


def hz_to_mel(hz: Array) -> Array:
    mels: Array = 2595 * np.log10(1 + hz / 700)
    return mels


def mel_to_hz(mels: Array) -> Array:
    hz: Array = 700 * (10 ** (mels / 2595) - 1)
    return hz


def round_step(least: float) -> float:
    """Return the first of 1, 2 or 5 times a power of ten."""
    power = 10.0 ** math.floor(math.log10(least))
    return next(step * power for step in (1, 2, 5, 10) if step * power >= least)


def _format_number(value: float) -> str:
    return f"{round(value, 7) + 0.0:.10g}"


def _place_every(step: float, low: float, high: float, label: Callable[[float], str]) -> list[Tick]:
    values = (index * step for index in range(math.ceil(low / step - 1e-6), math.floor(high / step + 1e-6) + 1))
    return [Tick((value - low) / (high - low), label(value)) for value in values]


def place_linear_ticks(low: float, high: float, most: float) -> list[Tick]:
    return _place_every(round_step((high - low) / most), low, high, _format_number)


def place_time_ticks(start: float, end: float, most: float) -> list[Tick]:
    """Return seconds, or clock times once those are easier to read."""
    least = (end - start) / most
    if end < _CLOCK_FROM_SECONDS:
        return _place_every(round_step(least), start, end, lambda seconds: f"{_format_number(seconds)} s")
    step = next((step for step in _CLOCK_STEPS if step >= least), 3600 * math.ceil(least / 3600))
    return _place_every(
        step if least > 0.5 else round_step(least), start, end, lambda seconds: precise_clock(seconds, 6)
    )


def place_mel_ticks(low: float, high: float, most: float) -> list[Tick]:
    """Return the roundest frequencies that leave room for each other's labels."""
    bottom, top = hz_to_mel(np.array([low, high]))
    step = round_step((high - low) / (4 * most))
    familiar = [1000, 2000, 4000, 8000, 16000, 32000, 64000, 500, 200, 100]
    values = [*familiar, *(index * step for index in range(math.ceil(low / step), math.floor(high / step) + 1))]
    ticks: list[Tick] = []
    for hz in values:
        share = float((hz_to_mel(np.array(hz)) - bottom) / (top - bottom))
        if low <= hz <= high and all(abs(share - tick.share) >= 1 / most for tick in ticks):
            ticks.append(Tick(share, _format_number(hz)))
    return ticks


def _offset(share: float, length: int) -> int:
    return min(int(share * length), length - 1)


class _Canvas:
    def __init__(self, width: int, height: int) -> None:
        self.image = Image.new("L", (width, height), _WHITE)
        self._pen = ImageDraw.Draw(self.image)
        self._font = ImageFont.load_default(_FONT_SIZE)

    def write(self, x: int, y: int, text: str, anchor: str) -> None:
        self._pen.text((x, y), text, _BLACK, self._font, anchor)

    def draw_panel(self, box: Rect, title: str, pixels: Array, across: list[Tick], upward: list[Tick]) -> None:
        """Draw `pixels`, whose lowest row comes first, stretched to the box and with its axes."""
        stretched = Image.fromarray(pixels[::-1].astype(np.uint8)).resize(
            (box.width, box.height), Image.Resampling.NEAREST
        )
        self.image.paste(stretched, (box.x, box.y))
        self.write(box.x, box.y - 4, title, "ls")
        right, bottom = box.right, box.bottom
        self._pen.rectangle((box.x - 1, box.y - 1, right, bottom), outline=_BLACK)
        for tick in across:
            x = box.x + _offset(tick.share, box.width)
            self._pen.line((x, bottom, x, bottom + 4), _BLACK)
            self._pen.point([(x, y) for y in range(box.y, bottom, 5)], _GRID)
            self.write(x, bottom + 6, tick.label, "mt")
        for tick in upward:
            y = bottom - 1 - _offset(tick.share, box.height)
            self._pen.line((box.x - 5, y, box.x - 1, y), _BLACK)
            self._pen.point([(x, y) for x in range(box.x, right, 5) if across], _GRID)
            self.write(box.x - 7, y, tick.label, "rm")


def draw_chart(traces: list[Trace], audio: AudioFeed, view: ChartOptions) -> Image.Image:
    """Return a waveform and two spectrograms for each trace.

    `info["plot"]` has the first one's left and right edges.
    """
    stacks, width = (1, COLUMNS) if len(traces) <= 2 else (2, _NARROW_WIDTH)
    rows = math.ceil(len(traces) / stacks)
    margins = len(_PANEL_SHARES) * (_ABOVE + _BELOW)
    room = min(_TALLEST_TRACE, _TALLEST_STACK // rows, MAX_EDGE // rows - margins)
    canvas = _Canvas(stacks * (_LEFT + width) + _KEY_WIDTH, rows * (room + margins))
    frequencies = np.fft.rfftfreq(view.fft_size, 1 / audio.rate)
    heights = [int(room * share) for share in _PANEL_SHARES]
    linear = [_pool_linear_rows(trace.power, frequencies, view, heights[1]) for trace in traces]
    top_db = 10 * math.ceil(math.log10(max(*(float(power.max()) for power in linear), 1e-6)))
    low_mel, high_mel = hz_to_mel(np.array(view.range_hz))
    mel_edges = mel_to_hz(np.linspace(low_mel, high_mel, 2 * MEL_BANDS + 1))
    mel_bands = build_triangular_bands(np.pad(mel_edges[1::2], 1, "reflect", reflect_type="odd"), frequencies)
    peak = max(max(-float(trace.lows.min()), float(trace.highs.max())) for trace in traces)
    reach = peak if 1 < peak < 2 else round_step(max(peak, 1e-4))
    times = place_time_ticks(audio.start, audio.start + audio.seconds, width / _PIXELS_PER_TIME_LABEL)
    for index, trace in enumerate(traces):
        left = _LEFT + index % stacks * (_LEFT + width)
        top = index // stacks * (room + margins) + _ABOVE
        panels = {
            "waveform: peak and RMS, clipping in red": (
                _draw_waveform(trace, reach, audio.clip_level, heights[0]),
                [Tick(share, f"{(2 * share - 1) * reach:.3g}") for share in (0, 0.5, 1)],
            ),
            f"spectrogram in Hz (FFT {view.fft_size})": (
                _map_heat(linear[index], top_db),
                place_linear_ticks(*view.range_hz, heights[1] / _PIXELS_PER_LEVEL_LABEL),
            ),
            f"mel spectrogram in Hz ({MEL_BANDS} bands)": (
                _map_heat((trace.power @ mel_bands).T, top_db),
                place_mel_ticks(*view.range_hz, heights[2] / (1.3 * _PIXELS_PER_LEVEL_LABEL)),
            ),
        }
        for height, (title, (pixels, ticks)) in zip(heights, panels.items(), strict=True):
            canvas.draw_panel(Rect(left, top, width, height), f"{trace.name}: {title}", pixels, times, ticks)
            top += height + _ABOVE + _BELOW
    key = Rect(canvas.image.width - 40, 2 * _ABOVE + _BELOW + heights[0], 14, max(heights[1], 200))
    canvas.draw_panel(
        key, "dBFS", _FIRST_HEAT + np.arange(_HEATS)[:, None], [], place_linear_ticks(top_db - _DEPTH_DB, top_db, 9)
    )
    canvas.image.putpalette(_build_palette())
    canvas.image.info["plot"] = {"left": _LEFT, "right": _LEFT + width}
    return canvas.image


def _build_palette() -> bytes:
    greys = np.linspace((0, 0, 0), (255, 255, 255), _WHITE + 1)
    stops = np.linspace(0, _HEATS - 1, len(_HEAT_STOPS))
    heats = np.transpose([np.interp(np.arange(_HEATS), stops, part) for part in np.transpose(_HEAT_STOPS)])
    return np.vstack([greys, (110, 160, 220), (25, 70, 150), (220, 30, 30), heats]).round().astype(np.uint8).tobytes()


def _pool_linear_rows(power: Array, frequencies: Array, view: ChartOptions, height: int) -> Array:
    """Return power as `(rows, columns)`. A row that holds several bins shows the strongest, so that no tone is lost."""
    edges = np.linspace(*view.range_hz, height + 1) / frequencies[1]
    if edges[1] - edges[0] >= 1:
        starts = np.ceil(edges).astype(np.intp)
        return np.maximum.reduceat(power[:, : starts[-1]], starts[:-1], axis=1).T
    below, share = np.divmod((edges[:-1] + edges[1:]) / 2, 1)
    lower = power[:, below.astype(np.intp)]
    upper = power[:, below.astype(np.intp) + 1]
    rows: Array = (lower ** (1 - share) * upper**share).T
    return rows


def _map_heat(power: Array, top_db: float) -> Array:
    shares = 1 + (10 * np.log10(power + 1e-30) - top_db) / _DEPTH_DB
    pixels: Array = _FIRST_HEAT + (shares * _HEATS).clip(0, _HEATS - 1).astype(np.uint8)
    return pixels


def _draw_waveform(trace: Trace, reach: float, clip_level: float, height: int) -> Array:
    levels = ((np.arange(height) + 0.5) / height * 2 - 1)[:, None] * reach
    # Reaching back to the column before joins the dots where a column holds few samples.
    lows = np.minimum(trace.lows, np.append(np.inf, trace.highs[:-1]))
    highs = np.maximum(trace.highs, np.append(-np.inf, trace.lows[:-1]))
    inside = (levels >= lows - reach / height) & (levels <= highs + reach / height)
    clipped = np.maximum(-trace.lows, trace.highs) >= clip_level
    return np.select([~inside, np.abs(levels) <= trace.rms, clipped[None]], [_PALE, _RMS, _CLIPPED], _ENVELOPE)
