"""yt-dlp, set up so that every request and redirect passes the address check, and no page is endless."""

import io
import logging
import os
import re
import urllib.request
import urllib.response
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from http.cookiejar import Cookie
from typing import Any, NoReturn

from yt_dlp import YoutubeDL
from yt_dlp.networking import Request
from yt_dlp.networking._urllib import UrllibRH
from yt_dlp.networking.exceptions import RequestError
from yt_dlp.utils import YoutubeDLError
from yt_dlp.utils.networking import select_proxy
from yt_dlp.version import __version__ as YT_DLP_VERSION  # noqa: N812

from seehear.diagnostics import tolerate
from seehear.errors import ErrorCode, SeehearError
from seehear.sources.addresses import host_of, require_public, require_public_peer
from seehear.text.quoting import quoted

MAX_PLAYLIST_ENTRIES = 500
MAX_PAGE_BYTES = 16_000_000

_REFUSAL = re.compile(
    r"HTTP Error (?:401|403|412|429)|video info: (?:352|401|412)|rate limit|supporter-only|premium member"
    r"|only available for registered|sign in to|login required",
    re.IGNORECASE,
)
_UNREACHABLE = re.compile(r"TransportError|ProxyError|SSLError|CertificateVerifyError|timed out|Connection re")
_URL = re.compile(r"\w+://\S+")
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
    """A handler that urllib runs before each request, those that follow a redirect included."""

    handler_order = 0

    def __init__(self, session: "SiteClient", proxies: dict[str, str]) -> None:
        self._session = session
        self._proxies = proxies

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

    def data_request(self, request: urllib.request.Request) -> urllib.request.Request:
        self._session.is_guarded = True
        return request

    def watch_connections(self, handler: Any) -> None:
        """Have an HTTP handler check where each connection really leads, before it sends a request there."""
        do_open = handler.do_open

        def open_checked(make_connection: Callable[..., Any], request: urllib.request.Request, **options: Any) -> Any:
            def make_checked(*arguments: Any, **keywords: Any) -> Any:
                connection = make_connection(*arguments, **keywords)
                connection.connect = partial(self._connect, connection, connection.connect, request.full_url)
                return connection

            return do_open(make_checked, request, **options)

        handler.do_open = open_checked

    def _connect(self, connection: Any, connect: Callable[[], None], url: str) -> None:
        connect()
        if not (self._session.access.allow_private or select_proxy(url, self._proxies)):
            try:
                require_public_peer(url, connection.sock.getpeername()[0])
            except SeehearError as error:
                self._session.block(error)


class _PageLimit(urllib.request.BaseHandler):
    """A bound on pages, which yt-dlp reads and unpacks whole. Media are read in blocks, and pass."""

    handler_order = 0

    def __init__(self, session: "SiteClient") -> None:
        self._session = session

    def http_response(self, request: urllib.request.Request, response: Any) -> Any:
        read: Callable[..., bytes] = response.read

        def check(content: bytes) -> bytes:
            if len(content) > MAX_PAGE_BYTES:
                response.close()
                problem = f"A page from {host_of(request.full_url)} is larger than {MAX_PAGE_BYTES // 10**6} MB."
                self._session.block(SeehearError(ErrorCode.TOO_LARGE, f"{problem} Give the URL of the video itself."))
            return content

        def read_bounded(size: int | None = None) -> bytes:
            # Only a read without a size notices that a reply was cut off.
            return check(read(MAX_PAGE_BYTES + 1)) + read() if size is None else read(size)

        if not re.search("gzip|deflate", response.headers.get("Content-Encoding", "")):
            response.read = read_bounded
            return self._session.keep(response)
        with response:
            packed = read_bounded()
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
        logging.getLogger(__name__).debug("yt-dlp warns: %s", _URL.sub("URL", message))
        self.warnings.append(message)

    error = debug


