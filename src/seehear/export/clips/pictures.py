"""A clip's frames: upright, in ordinary colours, at one even size, and timed from the clip's start."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import chain, groupby, pairwise
from pathlib import Path

import av
import av.filter
import numpy as np
from av.video.reformatter import ColorRange

from seehear.export.edit import Part
from seehear.geometry import Size
from seehear.media.display import Geometry, hdr_kind
from seehear.media.tonemap import tone_map
from seehear.media.video import TOLERANCE, VideoReader
from seehear.timecode import Span

TICKS_PER_SECOND = 90_000
TIME_BASE = Fraction(1, TICKS_PER_SECOND)

FilterStep = tuple[str, dict[str, str]]

# Players stall or cannot seek where a screen recording has no frame for long.
_MAX_HOLD_TICKS = round(1.01 * TICKS_PER_SECOND)
_LUT_STEPS = 33
# FFmpeg's numbers for BT.470BG and SMPTE 170M.
_BT601 = (5, 6)


@dataclass(frozen=True)
class ClipFrame:
    """A picture that shows from `tick` for `ticks`. Several may share one `frame`, so copy it before drawing."""

    frame: av.VideoFrame
    tick: int
    ticks: int


def choose_size(shown: Size, max_width: int) -> Size:
    """Return the size of a clip. Browsers play only 4:2:0 video, whose sides are even."""
    scale = min(max_width / shown[0], 1) if max_width else 1
    width, height = (round(side * scale) for side in shown)
    return max(width - width % 2, 2), max(height - height % 2, 2)


def read_clip_frames(
    reader: VideoReader, part: Part, size: Size, scratch: Path, *, is_mixed: bool
) -> Iterator[av.VideoFrame]:
    """Yield every frame that a part keeps as limited-range yuv420p, on the edit's timeline.

    A clip has one colour matrix, so one that `is_mixed` of several sources gets BT.709.
    """
    for _, same_form in groupby(_stamp_frames(reader, part), _form_of):
        first = next(same_form)
        steps = _plan_filters(first, Geometry.of(first, reader.stream), size, scratch)
        if is_mixed and first.colorspace in _BT601:
            steps.append(("scale", {"out_color_matrix": "bt709"}))
        frames = chain([first], same_form)  # noqa: B031 - the group is read on from its second frame
        yield from filter_frames(frames, build_graph(first, steps)) if steps else frames


def hold_frames(frames: Iterator[av.VideoFrame], seconds: float, changes: Sequence[float] = ()) -> Iterator[ClipFrame]:
    """Give each frame its duration, up to `seconds`. A still picture is repeated, also at each time in `changes`."""
    end = round(seconds * TICKS_PER_SECOND)
    pending = sorted((round(time * TICKS_PER_SECOND) for time in changes), reverse=True)
    # A change can wait for a frame that is due this soon.
    soon = TICKS_PER_SECOND // 10
    held = None
    tick = 0
    for frame in chain(frames, [None]):
        stop = end if frame is None else frame.pts or 0
        while held is not None and tick < stop:
            while pending and pending[-1] <= tick:
                pending.pop()
            until = stop if stop - tick <= _MAX_HOLD_TICKS else tick + TICKS_PER_SECOND
            if pending and pending[-1] < until - soon:
                until = pending[-1]
            yield ClipFrame(held, tick, until - tick)
            tick = until
        held = frame


def pace_frames(frames: Iterator[ClipFrame], rate: Fraction, seconds: float) -> Iterator[ClipFrame]:
    """Yield pictures at a steady rate, each within half a frame of its time, so that cuts leave no short frames."""
    step = float(TICKS_PER_SECOND / rate)
    count = max(round(seconds * rate), 1)
    number = 0
    for shown in frames:
        # A little before the middle, where the rounded times of a source's frames would tie.
        while number < count and min((number + 0.45) * step, seconds * TICKS_PER_SECOND - 1) < shown.tick + shown.ticks:
            tick = round(number * step)
            number += 1
            yield ClipFrame(shown.frame, tick, round(number * step) - tick)


def build_graph(first: av.VideoFrame, steps: Iterable[FilterStep]) -> av.filter.Graph:
    graph = av.filter.Graph()
    nodes = [add_source(graph, first), *(graph.add(name, **options) for name, options in steps)]
    graph.link_nodes(*nodes, graph.add("buffersink")).configure()
    return graph


def add_source(graph: av.filter.Graph, first: av.VideoFrame) -> av.filter.context.FilterContext:
    """Add an input for frames like `first`."""
    return graph.add(
        "buffer",
        video_size=f"{first.width}x{first.height}",
        pix_fmt=first.format.name,
        time_base=str(TIME_BASE),
        pixel_aspect="1/1",
        colorspace=str(first.colorspace),
        range=str(first.color_range),
    )


def filter_frames(frames: Iterable[av.VideoFrame], graph: av.filter.Graph) -> Iterator[av.VideoFrame]:
    for frame in chain(frames, [None]):
        graph.vpush(frame, at=0)
        while True:
            try:
                yield graph.vpull()
            except (av.BlockingIOError, av.EOFError):
                break


def _stamp_frames(reader: VideoReader, part: Part) -> Iterator[av.VideoFrame]:
    """Yield the frames that show during a kept span. One that is on screen at a span's start comes then."""
    for run in part.runs:
        frames = reader.play(Span(run[0].start, run[-1].end))
        for number, (decoded, following) in enumerate(pairwise(chain(frames, [None]))):
            assert decoded is not None
            # An end that is given to the millisecond means the frame whose time rounds to it.
            start = part.place(decoded.time + TOLERANCE if number else run[0].start)
            end = part.place(following.time if following else run[-1].end)
            if end > start or not number:
                decoded.frame.pts = round(part.place(decoded.time if number else run[0].start) * TICKS_PER_SECOND)
                decoded.frame.time_base = TIME_BASE
                yield decoded.frame


