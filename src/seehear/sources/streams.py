"""Downloading a page's video and audio into one file."""

import heapq
import re
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import av

from seehear.errors import ErrorCode, SeehearError
from seehear.files import replace_file, replacing
from seehear.media.container import main_audio, main_video, open_media
from seehear.sources.pages import VideoPage
from seehear.sources.site_client import SiteClient

# yt-dlp hands the others to outside programs.
_PROTOCOLS = ("http", "https", "m3u8", "m3u8_native", "http_dash_segments")


def download_streams(
    session: SiteClient,
    page: VideoPage,
    stem: Path,
    max_bytes: float,
    on_bytes: Callable[[float, float | None], object],
) -> Path:
    """Save the chosen streams as `stem` plus a suffix. A download that was cut off goes on where it stopped."""
    streams = page.info.get("requested_formats") or [page.info]
    if not all(stream.get("url") and stream.get("protocol") in _PROTOCOLS for stream in streams):
        raise session.explain_failure(page.url, "the page offers no stream that can be downloaded over http")
    finished: list[Path] = []

    def watch(state: dict[str, Any]) -> None:
        before = sum(path.stat().st_size for path in finished)
        done = before + (state.get("downloaded_bytes") or 0)
        total = state.get("total_bytes")
        if max(done, before + (total or 0)) > max_bytes:
            raise SeehearError(
                ErrorCode.TOO_LARGE,
                f"{page.url} is larger than {max_bytes / 1e6:g} MB. Raise the setting max_download_mb to read it.",
            )
        on_bytes(done, total and before + total)

    session.add_progress_hook(watch)
    for stream in streams:
        target = stem.with_name(f"stream-{_make_file_safe(stream.get('format_id'))}")
        details = {name: value for name, value in (page.info | stream).items() if name != "requested_formats"}
        with session.translate_errors(page.url):
            if not session.dl(str(target), details)[0] or not target.exists():
                raise session.explain_failure(page.url, "the download did not finish")
        finished.append(target)
    if len(finished) == 1:
        whole = stem.with_suffix(f".{_make_file_safe(streams[0].get('ext'))}")
        replace_file(finished[0], whole)
        return whole
    # Browsers play MP4, but it does not take every codec.
    is_mp4 = all(stream.get("ext") in ("mp4", "m4a") for stream in streams)
    joined = stem.with_suffix(".mp4" if is_mp4 else ".mkv")
    with replacing(joined) as draft:
        _join(finished[0], finished[1], draft, "mp4" if is_mp4 else "matroska")
    for path in finished:
        path.unlink()
    return joined


def _make_file_safe(name: object) -> str:
    return re.sub(r"[^A-Za-z0-9]", "", str(name))[:40] or "bin"


def _join(video: Path, audio: Path, target: Path, container: str) -> None:
    """Copy both streams' packets, undecoded, in order of time."""
    with ExitStack() as stack:
        video_source = stack.enter_context(open_media(video))
        audio_source = stack.enter_context(open_media(audio))
        output = stack.enter_context(av.open(f"file:{target}", "w", format=container))
        chosen = [(video_source, main_video(video_source)), (audio_source, main_audio(audio_source))]
        copies = {
            str(stream.type): output.add_stream_from_template(stream, opaque=True) for _, stream in chosen if stream
        }
        packets = [filter(lambda packet: packet.size, source.demux(stream)) for source, stream in chosen if stream]
        for packet in heapq.merge(*packets, key=lambda packet: (packet.dts or 0) * packet.time_base):
            packet.stream = copies[packet.stream.type]
            output.mux(packet)
