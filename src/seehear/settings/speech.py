from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from seehear.settings.group import Group
from seehear.text.script import Script


def _join_list(value: object) -> object:
    """Accept a TOML list of terms as well as one string."""
    return ", ".join(map(str, value)) if isinstance(value, list | tuple) else value


class SpeechSettings(Group):
    """Speech"""

    asr_model: str = Field(
        "auto",
        description="`auto` picks by language. Or `parakeet`, a Whisper size, a fine-tune on the hub, or a folder.",
    )
    asr_device: Literal["cpu", "cuda"] = Field("cpu", description="Where Whisper runs. Parakeet runs on the CPU.")
    language: str = Field("auto", description="The spoken language, or `auto`.")
    vocabulary: Annotated[str, BeforeValidator(_join_list)] = Field(
        "", description="Names and jargon to expect in all speech, with commas between them."
    )
    speakers: int = Field(0, ge=0, description="The number of speakers. 0 infers it.")
    diarize: bool = Field(True, description="Tell speakers apart.")
    diarization_threshold: float = Field(0.45, gt=0, lt=2, description="Voices further apart than this differ.")
    chinese_script: Script = Field("simplified", description="The script that Mandarin is written in.")
    asr_threads: int = Field(0, ge=0, le=256, description="The cores that transcription uses. 0 is all.")
