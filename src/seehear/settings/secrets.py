"""Keeping the credentials in a setting's URL out of what seehear prints."""

import re
from typing import TypeVar

T = TypeVar("T")

HIDDEN = "***"

_USER_INFO = re.compile(r"(?<=://).*(?=@)")
_QUERY_VALUE = re.compile(r"([?&][^=&]*=)[^&]+")


def hide_url_secrets(value: T) -> T | str:
    """Replace a URL's user name, password and query values with stars. Any other value stays as it is."""
    if not isinstance(value, str) or "://" not in value:
        return value
    return _QUERY_VALUE.sub(rf"\1{HIDDEN}", _USER_INFO.sub(HIDDEN, value))
