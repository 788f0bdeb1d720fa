"""Waking Claude Code with a channel notification. Channels can lose events, so the notices stay queued."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import anyio
from anyio import to_thread
from mcp import types
from mcp.server.context import CallNext, HandlerResult, ServerRequestContext

from seehear.diagnostics import tolerate
from seehear.notices import pending_notices

CAPABILITIES: dict[str, dict[str, Any]] = {"claude/channel": {}}

_POLL_SECONDS = 0.5


def refuse_discovery(message: str) -> str | None:
    """Return the reply that makes Claude Code fall back on the handshake, if this is its `server/discover`.

    It takes no channel from a server that it discovered. The SDK must not see that request, since the first one
    settles a connection's protocol.
    """
    if "discover" in message:
        with tolerate(ValueError, LookupError, TypeError):
            request = json.loads(message)
            client = request["params"]["_meta"][types.CLIENT_INFO_META_KEY]["name"]
            if (request["method"], client) == ("server/discover", "claude-code"):
                error = {"code": types.METHOD_NOT_FOUND, "message": "Use initialize, which can carry a channel."}
                return json.dumps({"jsonrpc": "2.0", "id": request["id"], "error": error})
    return None


class Channel:
    """Server middleware that learns whether the client is Claude Code, and a task that then forwards notices."""

    def __init__(self, session: str, send: Callable[[str], object]) -> None:
        self._session = session
        self._send = send
        self._wanted = anyio.Event()

    async def __call__(self, ctx: ServerRequestContext[Any, Any], call_next: CallNext) -> HandlerResult:
        # Only the handshake protocols can carry the notification.
        if ctx.method == "initialize" and "claude" in str((ctx.params or {}).get("clientInfo")).lower():
            self._wanted.set()
        return await call_next(ctx)

    async def forward(self) -> None:
        await self._wanted.wait()
        sent: set[Path] = set()
        while True:
            await anyio.sleep(_POLL_SECONDS)
            notices = [
                notice for notice in await to_thread.run_sync(pending_notices) if notice.session == self._session
            ]
            for notice in notices:
                if notice.path not in sent:
                    params = {"content": notice.wake_text, "meta": {"topic": notice.topic}}
                    message = {"jsonrpc": "2.0", "method": "notifications/claude/channel", "params": params}
                    await to_thread.run_sync(self._send, json.dumps(message))
            sent = {notice.path for notice in notices}
