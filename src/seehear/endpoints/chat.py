"""One question to a chat model, with pictures or a video."""

import base64
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from seehear.endpoints.client import Endpoint, EndpointError, request
from seehear.errors import ErrorCode
from seehear.text.quoting import sanitize

_THINKING = re.compile(r"\A\s*<think>.*?(?:</think>|\Z)", re.DOTALL)
_TOO_MUCH = re.compile(
    r"context|too (?:long|large|big|many)|exceed|at most|out of memory|(?:one|1|single|multiple|multi).image"
    r"|more than one|maximum|超过|超出|过长",
    re.IGNORECASE,
)
_CONTEXT_SIZES = re.compile(r"\(([1-9]\d{0,8}) tokens\) exceeds the available context size \(([1-9]\d{0,8}) tokens\)")
_OLLAMA_CONTEXT = 4096
_OLLAMA_IMAGE_TOKENS = 768
_FEWEST_IMAGE_TOKENS = 48
_ONE_IMAGE = re.compile(r"\b(?:one|1|single|multiple|multi).image", re.IGNORECASE)


@dataclass(frozen=True)
class Attachment:
    """An encoded picture or video."""

    data: bytes = field(repr=False)
    mime_type: str = "image/jpeg"


Part = str | Attachment


@dataclass(frozen=True)
class ChatReply:
    """A model's answer. `prompt_tokens` is how much of the message it was given, if the server says."""

    text: str
    prompt_tokens: int | None = None
    is_from_ollama: bool = False

    def missed_images(self, count: int) -> bool:
        """Tell whether the server may have dropped some of `count` images, as some do without an error."""
        if self.prompt_tokens is None or count < 2:
            return False
        # Ollama reckons this much for an image, and drops those that do not fit from the start of the message.
        overflowed = self.prompt_tokens <= _OLLAMA_CONTEXT < count * _OLLAMA_IMAGE_TOKENS
        return (
            self.is_from_ollama and overflowed
        ) or _FEWEST_IMAGE_TOKENS <= self.prompt_tokens < count * _FEWEST_IMAGE_TOKENS


def ask(
    endpoint: Endpoint, model: str, parts: Sequence[Part], *, timeout: float, while_waiting: Callable[[], object]
) -> ChatReply:
    """Return the model's answer to one message made of `parts`, in their order."""
    message = {"role": "user", "content": [_encode_part(part) for part in parts]}
    body = {"model": model, "messages": [message], "stream": False}
    return request(endpoint, "/chat/completions", _read_answer, timeout=timeout, while_waiting=while_waiting, json=body)


def list_served_models(endpoint: Endpoint, timeout: float) -> list[str]:
    return request(endpoint, "/models", _read_model_names, timeout=timeout, method="GET", attempts=1)


def was_too_much(error: EndpointError) -> bool:
    """Tell whether a smaller request may pass. Servers say so only in words, each in its own."""
    about_content = error.code in (ErrorCode.ENDPOINT_REFUSED, ErrorCode.ENDPOINT_FAILED)
    return error.status == 413 or (about_content and bool(_TOO_MUCH.search(error.detail)))


def read_overflow(error: EndpointError) -> float | None:
    """Return how many times its context a refused request was, where llama.cpp or Ollama gives both sizes."""
    sizes = _CONTEXT_SIZES.search(error.detail)
    return int(sizes[1]) / int(sizes[2]) if sizes else None


def takes_one_image(error: EndpointError) -> bool:
    return was_too_much(error) and bool(_ONE_IMAGE.search(error.detail))


def _encode_part(part: Part) -> dict[str, Any]:
    if isinstance(part, str):
        return {"type": "text", "text": part.encode(errors="replace").decode()}
    kind = "video_url" if part.mime_type.startswith("video/") else "image_url"
    return {"type": kind, kind: {"url": f"data:{part.mime_type};base64,{base64.b64encode(part.data).decode()}"}}


def _read_answer(reply: Any) -> ChatReply | None:
    match reply:
        case {"choices": [{"message": {"content": str(text)}}, *_]}:
            pass
        case {"choices": [{"message": {"content": list(blocks)}}, *_]}:
            text = "".join(str(block.get("text") or "") for block in blocks if isinstance(block, dict))
        case _:
            return None
    if not (answer := sanitize(_THINKING.sub("", text)).strip()):
        return None
    match reply:
        case {"usage": {"prompt_tokens": int(tokens)}}:
            return ChatReply(answer, tokens, reply.get("system_fingerprint") == "fp_ollama")
    return ChatReply(answer)


def _read_model_names(reply: Any) -> list[str]:
    match reply:
        case {"data": list(entries)}:
            return [str(entry.get("id")) for entry in entries if isinstance(entry, dict)]
    return []
