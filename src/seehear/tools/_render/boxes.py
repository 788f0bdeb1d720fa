"""The argument that names a rectangle of a picture."""

from typing import Annotated, Any

from pydantic import BeforeValidator


def _join_numbers(value: Any) -> Any:
    return ",".join(map(str, value)) if isinstance(value, list | tuple) else value


BoxText = Annotated[str | None, BeforeValidator(_join_numbers)]
"""`x,y,w,h`, which may also be given as a list of four numbers."""
