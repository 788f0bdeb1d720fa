"""The one way to make an HTTP client, which follows the user's proxy settings."""

import urllib.request
from typing import Any

import httpx2
from socksio import SOCKSError


def open_client(*, use_proxies: bool = True, **options: Any) -> httpx2.Client:
    """Return a client with httpx's `options`. A proxy setting that is unusable fails as a `ProxyError` on use."""
    return httpx2.Client(transport=_ProxyChooser(use_proxies), trust_env=False, **options)


class _ProxyChooser(httpx2.BaseTransport):
    """A transport that reads only the proxy setting that a request needs.

    httpx builds all of them at once, so that one it cannot use, such as GNOME's `socks://`, stops every request.
    """

    def __init__(self, use_proxies: bool) -> None:
        self._proxies = urllib.request.getproxies() if use_proxies else {}
        self._transports: dict[str | None, httpx2.HTTPTransport] = {}

    def handle_request(self, request: httpx2.Request) -> httpx2.Response:
        scheme = next((scheme for scheme in (request.url.scheme, "all") if scheme in self._proxies), None)
        if scheme and urllib.request.proxy_bypass(request.url.netloc.decode()):
            scheme = None
        if scheme not in self._transports:
            self._transports[scheme] = self._build_transport(scheme)
        try:
            return self._transports[scheme].handle_request(request)
        except SOCKSError:
            raise httpx2.ProxyError(f"{scheme}_proxy does not answer as a SOCKS5 proxy") from None

    def close(self) -> None:
        for transport in self._transports.values():
            transport.close()

    def _build_transport(self, scheme: str | None) -> httpx2.HTTPTransport:
        proxy = scheme and self._proxies[scheme].strip().replace("socks://", "socks5://", 1)
        try:
            return httpx2.HTTPTransport(proxy=f"http://{proxy}" if proxy and "://" not in proxy else proxy or None)
        except (ValueError, httpx2.InvalidURL):
            # Never the value, which may hold a password.
            raise httpx2.ProxyError(f"{scheme}_proxy is not an http://, https:// or socks5:// address") from None
        except OSError as error:
            raise httpx2.ConnectError(f"SSL_CERT_FILE or SSL_CERT_DIR cannot be read: {error}") from None
