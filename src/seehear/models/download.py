"""Fetching one file: resumed by Range, verified, then moved into place."""

import hashlib
import logging
import os
import re
from collections.abc import Callable
from pathlib import Path

import httpx2

from seehear.endpoints.http import open_client
from seehear.errors import ErrorCode, SeehearError
from seehear.files import replace_file
from seehear.models.catalogue import ModelFile

_TIMEOUT = httpx2.Timeout(60, connect=5)
_MAX_ATTEMPTS_WITHOUT_PROGRESS = 3
_MAX_UNPINNED_BYTES = 20 * 1024**3

_log = logging.getLogger(__name__)


def download(url: str, file: ModelFile, target: Path, on_bytes: Callable[[int], None], token: str = "") -> None:
    """Fetch `file` to `target`. Raise `model_unreachable` without a connection, and other codes for a bad answer."""
    partial = target.with_name(target.name + ".part")
    partial.parent.mkdir(parents=True, exist_ok=True)
    if partial.exists() and partial.stat().st_size:
        try:
            return _complete(url, file, partial, target, on_bytes, token)
        except SeehearError as error:
            # A crash may have spoilt the bytes that were kept, which is no fault of the source.
            if error.code != ErrorCode.MODEL_CORRUPT:
                raise
            _log.debug("Fetching %s from its start: %s", file.name, error.message)
    return _complete(url, file, partial, target, on_bytes, token)


def _complete(
    url: str, file: ModelFile, partial: Path, target: Path, on_bytes: Callable[[int], None], token: str
) -> None:
    partial.touch()
    headers = {"Accept-Encoding": "identity"} | ({"Authorization": f"Bearer {token}"} if token else {})
    declared = None
    attempts = 0
    with open_client(timeout=_TIMEOUT, follow_redirects=True, headers=headers) as client:
        while declared is None:
            before = partial.stat().st_size
            try:
                declared = _fetch_rest(client, url, partial, file.size or _MAX_UNPINNED_BYTES, on_bytes)
            except (httpx2.HTTPError, httpx2.InvalidURL) as error:
                attempts = 0 if partial.stat().st_size > before else attempts + 1
                cannot_connect = isinstance(error, httpx2.ConnectError | httpx2.ConnectTimeout | httpx2.ProxyError)
                if cannot_connect or attempts >= _MAX_ATTEMPTS_WITHOUT_PROGRESS:
                    raise SeehearError(ErrorCode.MODEL_UNREACHABLE, _describe_failure(url, error)) from None
                _log.debug("Resuming %s after %s", file.name, type(error).__name__)
    _verify(partial, file.sha256 or declared, url)
    replace_file(partial, target)


def _describe_failure(url: str, error: Exception) -> str:
    """Name the host that failed. A mirror may redirect to the hub or its storage, which is then the one to blame."""
    reason = str(error) or type(error).__name__
    failed = str(error.request.url) if isinstance(error, httpx2.RequestError) else url
    return f"cannot reach {_name_route(url, failed)} ({reason})"


def _name_route(url: str, reached: str) -> str:
    asked = _read_host(url)
    answering = _read_host(reached)
    return asked if answering == asked else f"{answering} (to which {asked} redirects)"


def _fetch_rest(client: httpx2.Client, url: str, partial: Path, limit: int, on_bytes: Callable[[int], None]) -> str:
    """Append what is missing, and return the hash that the source declares."""
    # Asking for the last byte again keeps the range valid when the file is already whole.
    offset = max(partial.stat().st_size - 1, 0)
    with client.stream("GET", url, headers={"Range": f"bytes={offset}-"} if offset else {}) as response:
        if response.status_code == httpx2.codes.RANGE_NOT_SATISFIABLE:
            partial.unlink()
        if not response.is_success:
            code = ErrorCode.MODEL_ABSENT if response.status_code == httpx2.codes.NOT_FOUND else ErrorCode.MODEL_REFUSED
            raise SeehearError(code, f"{_name_route(url, str(response.url))} answered HTTP {response.status_code}")
        with partial.open("r+b") as output:
            output.seek(offset if response.status_code == httpx2.codes.PARTIAL_CONTENT else 0)
            output.truncate()
            for chunk in response.iter_bytes():
                output.write(chunk)
                on_bytes(output.tell())
                if output.tell() > limit:
                    break
            output.flush()
            os.fsync(output.fileno())
        if partial.stat().st_size > limit:
            partial.unlink()
            raise SeehearError(
                ErrorCode.TOO_LARGE, f"{_read_host(url)} sent more than the {limit:,} bytes allowed for the file"
            )
        return _read_declared_hash(response)


def _read_declared_hash(response: httpx2.Response) -> str:
    # The hub names a large file's SHA-256 on its redirect; the ETag of the storage behind it is something else.
    linked = [
        step.headers["x-linked-etag"] for step in (*response.history, response) if "x-linked-etag" in step.headers
    ]
    tag = linked[0] if linked else response.headers.get("etag", "")
    match = re.search(r"\b([0-9a-f]{64}|[0-9a-f]{40})\b", tag)
    return match[1] if match else ""


def _verify(partial: Path, expected: str, url: str) -> None:
    # The hub knows a small file by its git blob id.
    is_blob_id = len(expected) == 40
    digest = hashlib.sha1(b"blob %d\0" % partial.stat().st_size) if is_blob_id else hashlib.sha256()
    with partial.open("rb") as content:
        found = hashlib.file_digest(content, lambda: digest).hexdigest()
    if found != expected:
        partial.unlink()
        problem = "does not match its checksum" if expected else "came with no checksum"
        raise SeehearError(ErrorCode.MODEL_CORRUPT, f"the file from {_read_host(url)} {problem}, so it was deleted")


def _read_host(url: str) -> str:
    # Never the whole URL, which may hold a password.
    return url.partition("://")[2].partition("/")[0].rpartition("@")[2]
