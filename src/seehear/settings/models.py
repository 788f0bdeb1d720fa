from pydantic import Field

from seehear.settings.group import Group

MIRROR_PATTERN = r"^(auto|off|https?://\S+)$"


class ModelSettings(Group):
    """Models"""

    auto_setup: bool = Field(True, description="Download a model when a call first needs it.")
    mirror: str = Field(
        "auto",
        pattern=MIRROR_PATTERN,
        description="`auto` tries hf-mirror.com, then ModelScope, when the hub cannot be connected to. "
        "Or `off`, or a URL to try first.",
    )
    models_dir: str = Field("", description="A folder of your own model files, used as they are.")
    model_cache_dir: str = Field("", description="Where downloads go. Empty is the user's cache folder.")
    segmentation_model_path: str = Field("", description="Your own speaker-turn model (ONNX).")
    voices_model_path: str = Field("", description="Your own voice model (ONNX).")
    events_model_path: str = Field("", description="Your own YAMNet (TFLite).")
    embedding_model_path: str = Field("", description="Your own sentence model (a folder).")
