from pydantic import Field

from seehear.settings.group import Group


class ScreenSettings(Group):
    """Screen"""

    screen_enabled: bool | None = Field(
        None,
        description="On lets agents see the screen. Unset, only your own commands can. Off refuses every capture and "
        "ends running ones.",
    )
    screen_audio_enabled: bool = Field(False, description="Let recordings hold the microphone and the system's sound.")
    screen_region: str = Field(
        "full", description="The region to capture when a call names none. Agents see nothing outside it."
    )
    screen_process: str = Field("", description="With a `window:` default region, the process that owns the window.")
    screen_fps: float = Field(5, ge=1, le=30, description="Frames a second in a capture.")
    screen_seconds: float = Field(0, ge=0, le=30, description="Length of a capture. 0 is one shot.")
    screen_width: int = Field(1280, ge=0, description="Width of captured frames. 0 is the true size.")
    screen_mouse: bool = Field(False, description="Draw the pointer in captures.")
    screen_keep: int = Field(30, ge=1, description="How many captures, and how many ended watches, are kept.")
    screen_keep_days: float = Field(7, ge=0.01, description="Captures and ended watches are deleted at this age.")
