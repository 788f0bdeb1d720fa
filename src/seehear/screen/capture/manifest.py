"""The list of a capture's frames, kept beside them as `manifest.json`."""

from datetime import datetime
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from seehear.errors import ErrorCode, SeehearError
from seehear.geometry import Rect

MANIFEST_NAME = "manifest.json"
_MAX_BYTES = 4_000_000
# A manifest cannot point outside its folder.
_BARE_NAME = r"^\w[\w-]*\.jpg$"


class _Record(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)


class ManifestFrame(_Record):
    time: float = Field(ge=0)
    """Seconds since the first frame."""
    file: str = Field(pattern=_BARE_NAME)
    width: int = Field(gt=0)
    height: int = Field(gt=0)
    area: Rect
    """The x, y, width and height on the desktop that the frame shows."""
    unchanged: bool = False
    """Whether it equals the frame before."""
    original: str | None = Field(default=None, pattern=_BARE_NAME)
    """The same picture at true size, kept for reading its text."""


class Manifest(_Record):
    version: Literal[1] = 1
    created_at: datetime
    region: str
    subject: str = "the screen"
    fps: float
    """The rate aimed at, or 0 for one shot."""
    notes: tuple[str, ...] = ()
    gap: str | None = None
    """Why part of the time has no frames, if so."""
    frames: tuple[ManifestFrame, ...] = Field(min_length=1)


def read_manifest(path: Path) -> Manifest:
    with path.open("rb") as file:
        content = file.read(_MAX_BYTES)
    try:
        return Manifest.model_validate_json(content)
    except ValidationError as error:
        newer = error.errors()[0]["loc"] == ("version",)
        cause = "comes from a newer seehear" if newer else "is not a capture manifest, or is damaged"
        raise SeehearError(
            ErrorCode.BAD_MANIFEST, f"{path} {cause}. Give the manifest that screen_capture named."
        ) from None
