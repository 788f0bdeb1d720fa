"""One question to a chat model, with pictures or a video."""

import base64
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from seehear.endpoints.client import Endpoint, EndpointError, request
from seehear.text.quoting import sanitize

_THINKING = re.compile(r"\A\s*<think>.*?(?:</think>|\Z)", re.DOTALL)
_TOO_MUCH = re.compile(
    r"context|too (?:long|large|big|many)|exceed|at most|out of memory|(?:one|1|single|multiple|multi).image"
    r"|more than one|maximum|超过|超出|过长",
    re.IGNORECASE,
)
_ONE_IMAGE = re.compile(r"\b(?:one|1|single|multiple|multi).image", re.IGNORECASE)


@dataclass(frozen=True)
class Attachment:
    """An encoded picture or video."""

    data: bytes = field(repr=False)
    mime_type: str = "image/jpeg"


Part = str | Attachment


def ask(
    endpoint: Endpoint, model: str, parts: Sequence[Part], *, timeout: float, while_waiting: Callable[[], object]
) -> str:
    """The model's answer to one message made of `parts`, in their order."""
    message = {"role": "user", "content": [_encoded(part) for part in parts]}
    body = {"model": model, "messages": [message], "stream": False}
    return request(endpoint, "/chat/completions", _answer_in, timeout=timeout, while_waiting=while_waiting, json=body)


def served_models(endpoint: Endpoint, timeout: float) -> list[str]:
    return request(endpoint, "/models", _model_names_in, timeout=timeout, method="GET", attempts=1)


def was_too_much(error: EndpointError) -> bool:
    """Whether a smaller request may pass. Servers say so only in words, each in its own."""
    about_content = error.code in ("endpoint_refused", "endpoint_failed")
    return error.status == 413 or (about_content and bool(_TOO_MUCH.search(error.detail)))


def takes_one_image(error: EndpointError) -> bool:
    return was_too_much(error) and bool(_ONE_IMAGE.search(error.detail))


def _encoded(part: Part) -> dict[str, Any]:
    if isinstance(part, str):
        return {"type": "text", "text": part.encode(errors="replace").decode()}
    kind = "video_url" if part.mime_type.startswith("video/") else "image_url"
    return {"type": kind, kind: {"url": f"data:{part.mime_type};base64,{base64.b64encode(part.data).decode()}"}}


def _answer_in(reply: Any) -> str | None:
    match reply:
        case {"choices": [{"message": {"content": str(text)}}, *_]}:
            pass
        case {"choices": [{"message": {"content": list(blocks)}}, *_]}:
            text = "".join(str(block.get("text") or "") for block in blocks if isinstance(block, dict))
        case _:
            return None
    return sanitize(_THINKING.sub("", text)).strip() or None


def _model_names_in(reply: Any) -> list[str]:
    match reply:
        case {"data": list(entries)}:
            return [str(entry.get("id")) for entry in entries if isinstance(entry, dict)]
    return []