class SiteClient(YoutubeDL):  # type: ignore[misc]
    """One visit, for one thread. It prints nothing and starts no ffmpeg, which would fetch unchecked."""

    def __init__(self, access: Access, *, audio_only: bool = False) -> None:
        self.access = access
        self.blocked: SeehearError | None = None
        self.is_guarded = False
        self.log = _Log()
        self._responses: list[Any] = []
        super().__init__(
            {
                "format": "bestaudio/best" if audio_only else "bestvideo*+bestaudio/best",
                # "lang" ranks a video's own audio above its dubs. H.264 is the quickest to decode.
                "format_sort": ["lang", "+size", "+br"]
                if audio_only
                else [f"res:{access.max_height}", "vcodec:h264", "lang"],
                # YouTube's pages need one. By itself, yt-dlp looks only for Deno.
                "js_runtimes": {name: {} for name in ("deno", "node", "bun", "quickjs")},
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
                check = _AddressCheck(session, proxies)
                for handler in opener.handlers:
                    if isinstance(handler, urllib.request.AbstractHTTPHandler):
                        check.watch_connections(handler)
                opener.add_handler(check)
                opener.add_handler(_PageLimit(session))
                return opener

        return super().build_request_director([CheckedRH])

    def urlopen(self, request: Any) -> Any:
        """Send a request, once the address check is seen to run. It hangs on a private hook that yt-dlp may rename."""
        if not self.is_guarded:
            super().urlopen("data:,").close()
        if not self.is_guarded:
            problem = f"yt-dlp {YT_DLP_VERSION} no longer lets seehear check addresses, so no URL is read."
            self.block(
                SeehearError(ErrorCode.URL_FAILED, f"{problem} Upgrade seehear, or go back to an earlier yt-dlp.")
            )
        return super().urlopen(request)

    def keep(self, response: Any) -> Any:
        """Close a response when the visit ends. yt-dlp drops some unclosed: refusals, and those that it unpacks."""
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
        """Set a cookie that goes to bilibili.com and its subdomains, over https only."""
        scope = (".bilibili.com", True, True, "/", True)
        self.cookiejar.set_cookie(Cookie(0, name, value, None, False, *scope, True, None, True, None, None, {}))

    def read(self, url: str, max_bytes: int, headers: dict[str, str] | None = None) -> bytes:
        """Return the start of a reply."""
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
            raise self.explain_failure(url, f"{error} (caused by {type(cause).__name__})") from None

    def explain_failure(self, url: str, complaint: str) -> SeehearError:
        if self.blocked:
            return self.blocked
        host = host_of(url)
        if refusal := next(filter(_REFUSAL.search, [complaint, *self.log.warnings]), None):
            return make_refusal(host, self._clean_complaint(refusal))
        if _UNREACHABLE.search(complaint):
            return SeehearError(ErrorCode.SITE_UNREACHABLE, f"Cannot reach {host}: {self._clean_complaint(complaint)}.")
        return SeehearError(
            ErrorCode.URL_FAILED,
            f"Cannot read a video from {host}: {self._clean_complaint(complaint)}.{self._advise()}",
        )

    def _advise(self) -> str:
        lacks_runtime = any("JavaScript runtime" in warning for warning in self.log.warnings)
        return " Some YouTube videos need a JavaScript runtime: install Deno or Node.js." if lacks_runtime else ""

    def _clean_complaint(self, complaint: str) -> str:
        if self.access.bilibili_login:
            complaint = complaint.replace(self.access.bilibili_login, "…")
        complaint = _LOGIN_IN_URL.sub("", complaint)
        return quoted(_ADVICE_FOR_YT_DLP.sub("", complaint).removeprefix("ERROR: ")[:300])


def make_refusal(host: str, reason: str) -> SeehearError:
    login = ", or set BILI_SESSDATA to the SESSDATA cookie of a login" if host.endswith("bilibili.com") else ""
    return SeehearError(ErrorCode.SITE_REFUSED, f"{host} refused the request: {reason}. Wait a few minutes{login}.")
