"""From a URL to a file on disk, with the site's subtitles beside it."""

import os
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from seehear.context import current_call, current_settings
from seehear.errors import ErrorCode, SeehearError
from seehear.files import replace_file, replacing, sampled_hash, write_atomically
from seehear.media.clip import copy_streams
from seehear.sources.download_cache import (
    Download,
    download_dir,
    downloads_root,
    is_unfinished,
    save_download,
    saved_download,
)
from seehear.sources.links import canonical_url
from seehear.sources.pages import SiteSubtitles, VideoPage, describe, fetch_subtitles, file_version
from seehear.sources.site_client import Access, SiteClient
from seehear.store.cache_folders import evict, use_folder
from seehear.store.locks import named_lock

_STEM = "media"
# yt-dlp hands the others to outside programs.
_PROTOCOLS = ("http", "https", "m3u8", "m3u8_native", "http_dash_segments")


@dataclass(frozen=True)
class OpenPage:
    """A page that has been read, and the session that can download from it."""

    url: str
    session: SiteClient
    page: VideoPage
    subtitles: list[SiteSubtitles]
    audio_only: bool


def open_session(*, audio_only: bool = False) -> SiteClient:
    settings = current_settings()
    login = os.environ.get("BILI_SESSDATA", "").strip().removeprefix("SESSDATA=")
    if not re.fullmatch(r"[!-:<-~]*", login):
        raise SeehearError(
            ErrorCode.BAD_SETTINGS, "BILI_SESSDATA must hold the value of that one cookie, and nothing else."
        )
    access = Access(settings.allow_private_urls, settings.site_pause_seconds, settings.download_height, login)
    return SiteClient(access, audio_only=audio_only)


@contextmanager
def open_page(url: str, *, audio_only: bool) -> Iterator[OpenPage]:
    """Read a video's page and subtitles. Its video and audio are not fetched yet."""
    current_call().progress("Opening {name}", name=canonical_url(url))
    with open_session(audio_only=audio_only) as session:
        page = describe(session, url)
        subtitles = fetch_subtitles(session, page, (current_settings().language, "zh", "en"))
        yield OpenPage(url, session, page, subtitles, audio_only)


def download(url: str, *, audio_only: bool = False) -> Download:
    """Return the URL's medium on disk, fetched unless the copy here is still good."""
    if (saved := _find_saved(url, audio_only=audio_only)) and _is_current(saved, url):
        return saved
    with open_page(url, audio_only=audio_only) as visit:
        return download_visited(visit)


def downloaded_file(url: str) -> Path | None:
    """Return the copy on disk, if there is one. No request is made."""
    saved = _find_saved(url, audio_only=True)
    return saved.path if saved else None


def download_visited(visit: OpenPage) -> Download:
    call = current_call()
    page = visit.page
    version = None if page.identity else file_version(visit.session, visit.url)
    # A plain file is the same whichever of its streams is wanted.
    audio_only = visit.audio_only and len(page.info.get("formats") or ()) > 1
    folder = download_dir(canonical_url(visit.url), audio_only=audio_only)
    with named_lock(
        f"download-{folder.name}", lambda: call.progress("Waiting for the download of {name}", name=page.url)
    ):
        if (saved := saved_download(folder)) and saved.version == version != "":
            return saved
        # Only a site's video is sure to be the same as when its download was cut off.
        if not (page.identity and is_unfinished(folder)):
            shutil.rmtree(folder, ignore_errors=True)
        use_folder(folder)
        try:
            path = _download_streams(visit, folder / _STEM)
        except SeehearError as error:
            if error.code in (ErrorCode.TOO_LARGE, ErrorCode.NOT_MEDIA, ErrorCode.DAMAGED_MEDIA):
                shutil.rmtree(folder, ignore_errors=True)
            raise
        for track in reversed(visit.subtitles):
            language = re.sub(r"[^A-Za-z0-9-]", "", track.language)[:20] or "und"
            write_atomically(folder / f"{_STEM}.{language}.{track.suffix}", track.content)
        fetched = Download(
            path, page.url, page.title, page.identity or sampled_hash(path)[:20], version, page.published
        )
        save_download(fetched)
    evict(downloads_root(), call.settings.download_cache_mb * 1e6)
    return fetched


def _download_streams(visit: OpenPage, stem: Path) -> Path:
    """Save the chosen streams as `stem` plus a suffix. A download that was cut off goes on where it stopped."""
    call, session, page = current_call(), visit.session, visit.page
    max_bytes = call.settings.max_download_mb * 1e6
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
        call.progress("Downloading {name}", done, total and before + total, name=page.url)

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
        copy_streams(finished[0], finished[1], f"file:{draft}", "mp4" if is_mp4 else "matroska")
    for path in finished:
        path.unlink()
    return joined


def _make_file_safe(name: object) -> str:
    return re.sub(r"[^A-Za-z0-9]", "", str(name))[:40] or "bin"


def _find_saved(url: str, *, audio_only: bool) -> Download | None:
    address = canonical_url(url)
    whole = saved_download(download_dir(address, audio_only=False))
    return whole or (saved_download(download_dir(address, audio_only=True)) if audio_only else None)


def _is_current(saved: Download, url: str) -> bool:
    if saved.version is None:
        return True
    with open_session() as session:
        return saved.version == file_version(session, url) != ""
