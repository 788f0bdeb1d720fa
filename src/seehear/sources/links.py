"""One address for each video, and links into it."""

import re
from pathlib import Path
from urllib.parse import parse_qs, urlsplit, urlunsplit

from seehear.locations import is_url
from seehear.sources.addresses import host_of

_BILIBILI = re.compile(r"https?://(?:www\.|m\.)?bilibili\.com/video/((?-i:BV)\w+|av\d+)", re.IGNORECASE | re.ASCII)
_YOUTUBE = re.compile(
    r"https?://(?:youtu\.be/|(?:www\.|m\.)?youtube\.com/(?:shorts/|live/|watch\?(?:[^#]*&)?v=))([\w-]{11})(?![\w-])",
    re.IGNORECASE | re.ASCII,
)


def bilibili_url(video_id: str, part: int | None = None) -> str:
    # Without "www" the site may answer 403.
    return f"https://www.bilibili.com/video/{video_id}" + (f"?p={part}" if part else "")


def bilibili_video(url: str) -> tuple[str, int | None] | None:
    """Return the id and the part that a Bilibili URL names."""
    if not (match := _BILIBILI.match(url)):
        return None
    part = parse_qs(urlsplit(url).query).get("p", [""])[-1]
    return match[1], int(part) if re.fullmatch(r"[0-9]{1,6}", part) else None


def canonical_url(url: str) -> str:
    """Return the URL without a password, a start time or the tracking that sharing adds."""
    host_of(url)
    if video := bilibili_video(url):
        return bilibili_url(*video)
    if match := _YOUTUBE.match(url):
        return f"https://www.youtube.com/watch?v={match[1]}"
    parts = urlsplit(url)
    fragment = "" if parts.fragment.startswith("t=") else parts.fragment
    return urlunsplit(parts._replace(netloc=parts.netloc.rpartition("@")[2], fragment=fragment))


def is_video_site(url: str) -> bool:
    return bool(_BILIBILI.match(url) or _YOUTUBE.match(url))


def jump_link(location: str, seconds: float) -> str:
    """Return a link that opens a canonical URL or an absolute path at a time."""
    if is_video_site(location):
        return f"{location}{'&' if '?' in location else '?'}t={int(seconds)}"
    # A library that was made on another system holds paths that are not absolute here.
    base = location.partition("#")[0] if is_url(location) else Path(location).absolute().as_uri()
    return f"{base}#t={int(seconds)}"
