"""What keeps other machines, other users and other sites away from a server on loopback."""

import ipaddress
import secrets

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_LOOPBACK_NAMES = ("127.0.0.1", "localhost", "[::1]")
_SAFETY_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; media-src 'self'; "
        "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
        "require-trusted-types-for 'script'"
    ),
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


def new_token() -> str:
    return secrets.token_urlsafe(32)


class Guard:
    """A gate that admits a request from this machine, addressed to this server, that has the token.

    The token comes as a bearer or as `?token=`. A browser cannot add a header to a script, a picture or a video, so
    `?token=` also earns a cookie. Browsers send cookies to every port of a host. It is therefore a lesser secret, good
    only for reading `cookie_folders`: the first parts of paths, where "" is the root.
    """

    def __init__(self, app: ASGIApp, token: str, *, cookie_folders: tuple[str, ...] = ()) -> None:
        self._app = app
        self._token = token
        self._cookie_folders = cookie_folders
        self._cookie = new_token()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http":
            await self._answer(scope, receive, send)
        elif scope["type"] == "lifespan":
            await self._app(scope, receive, send)
        else:
            await send({"type": "websocket.close"})

    async def _answer(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = HTTPConnection(scope)
        refusal = self._find_refusal(request)
        earns_cookie = not refusal and self._cookie_folders and _matches(request.query_params.get("token"), self._token)

        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(_SAFETY_HEADERS)
                headers.setdefault("Cache-Control", "no-store")
                if earns_cookie:
                    headers.append("Set-Cookie", f"{_cookie_name(request)}={self._cookie}; HttpOnly; SameSite=Lax")
            await send(message)

        await (refusal or self._app)(scope, receive, send_guarded)

    def _find_refusal(self, request: HTTPConnection) -> PlainTextResponse | None:
        if not request.client or not ipaddress.ip_address(request.client.host).is_loopback:
            return PlainTextResponse("seehear answers this machine only.\n", 403)
        host = request.headers.get("host", "").lower()
        if host not in _list_own_hosts(_port(request)):
            return PlainTextResponse("The Host header names another server. Use the address that was printed.\n", 403)
        if request.headers.get("origin", f"http://{host}") != f"http://{host}":
            return PlainTextResponse("seehear does not answer pages of another origin.\n", 403)
        if not self._has_token(request) and not self._has_cookie(request):
            return PlainTextResponse(
                "The token is missing or out of date. Use the address that seehear printed when it started.\n"
                "令牌缺失或已过期。请使用 seehear 启动时显示的地址。\n",
                401,
                {"WWW-Authenticate": "Bearer"},
            )
        return None

    def _has_token(self, request: HTTPConnection) -> bool:
        scheme, _, bearer = request.headers.get("authorization", "").partition(" ")
        return _matches(bearer if scheme.lower() == "bearer" else request.query_params.get("token"), self._token)

    def _has_cookie(self, request: HTTPConnection) -> bool:
        return (
            request.scope["method"] in ("GET", "HEAD")
            and request.scope["path"].removeprefix("/").partition("/")[0] in self._cookie_folders
            and _matches(request.cookies.get(_cookie_name(request)), self._cookie)
        )


def _matches(given: str | None, secret: str) -> bool:
    return given is not None and secrets.compare_digest(given.encode(errors="replace"), secret.encode())


def _port(request: HTTPConnection) -> int:
    return int(request.scope["server"][1])


def _list_own_hosts(port: int) -> list[str]:
    # Browsers leave the default port out.
    return [f"{name}:{port}" for name in _LOOPBACK_NAMES] + (list(_LOOPBACK_NAMES) if port == 80 else [])


def _cookie_name(request: HTTPConnection) -> str:
    return f"seehear-{_port(request)}"
