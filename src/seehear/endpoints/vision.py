"""The vision model in the settings."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from PIL import Image

from seehear.context import current_call, current_settings
from seehear.endpoints import chat
from seehear.endpoints.chat import Attachment, ChatReply, Part
from seehear.endpoints.client import Endpoint, EndpointError
from seehear.errors import ErrorCode, SeehearError, advise
from seehear.media.pictures import fit_size, to_picture

_KEY_VARIABLE = "SEEHEAR_VISION_API_KEY"
_OLLAMA_STEPS = (
    "For Ollama, run `ollama pull qwen2.5vl:3b`, `seehear config set vision_base_url http://localhost:11434/v1` "
    "and `seehear config set vision_model qwen2.5vl:3b`."
)
_STATUS_SECONDS = 2


@dataclass(frozen=True)
class EndpointStatus:
    """The state of the vision endpoint. `note` is a sentence for people: where the model is, or what to mend."""

    configured: bool
    ready: bool
    address: str
    model: str
    note: str


def has_vision_endpoint() -> bool:
    return bool(current_settings().vision_base_url)


def vision_endpoint() -> Endpoint:
    """Return the endpoint, once it is known to be set and allowed to see pictures."""
    settings = current_settings()
    if not settings.vision_base_url:
        instead = "Without one, video_read gives what is said, and with ocr the text on screen."
        raise SeehearError(
            ErrorCode.NO_VISION_ENDPOINT, "No vision endpoint is set." + advise(f"{_OLLAMA_STEPS} {instead}")
        )
    key = os.environ.get(_KEY_VARIABLE, "").strip()
    endpoint = Endpoint(settings.vision_base_url, "vision_base_url", _KEY_VARIABLE, key, settings.vision_model)
    endpoint.check_upload(settings.allow_uploads, "picture")
    if not settings.vision_model:
        raise SeehearError(
            ErrorCode.NO_VISION_ENDPOINT,
            f"No model is named for {endpoint.address}." + advise("Run `seehear config set vision_model NAME`."),
        )
    return endpoint


def ask_vision(parts: Sequence[Part | Image.Image], *, while_waiting: Callable[[], object] | None = None) -> ChatReply:
    """Ask the model about text and pictures. Put the question last: a server short of context drops the start.

    Pictures shrink to the setting `vision_long_edge`.
    """
    call = current_call()
    endpoint = vision_endpoint()
    settings = call.settings
    edge = settings.vision_long_edge
    try:
        return chat.ask(
            endpoint,
            settings.vision_model,
            [attach_image(part, edge) if isinstance(part, Image.Image) else part for part in parts],
            timeout=settings.vision_timeout_seconds,
            while_waiting=while_waiting or (lambda: call.progress("Asking {name}", name=settings.vision_model)),
        )
    except EndpointError as error:
        if error.code == ErrorCode.ENDPOINT_TIMEOUT:
            advice = "Lower vision_frames or vision_long_edge, or raise vision_timeout_seconds."
            raise EndpointError(error.code, f"{error.message} {advice}") from None
        raise


def attach_image(image: Image.Image, long_edge: int) -> Attachment:
    """Encode a picture as a JPEG no longer than `long_edge`."""
    return Attachment(to_picture(image.resize(fit_size(image.size, max_edge=long_edge), reducing_gap=2)).data)


def describe_vision_endpoint() -> EndpointStatus:
    """Say whether `video_analyze` can work. Only an endpoint on this machine is asked."""
    model = current_settings().vision_model
    try:
        endpoint = vision_endpoint()
    except SeehearError as error:
        return EndpointStatus(has_vision_endpoint(), False, "", model, error.message)
    ready = True
    note = f"{model} at {endpoint.address}, off this machine. It was not contacted."
    if endpoint.is_local:
        ready, note = _ask_for_model(endpoint, model)
    return EndpointStatus(True, ready, endpoint.address, model, note)


def _ask_for_model(endpoint: Endpoint, model: str) -> tuple[bool, str]:
    try:
        served = chat.list_served_models(endpoint, _STATUS_SECONDS)
    except EndpointError as error:
        return False, error.message
    # llama.cpp and others answer to any name, so a model that is not listed may still work.
    listed = model in served or f"{model}:latest" in served
    return True, f"{model} at {endpoint.address}" + ("." if listed else ", which answers but does not list that model.")
