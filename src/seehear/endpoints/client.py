"""Where an endpoint is, whether media may go there, and a request with bounded retries."""

import ipaddress
import json
import logging
import re
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from dataclasses import dataclass, field
from typing import Any, TypeVar

import httpx2
from tenacity import RetryCallState, Retrying, before_sleep_log, retry_if_exception_type, stop_after_attempt

from seehear.endpoints.http import open_client
from seehear.errors import ErrorCode, SeehearError, advise
from seehear.text.quoting import quoted

T = TypeVar("T")

ATTEMPTS = 3
_CONNECT_SECONDS = 5
_FIRST_PAUSE_SECONDS = 0.5
_LONGEST_PAUSE_SECONDS = 20
_MIN_KEY_CHARACTERS = 12
_MAX_REPLY_BYTES = 32 * 1024**2
_CLOUD_TAG = re.compile(r":(.*-)?cloud\s*$", re.IGNORECASE)
_RETRYABLE_STATUSES = (408, 429, 500, 502, 503, 504, 529)


class EndpointError(SeehearError):
    """A failed request. `status` and `detail` are the server's HTTP status and its own words, where it gave any."""

    status = 0
    detail = ""


class _RetryableError(EndpointError):
    """A failure that another attempt may not meet."""

    retry_after = 0.0


@dataclass(frozen=True)
class Endpoint:
    """A server. `setting` and `key_variable` are what an error tells the user to change."""

    base_url: str
    setting: str
    key_variable: str
    api_key: str = field(default="", repr=False)
    model: str = ""

    def __post_init__(self) -> None:
        if _parse_url(self.base_url) is None:
            raise SeehearError(
                ErrorCode.BAD_SETTINGS, f"{self.setting} is not a URL such as http://localhost:11434/v1."
            )
        if not (self.api_key.isascii() and self.api_key.isprintable()):
            raise SeehearError(
                ErrorCode.BAD_SETTINGS, f"{self.key_variable} holds characters that no key has. Copy it again."
            )

    @property
    def is_local(self) -> bool:
        """Whether its model runs on this machine. Ollama passes those with a cloud tag on to its own service."""
        return self.is_loopback and not _CLOUD_TAG.search(self.model)

    @property
    def is_loopback(self) -> bool:
        """Whether its host is this machine. No name is looked up."""
        host = httpx2.URL(self.base_url).host
        try:
            return ipaddress.ip_address(host).is_loopback or host == "0.0.0.0"
        except ValueError:
            return host == "localhost"

    @property
    def address(self) -> str:
        """The URL without the password or key that it may hold."""
        url = httpx2.URL(self.base_url)
        return f"{url.scheme}://{url.netloc.decode()}{url.path}".rstrip("/")

    def check_upload(self, allow_uploads: bool, what: str) -> None:
        """Refuse to let `what`, such as "audio", leave this machine without the user's consent."""
        if not (self.is_local or allow_uploads):
            remote = f"The cloud model {self.model}" if self.is_loopback else f"{self.setting} ({self.address})"
            raise SeehearError(
                ErrorCode.UPLOADS_NOT_ALLOWED,
                f"{remote} is not on this machine, so no {what} was sent."
                + advise("The user can allow it with `seehear config set allow_uploads true`."),
            )


def _parse_url(url: str) -> httpx2.URL | None:
    # The parser that judges the host must be the one that connects to it.
    try:
        parsed = httpx2.URL(url)
    except (httpx2.InvalidURL, ValueError):
        return None
    # A password with a slash in it may read as a port and a path, which are shown.
    is_misread = parsed.port is not None and not parsed.userinfo and "@" in url
    is_whole = parsed.scheme in ("http", "https") and parsed.host and "%" not in parsed.host
    return parsed if is_whole and (parsed.port or 0) < 65536 and not is_misread else None


def request(
    endpoint: Endpoint,
    path: str,
    read: Callable[[Any], T | None],
    *,
    timeout: float,
    while_waiting: Callable[[], object] = lambda: None,
    method: str = "POST",
    attempts: int = ATTEMPTS,
    **body: Any,
) -> T:
    """Send `body` (httpx's `json`, or `data` and `files` as bytes) and give the JSON reply to `read`.

    A reply for which `read` returns None is empty. That, a broken connection, a rate limit and a server's fault
    are tried again. A time-out is not, since the server may still be working. `while_waiting` runs every second.
    """

    def attempt() -> T:
        reply = _wait_for(lambda: _exchange(endpoint, method, path, timeout, body), timeout, while_waiting)
        if reply is None:
            raise _make_timeout_error(endpoint, timeout)
        return _read_content(endpoint, reply, read)

    retrying = Retrying(
        retry=retry_if_exception_type(_RetryableError),
        stop=stop_after_attempt(attempts),
        wait=_choose_pause,
        before_sleep=before_sleep_log(logging.getLogger(__name__), logging.DEBUG),
        reraise=True,
    )
    return retrying(attempt)


def _choose_pause(state: RetryCallState) -> float:
    asked: float = getattr(state.outcome and state.outcome.exception(), "retry_after", 0.0)
    return min(max(asked, _FIRST_PAUSE_SECONDS * 2.0 ** (state.attempt_number - 1)), _LONGEST_PAUSE_SECONDS)


