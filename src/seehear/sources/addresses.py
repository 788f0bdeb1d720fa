"""Which URLs may be fetched."""

import ipaddress
import socket
from urllib.parse import urlsplit

from seehear.errors import ErrorCode, SeehearError, advise

Address = ipaddress.IPv4Address | ipaddress.IPv6Address

_NAT64 = ipaddress.ip_network("64:ff9b::/96")
_LOCAL_ENDINGS = ("arpa", "corp", "home", "internal", "lan", "local", "localdomain", "localhost")
# Proxies such as Clash answer every look-up from these ranges and route by name. The IPv6 ones are mihomo's,
# Clash Verge's and sing-box's, and no real network is numbered from them.
_PROXY_PLACEHOLDERS = tuple(
    map(ipaddress.ip_network, ("198.18.0.0/15", "fdfe:dcba:9876::/48", "2001:2::/48", "fc00::/18"))
)


def is_private(address: Address) -> bool:
    """Tell whether an address is anything but one host on the public internet."""
    if isinstance(address, ipaddress.IPv6Address):
        translated = ipaddress.IPv4Address(address.packed[-4:]) if address in _NAT64 else None
        address = address.ipv4_mapped or address.sixtofour or translated or address
    return not address.is_global or address.is_multicast


def host_of(url: str) -> str:
    """Return the host of an http(s) URL. Any other URL is refused."""
    try:
        parts = urlsplit(url)
        host = parts.hostname
        _ = parts.port
    except ValueError as error:
        raise SeehearError(ErrorCode.BAD_URL, f"That is not a valid URL: {error}.") from None
    if parts.scheme not in ("http", "https"):
        raise SeehearError(ErrorCode.BAD_URL, f"Only http and https URLs can be read, not {parts.scheme}:.")
    if not host:
        raise SeehearError(ErrorCode.BAD_URL, "That URL names no host.")
    return host


def require_public(url: str, *, look_up: bool) -> None:
    """Refuse a URL that leads to this machine or its network. Behind a proxy, a name is judged by its form alone.

    Looking it up here would show it to the very resolver that the proxy avoids, whose answers may be forged.
    """
    host = host_of(url).rstrip(".")
    if literal := _parse_address(host):
        private = is_private(literal)
    elif "." not in host or host.rpartition(".")[2] in _LOCAL_ENDINGS:
        private = True
    else:
        private = look_up and any(map(_is_private_answer, _resolve(host)))
    if private:
        raise _make_refusal(host)


def require_public_peer(url: str, peer: str) -> None:
    """Refuse a connection that reached a private address, as it does if a name's answer changed after its check."""
    if _is_private_answer(ipaddress.ip_address(peer)):
        raise _make_refusal(host_of(url))


def _is_private_answer(address: Address) -> bool:
    return is_private(address) and not any(address in network for network in _PROXY_PLACEHOLDERS)


def _make_refusal(host: str) -> SeehearError:
    return SeehearError(
        ErrorCode.PRIVATE_URL,
        f"{host} is a loopback or private address."
        + advise("To allow it, run `seehear config set allow_private_urls true`."),
    )


def _parse_address(host: str) -> Address | None:
    try:
        return ipaddress.ip_address(host)
    except ValueError:
        pass
    try:
        # Resolvers also take forms such as 127.1 and 2130706433.
        return ipaddress.IPv4Address(socket.inet_aton(host))
    except (OSError, ValueError):
        return None


def _resolve(host: str) -> list[Address]:
    try:
        return [ipaddress.ip_address(found[4][0]) for found in socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)]
    except (OSError, UnicodeError):
        raise SeehearError(
            ErrorCode.SITE_UNREACHABLE, f"Cannot find the host {host}. Check the URL and the network."
        ) from None
