"""From a URL to a file on disk, with the site's subtitles beside it."""

import os
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from seehear.context import current_call, current_settings
from seehear.errors import ErrorCode, SeehearError
from seehear.files import sampled_hash, write_atomically
from seehear.sources.download_cache import (
    Download,
    download_dir,
    evict_downloads,
    is_unfinished,
    save_download,
    saved_download,
)
from seehear.sources.links import canonical_url
from seehear.sources.pages import Playlist, SiteSubtitles, VideoPage, describe, fetch_subtitles, file_version
from seehear.sources.site_client import Access, SiteClient
from seehear.sources.streams import download_streams
from seehear.store.cache_folders import use_folder
from seehear.store.locks import named_lock

_STEM = "media"


@dataclass(frozen=True)
class OpenPage:
    """A page that has been read, and the session that can download from it."""

    url: str
    session: SiteClient
    page: VideoPage
    subtitles: list[SiteSubtitles]
    audio_only: bool


class PlaylistError(SeehearError):
    """A URL names several videos where one is wanted."""

    urls: tuple[str, ...] = ()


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
    current_call().progress(f"Opening {canonical_url(url)}")
    with open_session(audio_only=audio_only) as session:
        page = describe(session, url)
        if isinstance(page, Playlist):
            error = PlaylistError(
                ErrorCode.PLAYLIST,
                f"{canonical_url(url)} lists {len(page.urls)} videos. Name one, or index them with video_index.",
            )
            error.urls = page.urls
            raise error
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
    with named_lock(f"download-{folder.name}", lambda: call.progress(f"Waiting for the download of {page.url}")):
        if (saved := saved_download(folder)) and saved.version == version != "":
            return saved
        # Only a site's video is sure to be the same as when its download was cut off.
        if not (page.identity and is_unfinished(folder)):
            shutil.rmtree(folder, ignore_errors=True)
        use_folder(folder)
        path = _fetch(visit, folder)
        for track in reversed(visit.subtitles):
            language = re.sub(r"[^A-Za-z0-9-]", "", track.language)[:20] or "und"
            write_atomically(folder / f"{_STEM}.{language}.{track.suffix}", track.content)
        fetched = Download(path, page.url, page.title, page.identity or sampled_hash(path)[:20], version)
        save_download(fetched)
    evict_downloads(call.settings.download_cache_mb * 1e6)
    return fetched


def _fetch(visit: OpenPage, folder: Path) -> Path:
    call = current_call()
    stage = f"Downloading {visit.page.url}"
    limit = call.settings.max_download_mb * 1e6
    try:
        return download_streams(
            visit.session, visit.page, folder / _STEM, limit, lambda done, total: call.progress(stage, done, total)
        )
    except SeehearError as error:
        if error.code in (ErrorCode.TOO_LARGE, ErrorCode.NOT_MEDIA, ErrorCode.DAMAGED_MEDIA):
            shutil.rmtree(folder, ignore_errors=True)
        raise


def _find_saved(url: str, *, audio_only: bool) -> Download | None:
    address = canonical_url(url)
    whole = saved_download(download_dir(address, audio_only=False))
    return whole or (saved_download(download_dir(address, audio_only=True)) if audio_only else None)


def _is_current(saved: Download, url: str) -> bool:
    if saved.version is None:
        return True
    with open_session() as session:
        return saved.version == file_version(session, url) != ""
