"""yt-dlp, set up so that every request and redirect passes the address check, and no page is endless."""

import io
import os
import re
import urllib.request
import urllib.response
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from http.cookiejar import Cookie
from typing import Any, NoReturn

from yt_dlp import YoutubeDL
from yt_dlp.networking import Request
from yt_dlp.networking._urllib import UrllibRH
from yt_dlp.networking.exceptions import RequestError
from yt_dlp.utils import YoutubeDLError
from yt_dlp.utils.networking import select_proxy

from seehear.diagnostics import tolerate
from seehear.errors import SeehearError
from seehear.sources.addresses import host_of, require_public
from seehear.text.quoting import quoted

MAX_PLAYLIST_ENTRIES = 500
MAX_PAGE_BYTES = 16_000_000

_REFUSAL = re.compile(
    r"HTTP Error (?:401|403|412|429)|video info: (?:352|401|412)|rate limit|supporter-only|premium member"
    r"|only available for registered|sign in to|login required",
    re.IGNORECASE,
)
_UNREACHABLE = re.compile(r"TransportError|ProxyError|SSLError|CertificateVerifyError|timed out|Connection re")
_LOGIN_IN_URL = re.compile(r"(?<=://)[^/\s]*@")
_ADVICE_FOR_YT_DLP = re.compile(r"\s*(?:; please report this|\(caused by|Use --cookies).*", re.DOTALL)


@dataclass(frozen=True)
class Access:
    """How sites are visited."""

    allow_private: bool = False
    pause_seconds: float = 0.0
    max_height: int = 1080
    bilibili_login: str = field(default="", repr=False)


class _AddressCheck(urllib.request.BaseHandler):
    """urllib runs this before each request, those that follow a redirect included."""

    handler_order = 0

    def __init__(self, session: "SiteClient", proxies: dict[str, str]) -> None:
        self._session, self._proxies = session, proxies

    def http_request(self, request: urllib.request.Request) -> urllib.request.Request:
        url = request.full_url
        try:
            host_of(url)
            if not self._session.access.allow_private:
                require_public(url, look_up=not select_proxy(url, self._proxies))
        except SeehearError as error:
            self._session.block(error)
        return request

    https_request = ftp_request = http_request


class _PageLimit(urllib.request.BaseHandler):
    """yt-dlp reads and unpacks a page whole, however long it is. Media are read in blocks, and pass."""

    handler_order = 0

    def __init__(self, session: "SiteClient") -> None:
        self._session = session

    def http_response(self, request: urllib.request.Request, response: Any) -> Any:
        read: Callable[..., bytes] = response.read

        def check(content: bytes) -> bytes:
            if len(content) > MAX_PAGE_BYTES:
                response.close()
                problem = f"A page from {host_of(request.full_url)} is larger than {MAX_PAGE_BYTES // 10**6} MB."
                self._session.block(SeehearError("too_large", f"{problem} Give the URL of the video itself."))
            return content

        def bounded(size: int | None = None) -> bytes:
            # Only a read without a size notices that a reply was cut off.
            return check(read(MAX_PAGE_BYTES + 1)) + read() if size is None else read(size)

        if not re.search("gzip|deflate", response.headers.get("Content-Encoding", "")):
            response.read = bounded
            return self._session.keep(response)
        with response:
            packed = bounded()
        for with_or_without_header in (zlib.MAX_WBITS | 32, -zlib.MAX_WBITS):
            with tolerate(zlib.error):
                check(zlib.decompressobj(with_or_without_header).decompress(packed, MAX_PAGE_BYTES + 1))
        copy: Any = urllib.response.addinfourl(io.BytesIO(packed), response.headers, response.url, response.status)
        copy.msg = copy.reason = response.reason
        return self._session.keep(copy)

    https_response = http_response


class _Log:
    def __init__(self) -> None:
        self.warnings: list[str] = []

    def debug(self, message: str) -> None:
        pass

    def warning(self, message: str) -> None:
        self.warnings.append(message)

    error = debug


