"""A copy of a medium that any browser plays, kept in the cache."""

from dataclasses import replace
from pathlib import Path

import av

from seehear.context import current_call
from seehear.diagnostics import tolerate
from seehear.export.clips.encoding import ClipJob, encode_clip
from seehear.export.clips.pictures import choose_size
from seehear.export.edit import Edit, Part
from seehear.export.formats import find_format
from seehear.files import replace_file
from seehear.media.container import open_media
from seehear.media.packets import main_video
from seehear.sources.resolution import Source
from seehear.store.cache_folders import media_folder, playable_copy
from seehear.store.locks import named_lock
from seehear.timecode import Span

_STAGE = "Converting for playback"
_MAX_WIDTH = 1920


def make_playable(source: Source) -> Path:
    """Return an MP4 of the whole source with the same times. Only the streams that browsers lack are encoded."""
    call = current_call()
    info = source.info
    whole = Span(0, info.duration)
    heard = [number for number, track in enumerate(info.audio_streams, 1) if track.main]
    mp4 = find_format("mp4")
    assert mp4 is not None
    assert mp4.clip is not None
    size = choose_size((info.video.width, info.video.height), _MAX_WIDTH) if info.video else None
    job = ClipJob(Edit([Part(source, whole, [whole], heard)]), mp4.clip, size)
    job.on_time = lambda done: call.progress(_STAGE, done, info.duration)
    # One name for every try, since a cancelled worker is killed and leaves its draft.
    draft = media_folder(source.key) / "playable.draft"
    target = playable_copy(source.key)
    with named_lock(f"playable-{source.key}", lambda: call.progress(_STAGE)):
        # A stream whose times are out of order cannot be copied, which shows only when it is tried.
        for copied in dict.fromkeys([_find_playable_streams(source), frozenset[str]()]):
            with tolerate(*[OSError] if copied else []):
                if not target.exists():
                    encode_clip(replace(job, copied=copied), draft)
                    replace_file(draft, target)
    return target


def _find_playable_streams(source: Source) -> frozenset[str]:
    """Return the types of the main streams that can go into the copy as they are."""
    info = source.info
    # AVI does not store when a reordered frame is shown.
    if info.damage or info.parts > 1 or info.format == "avi":
        return frozenset()
    with open_media(source.path) as container:
        stream = main_video(container)
        is_plain = stream and stream.codec_context.pix_fmt in ("yuv420p", "yuvj420p") and _has_own_shape(stream)
    video = info.video
    fits = {
        "video": video and is_plain and not video.interlaced and video.codec in ("h264", "vp9", "av1"),
        "audio": info.audio and info.audio.codec in ("aac", "mp3"),
    }
    return frozenset(kind for kind, does_fit in fits.items() if does_fit)


def _has_own_shape(stream: av.VideoStream) -> bool:
    """Tell whether the stream itself says how wide its pixels are. What only its container says is not copied."""
    return (stream.sample_aspect_ratio or 1) == (stream.codec_context.sample_aspect_ratio or 1)