def _form_of(frame: av.VideoFrame) -> tuple[int, int, str, int]:
    return frame.width, frame.height, frame.format.name, frame.color_trc


def _plan_filters(frame: av.VideoFrame, geometry: Geometry, size: Size, scratch: Path) -> list[FilterStep]:
    """Return the filters that make such a frame a clip's. Most video needs none."""
    steps: list[FilterStep] = []
    if frame.interlaced_frame:
        # yadif halves the time base.
        steps += [("yadif", {"deint": "interlaced"}), ("settb", {"expr": str(TIME_BASE)})]
    fitted = _fit_within((geometry.width, geometry.height), size)
    width, height = geometry.to_stored_size(fitted)
    if (frame.width - frame.width % 2, frame.height - frame.height % 2) != (width, height):
        steps += [("scale", {"w": str(width), "h": str(height)}), ("setsar", {"sar": "1"})]
    elif (frame.width, frame.height) != (width, height):
        # Losing an odd row keeps text sharper than scaling by one pixel does.
        steps.append(("crop", {"w": str(width), "h": str(height), "x": "0", "y": "0"}))
    steps += _plan_colours(frame, scratch)
    turns = [("transpose", {"dir": "cclock_flip"}), ("hflip", {}), ("vflip", {})]
    needed = (geometry.transposed, geometry.flip_x, geometry.flip_y)
    steps += [step for step, is_needed in zip(turns, needed, strict=True) if is_needed]
    if fitted != size:
        steps.append(("pad", {"w": str(size[0]), "h": str(size[1]), "x": "-1", "y": "-1"}))
    return [*steps, ("format", {"pix_fmts": "yuv420p"})] if steps else []


def _fit_within(shown: Size, size: Size) -> Size:
    """Return `size`, or less where a recording changes its shape midway, as when a phone is turned."""
    if math.isclose(shown[0] / shown[1], size[0] / size[1], rel_tol=0.02 + 2 / min(size)):
        return size
    scale = min(size[0] / shown[0], size[1] / shown[1])
    return choose_size((round(shown[0] * scale), round(shown[1] * scale)), 0)


def _plan_colours(frame: av.VideoFrame, scratch: Path) -> list[FilterStep]:
    to_bt709 = ("scale", {"out_color_matrix": "bt709", "out_range": "tv"})
    to_yuv = ("format", {"pix_fmts": "yuv420p"})
    if transfer := hdr_kind(frame):
        return [
            ("format", {"pix_fmts": "gbrp16le"}),
            ("lut3d", {"file": str(_write_tone_table(transfer, scratch))}),
            ("setparams", {"color_primaries": "bt709", "color_trc": "bt709"}),
            to_bt709,
            to_yuv,
        ]
    if frame.format.is_rgb or frame.format.has_palette:
        return [to_bt709, to_yuv]
    if frame.format.name != "yuv420p" or frame.color_range == ColorRange.JPEG:
        return [("scale", {"out_range": "tv"}), to_yuv]
    return []


def _write_tone_table(transfer: str, scratch: Path) -> Path:
    """Write the tone mapping of stills as a .cube table, which FFmpeg applies many times faster than NumPy."""
    levels = np.linspace(0, 2**16 - 1, _LUT_STEPS).round().astype(np.uint16)
    blue, green, red = np.meshgrid(levels, levels, levels, indexing="ij")
    colours = tone_map(np.stack([red, green, blue], axis=-1).reshape(1, -1, 3), transfer)[0]
    path = scratch / f"{transfer}.cube"
    np.savetxt(path, colours / 255, fmt="%.4f", header=f"LUT_3D_SIZE {_LUT_STEPS}", comments="")
    return path