def _wait_for(work: Callable[[], T], timeout: float, while_waiting: Callable[[], object]) -> T | None:
    """Return the result of `work`, or None after `timeout`. A daemon thread lets Ctrl+C end the wait."""
    outcome: Future[T] = Future()

    def run() -> None:
        try:
            outcome.set_result(work())
        except Exception as error:
            outcome.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    deadline = time.monotonic() + timeout
    while (left := deadline - time.monotonic()) > 0:
        while_waiting()
        if wait([outcome], min(left, 1)).done:
            return outcome.result()
    return None


@dataclass(frozen=True)
class _EndpointReply:
    status: int
    retry_after: float
    body: bytes


def _exchange(
    endpoint: Endpoint, method: str, path: str, timeout: float, body: dict[str, Any]
) -> _EndpointReply | None:
    base = httpx2.URL(endpoint.base_url)
    # People paste the whole URL, and Windows cannot connect to the 0.0.0.0 that servers print.
    url = base.copy_with(
        path=base.path.rstrip("/").removesuffix(path) + path, host="127.0.0.1" if base.host == "0.0.0.0" else base.host
    )
    headers = {"Authorization": f"Bearer {endpoint.api_key}"} if endpoint.api_key else {}
    deadline = time.monotonic() + timeout
    try:
        # A proxy or a redirect would take the media somewhere that the user did not name.
        with (
            open_client(use_proxies=not endpoint.is_loopback, follow_redirects=False, headers=headers) as client,
            client.stream(method, url, timeout=httpx2.Timeout(timeout, connect=_CONNECT_SECONDS), **body) as response,
        ):
            received = bytearray()
            for chunk in response.iter_bytes():
                received += chunk
                if time.monotonic() > deadline:
                    return None
                if len(received) > _MAX_REPLY_BYTES:
                    raise EndpointError(ErrorCode.ENDPOINT_BAD_REPLY, f"{endpoint.address} sent a reply of over 32 MB.")
            pause = response.headers.get("retry-after", "")
            return _EndpointReply(response.status_code, float(pause) if pause.isdecimal() else 0.0, bytes(received))
    except (httpx2.ReadTimeout, httpx2.WriteTimeout):
        return None
    except (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.ProxyError) as error:
        raise _RetryableError(
            ErrorCode.ENDPOINT_UNREACHABLE,
            f"Cannot connect to {endpoint.address} ({error}). Start the server, or change {endpoint.setting}.",
        ) from None
    except httpx2.HTTPError as error:
        raise _RetryableError(
            ErrorCode.ENDPOINT_FAILED,
            f"{endpoint.address} broke off the connection ({type(error).__name__}). See its log.",
        ) from None


def _make_timeout_error(endpoint: Endpoint, timeout: float) -> EndpointError:
    return EndpointError(ErrorCode.ENDPOINT_TIMEOUT, f"{endpoint.address} gave no answer within {timeout:g} s.")


def _read_content(endpoint: Endpoint, reply: _EndpointReply, read: Callable[[Any], T | None]) -> T:
    try:
        document = json.loads(reply.body)
    except (ValueError, RecursionError):
        document = None
    # Some servers report a failure under status 200.
    complaint = document.get("error") if isinstance(document, dict) else None
    if complaint or not httpx2.codes.is_success(reply.status):
        words = complaint.get("message", complaint) if isinstance(complaint, dict) else complaint
        raise _make_refusal(endpoint, reply, str(words or reply.body[:2000].decode(errors="replace")))
    if document is None and reply.body.strip():
        raise EndpointError(
            ErrorCode.ENDPOINT_BAD_REPLY, f"{endpoint.address} did not answer in JSON. {_advise_on_base_url(endpoint)}"
        )
    if document is None or (content := read(document)) is None:
        raise _RetryableError(
            ErrorCode.ENDPOINT_EMPTY, f"{endpoint.address} returned an empty answer. Try another model."
        )
    return content


def _advise_on_base_url(endpoint: Endpoint) -> str:
    return f"Check {endpoint.setting}, which ends in /v1 for most servers."


def _make_refusal(endpoint: Endpoint, reply: _EndpointReply, detail: str) -> EndpointError:
    url = httpx2.URL(endpoint.base_url)
    url_secrets = [url.password, *(value for value in url.params.values() if len(value) >= _MIN_KEY_CHARACTERS)]
    for secret in filter(None, [endpoint.api_key, *url_secrets]):
        detail = detail.replace(secret, "[key]")
    if reply.status in (401, 403):
        code = ErrorCode.ENDPOINT_UNAUTHORIZED
        advice = f"Set {endpoint.key_variable} to a key that it accepts."
    elif reply.status == 429:
        code = ErrorCode.ENDPOINT_RATE_LIMITED
        advice = "Its rate limit is reached. Wait, then call again."
    elif reply.status == 404 or httpx2.codes.is_redirect(reply.status):
        code = ErrorCode.ENDPOINT_NOT_FOUND
        advice = f"{_advise_on_base_url(endpoint)} Check the model's name too."
    else:
        code = ErrorCode.ENDPOINT_FAILED if reply.status >= 500 else ErrorCode.ENDPOINT_REFUSED
        advice = ""
    said = f": {quoted(detail[:300])}" if detail.strip() else ""
    message = f"{endpoint.address} answered HTTP {reply.status}{said}. {advice}".strip()
    error = EndpointError(code, message)
    if reply.status in _RETRYABLE_STATUSES:
        error = _RetryableError(code, message)
        error.retry_after = reply.retry_after
    error.status = reply.status
    error.detail = detail
    return error
