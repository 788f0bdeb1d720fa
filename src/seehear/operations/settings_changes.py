"""Storing settings only after the features that use them have accepted their values."""

import logging
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from seehear.errors import ErrorCode, SeehearError
from seehear.settings import save_settings


def change_settings(changes: Mapping[str, Any]) -> None:
    """Store all the changes or none. None removes a setting.

    These checks run on saving alone, so that one bad value in the file costs only the calls that use it.
    """
    for name, value in changes.items():
        if name in _CHECKS and isinstance(value, str):
            try:
                _CHECKS[name](value.strip())
            except SeehearError as error:
                raise SeehearError(
                    ErrorCode.BAD_SETTINGS, f"{name} was not saved. {error.message}", cause=name
                ) from None
    save_settings(changes)


def _check_language(value: str) -> None:
    from seehear.text.languages import language_code

    language_code(value)


def _check_speech_model(value: str) -> None:
    from seehear.models import speech_model

    speech_model(value)


def _check_endpoint(name: str, value: str) -> None:
    from seehear.endpoints.client import Endpoint

    if value:
        Endpoint(value, name, "")


def _check_region(value: str) -> None:
    from seehear.regions import WindowName, parse_region
    from seehear.screen.backends import is_wayland
    from seehear.screen.display import open_capturer

    # A window may open later, and on Wayland the check would open a dialog.
    if isinstance(parse_region(value), WindowName) or is_wayland():
        return
    try:
        with open_capturer(value) as capturer:
            capturer.grab()
    except SeehearError as error:
        if error.code in (ErrorCode.OFF_SCREEN, ErrorCode.NO_MONITOR):
            raise
        logging.getLogger(__name__).debug("screen_region is saved without a look at the screen: %s", error)


_CHECKS: dict[str, Callable[[str], None]] = {
    "language": _check_language,
    "asr_model": _check_speech_model,
    "search_asr_model": _check_speech_model,
    "asr_base_url": partial(_check_endpoint, "asr_base_url"),
    "vision_base_url": partial(_check_endpoint, "vision_base_url"),
    "screen_region": _check_region,
}
