"""Small media made on the spot, with content that a test can recognise again."""

from fractions import Fraction

import av
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from seehear.media.frames import render
from seehear.media.video import VideoReader
from tests.support.shared import PROJECT

DEMO = PROJECT / "demo" / "demo.mp4"

_BITS = 16
_VIDEO_CODECS = {".webm": "libvpx", ".gif": "gif", ".mpg": "mpeg2video"}
_AUDIO_CODECS = {
    ".wav": "pcm_s16le",
    ".flac": "flac",
    ".mp3": "libmp3lame",
    ".mpg": "mp2",
    ".ogg": "libopus",
    ".webm": "libopus",
}


def stamped(time, size=(320, 240)):
    """A picture whose bars spell `time`, for `stamp_of`, under a red square in the top left corner."""
    width, height = size
    image = Image.new("RGB", size, "gray")
    pen = ImageDraw.Draw(image)
    for bit in range(_BITS):
        colour = "white" if round(time * 100) >> bit & 1 else "black"
        pen.rectangle((width * bit // _BITS, height * 2 // 5, width * (bit + 1) // _BITS, height * 3 // 5), colour)
    pen.rectangle((0, 0, width // 5, height // 5), "red")
    return image


def stamp_of(picture):
    """The time, to a hundredth of a second, that `stamped` drew into an image or an image file."""
    grey = pixels_of(picture).mean(axis=2)
    height, width = grey.shape
    return sum(1 << bit for bit in range(_BITS) if grey[height // 2, int(width * (bit + 0.5) / _BITS)] > 128) / 100


def marker_corner(picture):
    """Where the red square of `stamped` is, such as `top-left`."""
    pixels = pixels_of(picture).astype(int)
    rows, columns = np.nonzero(pixels[..., 0] - pixels[..., 1] > 120)
    height, width, _ = pixels.shape
    return f"{'top' if rows.mean() < height / 2 else 'bottom'}-{'left' if columns.mean() < width / 2 else 'right'}"


def pixels_of(picture):
    if isinstance(picture, Image.Image):
        return np.asarray(picture.convert("RGB"))
    with Image.open(picture) as image:
        return pixels_of(image)


def slide(*lines, size=(640, 360), background="white", ink="black"):
    """A picture of a few lines of large text."""
    image = Image.new("RGB", size, background)
    font = ImageFont.load_default(size[1] // 9)
    ImageDraw.Draw(image).multiline_text((size[0] // 12, size[1] // 8), "\n".join(lines), ink, font, spacing=16)
    return image


def tone(seconds, hertz=440, rate=16000):
    return (0.3 * np.sin(2 * np.pi * hertz * np.arange(round(seconds * rate)) / rate)).astype(np.float32)


def make_audio(path, samples=None, *, seconds=2.0, rate=16000, codec=None):
    """Write float samples, mono or `(channels, n)`, in the format of the suffix. The default is a tone."""
    samples = tone(seconds, rate=rate) if samples is None else samples
    with av.open(f"file:{path}", "w") as output:
        output.mux(_audio_packets(_add_audio(output, path, samples, rate, codec), samples, rate))
    return path


def make_video(
    path,
    *,
    seconds=2.0,
    fps=10,
    size=(320, 240),
    draw=None,
    times=None,
    audio=None,
    rate=16000,
    gop=20,
    start=0.0,
    rotation=0,
    mirror=False,
    subtitles=None,
    chapters=None,
    codec=None,
    codec_options=None,
    codec_fields=None,
    format_options=None,
):
    """Write a video in the format of the suffix, and return its path.

    `draw(time)` gives each picture (an image or a `VideoFrame`); the default is `stamped`. `times` lists the frames'
    times for a variable rate. `audio` is samples at `rate`, or True for a tone. `start` shifts every timestamp.
    `rotation` is counter-clockwise. `subtitles` maps a language to `(start, end, text)` cues and needs `.mkv`.
    `chapters` lists `(start, end, title)`.
    """
    times = [index / fps for index in range(round(seconds * fps))] if times is None else times
    draw = draw or (lambda time: stamped(time, size))
    options = {"output_ts_offset": str(start), **(format_options or {})}
    with av.open(f"file:{path}", "w", container_options=options) as output:
        video = _add_video(output, codec or _VIDEO_CODECS.get(path.suffix, "libx264"), fps, gop, codec_options)
        first = draw(times[0])
        video.codec_context.width, video.codec_context.height = first.width, first.height
        for name, value in (codec_fields or {}).items():
            setattr(video.codec_context, name, value)
        if rotation or mirror:
            video.set_display_rotation(rotation, hflip=mirror)
        samples = tone(seconds, rate=rate) if audio is True else audio
        sound = None if samples is None else _add_audio(output, path, samples, rate, None)
        packets = _subtitle_packets(output, subtitles or {})
        if chapters:
            output.set_chapters([_chapter(number, *chapter) for number, chapter in enumerate(chapters, 1)])
        for time in times:
            picture = draw(time)
            frame = picture if isinstance(picture, av.VideoFrame) else av.VideoFrame.from_image(picture)
            frame.time_base = video.codec_context.time_base
            frame.pts = round(time / frame.time_base)
            packets += video.encode(frame)
        packets += video.encode()
        if sound:
            packets += _audio_packets(sound, samples, rate)
        output.mux(sorted(packets, key=lambda packet: (packet.dts or 0) * packet.time_base))
    return path


def _add_video(output, codec, fps, gop, options):
    defaults = {
        "libx264": {"preset": "veryfast", "x264-params": "scenecut=0:b-adapt=0"},
        "libvpx": {"deadline": "realtime", "b": "1M"},
    }
    video = output.add_stream(codec, fps, options={"g": str(gop), **defaults.get(codec, {}), **(options or {})})
    video.codec_context.pix_fmt = "rgb8" if codec == "gif" else "yuv420p"
    video.codec_context.time_base = Fraction(1, fps)
    video.codec_context.thread_count = 1
    return video


def _add_audio(output, path, samples, rate, codec):
    layout = "stereo" if len(np.atleast_2d(samples)) == 2 else "mono"
    codec = codec or _AUDIO_CODECS.get(path.suffix, "aac")
    stream = output.add_stream(codec, 48000 if codec == "libopus" else rate, layout=layout)
    if codec == "aac":
        # PyAV 19's encoder never returns from low-rate audio at its default of four bits a sample.
        stream.codec_context.bit_rate = 2 * rate * stream.codec_context.layout.nb_channels
    return stream


def _audio_packets(stream, samples, rate):
    channels = np.ascontiguousarray(np.atleast_2d(samples), np.float32)
    layout, packets = stream.codec_context.layout.name, []
    for first in range(0, channels.shape[1], rate):
        frame = av.AudioFrame.from_ndarray(channels[:, first : first + rate].copy(), "fltp", layout)
        frame.sample_rate, frame.time_base, frame.pts = rate, Fraction(1, rate), first
        packets += stream.encode(frame)
    return packets + stream.encode()


def _subtitle_packets(output, tracks):
    packets = []
    for language, cues in tracks.items():
        stream = output.add_mux_stream("subrip")
        stream.metadata["language"] = language
        for start, end, text in cues:
            packet = av.Packet(text.encode())
            packet.stream, packet.time_base = stream, Fraction(1, 1000)
            packet.pts = packet.dts = round(start * 1000)
            packet.duration = round((end - start) * 1000)
            packets.append(packet)
    return packets


def _chapter(number, start, end, title):
    times = {"start": round(start * 1000), "end": round(end * 1000), "time_base": Fraction(1, 1000)}
    return {"id": number, **times, "metadata": {"title": title}}


def frames_at(path, times):
    """Decode the frames at `times` in one pass, as the tools do, and return them in the order given."""
    with VideoReader(path) as reader:
        targets = [reader.locate(time) for time in times]
        frames = dict(render(reader, targets, 0))
    return [frames[target] for target in targets]
