from typing import Literal

from pydantic import Field

from seehear.settings.group import Group


class SoundSettings(Group):
    """Listening"""

    listen_mode: Literal["single", "split"] = Field("single", description="`split` offers four MCP tools for `listen`.")
    listen_events: bool = Field(True, description="Let `listen` name sounds with YAMNet.")
    listen_transcript: bool = Field(True, description="Let `listen` transcribe speech.")
    asr_base_url: str = Field(
        "", description="An OpenAI-compatible endpoint that transcribes in place of the local models."
    )
    asr_endpoint_model: str = Field("whisper-1", description="The model to ask for at that endpoint.")
    asr_timeout_seconds: float = Field(300, gt=0, description="How long that endpoint may take over a minute of audio.")