class SiteClient(YoutubeDL):  # type: ignore[misc]
    """One visit, for one thread. It prints nothing and starts no ffmpeg, which would fetch unchecked."""

    def __init__(self, access: Access, *, audio_only: bool = False) -> None:
        self.access = access
        self.blocked: SeehearError | None = None
        self.log = _Log()
        self._responses: list[Any] = []
        super().__init__(
            {
                "format": "worstaudio/worst" if audio_only else "bestvideo*+bestaudio/best",
                # H.264 is the quickest to decode.
                "format_sort": [] if audio_only else [f"res:{access.max_height}", "vcodec:h264"],
                "noplaylist": True,
                "extract_flat": "in_playlist",
                "playlistend": MAX_PLAYLIST_ENTRIES,
                "writesubtitles": True,
                "writeautomaticsub": True,
                "ignore_no_formats_error": True,
                "skip_unavailable_fragments": False,
                "check_formats": False,
                "sleep_interval_requests": access.pause_seconds,
                "socket_timeout": 20,
                "retries": 3,
                "fragment_retries": 3,
                "hls_prefer_native": True,
                "ffmpeg_location": os.path.join(os.devnull, "none"),  # noqa: PTH118
                "updatetime": False,
                "cachedir": False,
                "logger": self.log,
                "noprogress": True,
                "color": "never",
                "compat_opts": {"no-certifi"} if os.environ.get("SSL_CERT_FILE") else set(),
            }
        )
        if access.bilibili_login:
            self.set_bilibili_cookie("SESSDATA", access.bilibili_login)

    def build_request_director(self, handlers: Any, preferences: Any = None) -> Any:
        session = self

        class CheckedRH(UrllibRH):  # type: ignore[misc]
            def _create_instance(self, proxies: dict[str, str], **options: Any) -> Any:
                opener = super()._create_instance(proxies, **options)
                opener.add_handler(_AddressCheck(session, proxies))
                opener.add_handler(_PageLimit(session))
                return opener

        return super().build_request_director([CheckedRH])

    def keep(self, response: Any) -> Any:
        """Close it when the visit ends. yt-dlp drops some unclosed: refusals, and those that it unpacks."""
        self._responses = [*(earlier for earlier in self._responses if not earlier.closed), response]
        return response

    def close(self) -> None:
        while self._responses:
            self._responses.pop().close()
        super().close()

    def block(self, error: SeehearError) -> NoReturn:
        """End a request. yt-dlp wraps or swallows what is raised inside one, so the cause is kept apart."""
        self.blocked = error
        raise RequestError(error.message) from None

    def set_bilibili_cookie(self, name: str, value: str) -> None:
        """It goes to bilibili.com and its subdomains, over https only."""
        scope = (".bilibili.com", True, True, "/", True)
        self.cookiejar.set_cookie(Cookie(0, name, value, None, False, *scope, True, None, True, None, None, {}))

    def read(self, url: str, max_bytes: int, headers: dict[str, str] | None = None) -> bytes:
        """The start of a reply."""
        with self.translate_errors(url), self.urlopen(Request(url, headers=headers or {})) as response:
            return bytes(response.read(max_bytes))

    @contextmanager
    def translate_errors(self, url: str) -> Iterator[None]:
        """Turn yt-dlp's failures into ours."""
        try:
            yield
        except YoutubeDLError as error:
            cause = (getattr(error, "exc_info", None) or (None, error))[1]
            if response := getattr(getattr(cause, "cause", cause), "response", None):
                response.close()
            if isinstance(cause, OSError) and cause.errno:
                raise cause from None
            raise self.failure(url, f"{error} (caused by {type(cause).__name__})") from None

    def failure(self, url: str, complaint: str) -> SeehearError:
        if self.blocked:
            return self.blocked
        host = host_of(url)
        if refusal := next(filter(_REFUSAL.search, [complaint, *self.log.warnings]), None):
            return refused(host, self._tidied(refusal))
        if _UNREACHABLE.search(complaint):
            return SeehearError("site_unreachable", f"Cannot reach {host}: {self._tidied(complaint)}.")
        return SeehearError("url_failed", f"Cannot read a video from {host}: {self._tidied(complaint)}.")

    def _tidied(self, complaint: str) -> str:
        if self.access.bilibili_login:
            complaint = complaint.replace(self.access.bilibili_login, "…")
        complaint = _LOGIN_IN_URL.sub("", complaint)
        return quoted(_ADVICE_FOR_YT_DLP.sub("", complaint).removeprefix("ERROR: ")[:300])


def refused(host: str, reason: str) -> SeehearError:
    login = ", or set BILI_SESSDATA to the SESSDATA cookie of a login" if host.endswith("bilibili.com") else ""
    return SeehearError("site_refused", f"{host} refused the request: {reason}. Wait a few minutes{login}.")
