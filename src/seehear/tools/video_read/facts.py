"""A medium's container and streams, in a few lines."""

from collections.abc import Iterator

from seehear.media.probe import AudioFacts, StreamFacts, VideoFacts
from seehear.sources.resolution import Source
from seehear.text.quoting import one_line, quoted
from seehear.timecode import Span, clock, precise_clock

_MAX_TITLE = 200
_CHANNELS = {1: "mono", 2: "stereo"}


def describe_facts(source: Source, span: Span) -> Iterator[str]:
    info = source.info
    yield one_line(source.location)
    if info.is_still and info.video:
        yield f"still picture · {info.video.codec} {info.video.width}x{info.video.height}"
        return
    length = precise_clock(info.duration, 1) if info.duration < 60 else clock(info.duration)
    yield " · ".join((length, info.format, _describe_video(info.video), _describe_audio(info.audio)))
    others = [stream for stream in info.streams if not stream.main and stream.type in ("video", "cover")]
    if others:
        yield f"not read: {', '.join(map(_describe_other, others))}"
    if len(tracks := [stream for stream in info.streams if stream.type == "audio"]) > 1:
        yield f"audio tracks: {', '.join(f'{number} ({_label(track)})' for number, track in enumerate(tracks, 1))}"
    if info.note:
        yield info.note
    if span != Span(0, info.duration):
        yield f"range: {precise_clock(span.start)}-{precise_clock(span.end)}"


def list_title(source: Source) -> list[str]:
    """Return the title that a file's tags or its site give, if any."""
    title = source.info.title or (source.title if source.title != source.path.stem else "")
    return [f"title: {one_line(title[:_MAX_TITLE])}"] if title else []


def _describe_video(video: VideoFacts | None) -> str:
    if video is None:
        return "no video"
    notes = (
        f"video {video.codec} {video.width}x{video.height}",
        f"{round(video.frame_rate, 2):g} fps" if video.frame_rate else "",
        "rotated" if video.rotation else "",
        "mirrored" if video.mirrored else "",
        f"HDR ({video.hdr}, tone-mapped)" if video.hdr else "",
        "interlaced" if video.interlaced else "",
    )
    return ", ".join(filter(None, notes))


def _describe_audio(audio: AudioFacts | None) -> str:
    if audio is None:
        return "no audio"
    channels = _CHANNELS.get(audio.channels, f"{audio.channels} channels")
    return f"audio {audio.codec} {audio.sample_rate / 1000:g} kHz {channels}"


def _describe_other(stream: StreamFacts) -> str:
    return "cover art" if stream.type == "cover" else f"{stream.type} stream {stream.index} ({_label(stream)})"


def _label(stream: StreamFacts) -> str:
    tags = [quoted(tag[:40]) for tag in (stream.language, stream.title) if tag]
    return ", ".join([stream.codec or "no decoder", *tags])
