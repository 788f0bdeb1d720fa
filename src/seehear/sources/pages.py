"""What a video's page offers: its title, subtitles and streams."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from seehear.errors import ErrorCode, SeehearError
from seehear.sources.links import bilibili_url, bilibili_video, canonical_url
from seehear.sources.site_client import SiteClient
from seehear.sources.sites import bilibili_parts

_MAX_SUBTITLE_BYTES = 20 * 1024**2
_MAX_TRACKS = 3
_SUBTITLE_FORMATS = ("srt", "vtt", "ass", "ssa", "ttml", "json3")
# Viewers' comments, which yt-dlp lists as subtitles.
_NOT_SPEECH = ("danmaku", "live_chat", "rechat", "comments")
_ANY_SITE = ("Generic", "HTML5MediaEmbed")
_NOTES = {
    "only available when logged in": "its subtitles need a login (set BILI_SESSDATA)",
    "only the preview": "the site gives only a preview of it",
}


@dataclass(frozen=True)
class VideoPage:
    url: str
    title: str
    duration: float
    identity: str
    """The same for every address of one video on a site. Empty for a plain file, whose content may change."""
    notes: tuple[str, ...]
    info: dict[str, Any] = field(repr=False)

    @property
    def published(self) -> str:
        """The day on which the site says it came out, such as 20260305, if it does."""
        return str(self.info.get("release_date") or self.info.get("upload_date") or "")


@dataclass(frozen=True)
class SiteSubtitles:
    language: str
    suffix: str
    content: bytes


class PlaylistError(SeehearError):
    """A URL names several videos where one is wanted."""

    urls: tuple[str, ...] = ()


def describe(session: SiteClient, url: str) -> VideoPage:
    address = canonical_url(url)
    with session.translate_errors(url):
        info = session.extract_info(address if bilibili_video(address) else url, download=False)
        entries = [entry for entry in info.get("entries") or () if entry]
        if len(entries) == 1:
            info = session.process_ie_result(entries[0], download=False)
    if info.get("_type") == "multi_video":
        raise SeehearError(ErrorCode.URL_FAILED, f"{address} is served in separate segments, which cannot be joined.")
    if info.get("_type") == "playlist":
        urls = tuple(filter(None, (entry.get("url") or entry.get("webpage_url") for entry in entries)))
        error = PlaylistError(
            ErrorCode.PLAYLIST, f"{address} lists {len(urls)} videos. Name one, or index them with video_index."
        )
        error.urls = urls
        raise error
    if info.get("is_live"):
        raise SeehearError(ErrorCode.URL_FAILED, f"{address} is a live stream. Read it once it has ended.")
    if not info.get("formats") and (video := bilibili_video(address)) and video[1]:
        _require_part(session, video[0], video[1])
    site = info["extractor_key"]
    video_id = str(info["id"])
    duration = float(info.get("duration") or 0)
    if site == "BiliBili":
        bvid, _, part = video_id.partition("_p")
        address = bilibili_url(bvid, int(part or 0))
        video_id = f"{bvid}_p{part or 1}"
    identity = "" if site in _ANY_SITE else _hash_text(f"{site}:{video_id}:{duration:.0f}")
    notes = tuple(note for sign, note in _NOTES.items() if any(sign in line for line in session.log.warnings))
    return VideoPage(address, str(info.get("title") or address), duration, identity, notes, info)


def _require_part(session: SiteClient, video_id: str, part: int) -> None:
    """Refuse a part beyond the last. yt-dlp asks for it all the same, and gets a page with no streams."""
    if part > (count := len(bilibili_parts(session, video_id))):
        parts = f"{count} part{'s' * (count > 1)}"
        raise SeehearError(ErrorCode.URL_FAILED, f"{bilibili_url(video_id)} has {parts}, so there is no p={part}.")


def file_version(session: SiteClient, url: str) -> str:
    """Return what the server says of a plain file's content. Empty when it says nothing that would show a change."""
    with session.translate_errors(url), session.urlopen(url) as response:
        marks = [response.headers.get(name, "") for name in ("ETag", "Last-Modified", "Content-Length")]
    return _hash_text(repr(marks)) if any(marks[:2]) else ""


def fetch_subtitles(session: SiteClient, page: VideoPage, languages: Sequence[str]) -> list[SiteSubtitles]:
    """Fetch the tracks that hold what is said: the video's own language first, then `languages`."""
    tracks = dict(page.info.get("subtitles") or {})
    tracks = {name: forms for name, forms in tracks.items() if name not in _NOT_SPEECH and _choose_readable(forms)}
    # The other automatic tracks are machine translations of this one.
    automatic = page.info.get("automatic_captions") or {}
    tracks = tracks or {name.removesuffix("-orig"): automatic[name] for name in automatic if name.endswith("-orig")}
    wanted = [language.partition("-")[0] for language in (page.info.get("language") or "", *languages)]

    def rank(name: str) -> tuple[bool, int]:
        language = name.removeprefix("ai-").partition("-")[0]
        return name.startswith("ai-"), wanted.index(language) if language in wanted else len(wanted)

    found = []
    for name in sorted(tracks, key=rank)[:_MAX_TRACKS]:
        if form := _choose_readable(tracks[name]):
            inline = form.get("data")
            headers = page.info.get("http_headers")
            content = inline.encode() if inline is not None else session.read(form["url"], _MAX_SUBTITLE_BYTES, headers)
            if content.strip():
                found.append(SiteSubtitles(name.removeprefix("ai-"), form["ext"], content))
    return found


def _choose_readable(forms: list[dict[str, Any]]) -> dict[str, Any] | None:
    whole = [form for form in forms if not str(form.get("protocol")).startswith("m3u8")]
    return next((form for suffix in _SUBTITLE_FORMATS for form in whole if form.get("ext") == suffix), None)


def _hash_text(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:20]
