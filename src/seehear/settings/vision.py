from typing import Literal

from pydantic import Field

from seehear.settings.group import Group


class VisionSettings(Group):
    """Vision and on-screen text"""

    vision_base_url: str = Field("", description="An OpenAI-compatible endpoint with a vision model.")
    vision_model: str = Field("", description="The model to ask there.")
    vision_route: Literal["auto", "frames", "sheet", "video"] = Field(
        "auto",
        description="What is sent. `auto` is frames on this machine (sheets for Ollama) and the video elsewhere.",
    )
    vision_frames: int = Field(16, ge=1, le=256, description="The most frames in one request.")
    vision_long_edge: int = Field(448, ge=64, le=1568, description="The longer side of those frames, in pixels.")
    vision_part_seconds: float = Field(160, ge=1, description="A longer range is gone through in parts.")
    vision_max_parts: int = Field(24, ge=1, description="The most parts for one question. 1 never splits a video.")
    vision_timeout_seconds: float = Field(600, gt=0, description="How long one request may take.")
    ocr: bool = Field(False, description="Add each frame's text in every tool that can.")
    ocr_stills: bool = Field(False, description="Add it only in `video_frames` and the screen tools.")
