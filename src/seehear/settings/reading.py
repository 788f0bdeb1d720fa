from typing import Literal

from pydantic import Field

from seehear.settings.group import Group


class ReadingSettings(Group):
    """Reading video"""

    frames: int = Field(12, ge=0, le=40, description="Frames that `video_read` takes.")
    width: int = Field(960, ge=0, description="Width of saved frames. 0 is the original size.")
    columns: int = Field(4, ge=1, le=20, description="Tiles in a row of the contact sheet.")
    tile_width: int = Field(320, ge=64, le=1568, description="Width of a tile on the contact sheet.")
    burnt_in: Literal["auto", "on", "off"] = Field(
        "auto", description="Read subtitles that are part of the picture. `auto` does where a video has no others."
    )
    images: bool = Field(True, description="Attach pictures to results. Turn it off for a model that takes none.")
