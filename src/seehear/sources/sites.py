"""Asking Bilibili and YouTube which videos may hold an answer."""

import hashlib
import html
import json
import logging
import re
import time
import uuid
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote, urlencode

from seehear.errors import ErrorCode, SeehearError
from seehear.sources.links import bilibili_url, canonical_url
from seehear.sources.site_client import SiteClient, make_refusal
from seehear.text.quoting import quoted

_API_HOST = "api.bilibili.com"
_HEADERS = {"Referer": "https://www.bilibili.com/", "Origin": "https://www.bilibili.com"}
_MAX_REPLY_BYTES = 8 * 1024**2
# Not logged in, slow down, unauthorised, forbidden, blocked and too frequent (twice).
_REFUSAL_CODES = (-101, -352, -401, -403, -412, -509, -799)
# The places in the site's two daily keys that make up the signing key.
_KEY_ORDER = (
    *(46, 47, 18, 2, 53, 8, 23, 32, 15, 50, 10, 31, 58, 3, 45, 35),
    *(27, 43, 5, 49, 33, 9, 42, 19, 29, 28, 14, 39, 12, 38, 41, 13),
)


@dataclass(frozen=True)
class Hit:
    """A video, or one part of a video."""

    url: str
    title: str


def search_youtube(session: SiteClient, query: str, count: int) -> list[Hit]:
    with session.translate_errors("https://www.youtube.com"):
        entries = session.extract_info(f"ytsearch{count}:{query}", download=False)["entries"]
    return [Hit(canonical_url(entry["url"]), entry.get("title") or "") for entry in entries]


def search_bilibili(session: SiteClient, query: str, count: int) -> list[Hit]:
    # The search turns away visitors that have no device cookie.
    session.set_bilibili_cookie("buvid3", f"{uuid.uuid4()}infoc")
    arguments = {"search_type": "video", "keyword": query, "page": 1}
    try:
        signed = sign_query(arguments, _fetch_signing_key(session), int(time.time()))
        found = _read_results(_ask(session, f"/x/web-interface/wbi/search/type?{signed}"))
    except SeehearError as error:
        if error.code not in (ErrorCode.SITE_REFUSED, ErrorCode.URL_FAILED):
            raise
        logging.getLogger(__name__).debug("The signed search failed, so the plain one is tried: %s", error.message)
        found = _read_results(_ask(session, f"/x/web-interface/search/type?{urlencode(arguments, quote_via=quote)}"))
        if not found:
            raise
    # Courses and adverts come among the videos, without an id.
    videos = {video["bvid"]: video for video in found if re.fullmatch(r"BV\w+", str(video.get("bvid")), re.ASCII)}
    return [Hit(bilibili_url(bvid), _strip_marks(video.get("title"))) for bvid, video in videos.items()][:count]


def bilibili_parts(session: SiteClient, video_id: str) -> list[Hit]:
    """List each part with its own title. A video of one part keeps its plain URL."""
    name = f"bvid={video_id}" if video_id.startswith("BV") else f"aid={video_id[2:]}"
    parts = _ask(session, f"/x/player/pagelist?{name}")
    if not isinstance(parts, list) or len(parts) < 2:
        return [Hit(bilibili_url(video_id), "")]
    return [Hit(bilibili_url(video_id, number), str(part.get("part", ""))) for number, part in enumerate(parts, 1)]


def sign_query(arguments: Mapping[str, object], key: str, now: int) -> str:
    """Return the query string with Bilibili's wbi signature."""
    pairs = sorted((name, re.sub(r"[!'()*]", "", str(value))) for name, value in {**arguments, "wts": now}.items())
    # With "+" for a space the site finds nothing, and does not say why.
    query = urlencode(pairs, quote_via=quote)
    return f"{query}&w_rid={hashlib.md5((query + key).encode(), usedforsecurity=False).hexdigest()}"


def mix_key(image_url: str, sub_url: str) -> str:
    """Return the signing key, from the two that the site passes off as names of pictures."""
    joined = "".join(url.rpartition("/")[2].partition(".")[0] for url in (image_url, sub_url))
    return "".join(joined[index] for index in _KEY_ORDER)


def _fetch_signing_key(session: SiteClient) -> str:
    try:
        # The keys come even when the reply's code says "not logged in".
        keys = _fetch_reply(session, "/x/web-interface/nav")["data"]["wbi_img"]
        return mix_key(keys["img_url"], keys["sub_url"])
    except (LookupError, TypeError, AttributeError):
        raise SeehearError(ErrorCode.URL_FAILED, f"{_API_HOST} gave no signing key.") from None


def _fetch_reply(session: SiteClient, path: str) -> dict[str, Any]:
    time.sleep(session.access.pause_seconds)
    try:
        return dict(json.loads(session.read(f"https://{_API_HOST}{path}", _MAX_REPLY_BYTES, _HEADERS)))
    except (ValueError, TypeError):
        raise make_refusal(_API_HOST, "it sent a page in place of data") from None


def _ask(session: SiteClient, path: str) -> Any:
    reply = _fetch_reply(session, path)
    if code := reply.get("code"):
        reason = quoted(f"code {code}, {reply.get('message')}"[:200])
        if code in _REFUSAL_CODES:
            raise make_refusal(_API_HOST, reason)
        raise SeehearError(ErrorCode.URL_FAILED, f"{_API_HOST} answered {reason}.")
    return reply.get("data")


def _read_results(found: Any) -> list[dict[str, Any]]:
    if not isinstance(found, dict) or "v_voucher" in found:
        raise make_refusal(_API_HOST, "it asked for a captcha")
    return [video for video in found.get("result") or () if isinstance(video, dict)]


def _strip_marks(title: object) -> str:
    return html.unescape(re.sub(r"</?em\b[^>]*>", "", str(title or "")))
