"""Every setting, by topic, and all of them as one flat set of names."""

from typing import Annotated, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from seehear.text.script import Script

MIRROR_PATTERN = r"^(auto|off|https?://\S+)$"
ENV_PREFIX = "SEEHEAR_"


class Group(BaseModel):
    """Settings on one topic. The class names their group on the page, and its docstring heads the reference."""

    # Only the class that joins all groups validates, so the others need no validator built.
    model_config = ConfigDict(defer_build=True, frozen=True, allow_inf_nan=False, str_strip_whitespace=True)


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


def _join_list(value: object) -> object:
    """Accept a TOML list of terms as well as one string."""
    return ", ".join(map(str, value)) if isinstance(value, list | tuple) else value


class SpeechSettings(Group):
    """Speech"""

    asr_model: str = Field(
        "auto",
        description="`auto` picks by language. Or `parakeet`, `sensevoice`, a Whisper size or fine-tune, or a folder.",
    )
    asr_device: Literal["cpu", "cuda"] = Field("cpu", description="Where Whisper runs. The others run on the CPU.")
    language: str = Field("auto", description="The spoken language, or `auto`.")
    vocabulary: Annotated[str, BeforeValidator(_join_list)] = Field(
        "", description="Names and jargon to expect in all speech, with commas between them."
    )
    speakers: int = Field(0, ge=0, description="The number of speakers. 0 infers it.")
    diarize: bool = Field(True, description="Tell speakers apart.")
    diarization_threshold: float = Field(0.45, gt=0, lt=2, description="Voices further apart than this differ.")
    remember_voices: bool = Field(False, description="Let agents remember a speaker's voice, as your own commands can.")
    chinese_script: Script = Field("simplified", description="The script that Mandarin is written in.")
    asr_threads: int = Field(0, ge=0, le=256, description="The cores that transcription uses. 0 is all.")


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


class SearchSettings(Group):
    """Search and URLs"""

    search_site: Literal["bilibili", "youtube", "none"] = Field(
        "bilibili", description="The site that `video_search` asks. `none` switches the tool off."
    )
    search_asr_model: str = Field("base", description="The speech model for videos found on a site.")
    search_max_videos: int = Field(3, ge=1, le=5, description="How many of a site's results are searched.")
    search_max_clips: int = Field(5, ge=1, le=10, description="How many clips a search returns.")
    search_audio_seconds: int = Field(
        300, ge=0, le=1800, description="Speech transcribed per video found on a site. 0 is all of it."
    )
    search_budget_seconds: float = Field(170, gt=0, description="`video_search` stops working after this time.")
    search_cache_days: float = Field(30, ge=0, description="How long the words of videos found on a site are kept.")
    search_window_seconds: float = Field(45, ge=5, le=600, description="The length of a passage, and of a clip.")
    search_stride_seconds: float = Field(30, ge=1, le=600, description="The time from one passage to the next.")
    search_rerank: bool = Field(
        True, description="Have a second model read the best clips for an English question. Better, and a bit slower."
    )
    index_visual: bool = Field(False, description="Index what videos and photos look like, as well as their words.")
    site_pause_seconds: float = Field(0.3, ge=0, le=60, description="The pause between two requests to a site.")
    allow_private_urls: bool = Field(False, description="Let URLs lead to loopback and private addresses.")
    max_download_mb: float = Field(2000, gt=0, description="The largest download from a URL.")
    download_height: int = Field(1080, ge=144, description="The picture height to prefer, where a site has several.")
    download_cache_mb: float = Field(4000, ge=0, description="Downloads beyond this are deleted, oldest first.")


class ScreenSettings(Group):
    """Screen"""

    screen_enabled: bool | None = Field(
        None,
        description="On lets agents see the screen. Unset, only your own commands can. Off refuses every capture and "
        "ends running ones.",
    )
    screen_audio_enabled: bool = Field(False, description="Let recordings hold the microphone and the system's sound.")
    live_enabled: bool = Field(
        False, description="Let agents listen to the microphone and the system's sound. Off ends their listening."
    )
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


class ReplaySettings(Group):
    """Conversations"""

    replay_scope: Literal["project", "all"] = Field(
        "project", description="Whose conversations an agent may read: its own project's, or all. Always redacted."
    )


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


class ModelsSettings(Group):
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


class CallsSettings(Group):
    """Calls"""

    call_budget_seconds: float = Field(45, gt=0, description="An MCP call answers within this time.")
    max_result_tokens: int = Field(9000, ge=500, description="Text and images in one MCP result.")
    max_text_chars: int = Field(12000, ge=1000, description="Text in one MCP result.")
    stall_seconds: float = Field(180, gt=0, description="A background call that shows no progress this long is ended.")
    worker_idle_seconds: float = Field(300, gt=0, description="An idle worker exits after this, freeing its models.")
    allow_uploads: bool = Field(False, description="Let sound and pictures go to endpoints off this machine.")
    cache_mb: float = Field(2000, ge=0, description="Frames and cached results beyond this are deleted, oldest first.")
    cached_media: int = Field(0, ge=0, description="How many media keep their frames and sheets. 0 is all that fit.")
    verbose: bool = Field(False, description="Log a line to stderr for every swallowed error and every fallback.")


class Settings(
    ReadingSettings,
    SpeechSettings,
    SoundSettings,
    SearchSettings,
    ScreenSettings,
    ReplaySettings,
    VisionSettings,
    ModelsSettings,
    CallsSettings,
):
    """Every setting. `load_settings` gives those in force."""


GROUPS: tuple[type[Group], ...] = Settings.__bases__
