"""All groups of settings as one flat set of names."""

from pydantic_settings import BaseSettings, PydanticBaseSettingsSource, SettingsConfigDict

from seehear.settings.calls import CallSettings
from seehear.settings.models import ModelSettings
from seehear.settings.reading import ReadingSettings
from seehear.settings.replay import ReplaySettings
from seehear.settings.screen import ScreenSettings
from seehear.settings.search import SearchSettings
from seehear.settings.sound import SoundSettings
from seehear.settings.speech import SpeechSettings
from seehear.settings.vision import VisionSettings

ENV_PREFIX = "SEEHEAR_"

GROUPS = (
    ReadingSettings,
    SpeechSettings,
    SoundSettings,
    SearchSettings,
    ScreenSettings,
    ReplaySettings,
    VisionSettings,
    ModelSettings,
    CallSettings,
)


class FileSettings(
    ReadingSettings,
    SpeechSettings,
    SoundSettings,
    SearchSettings,
    ScreenSettings,
    ReplaySettings,
    VisionSettings,
    ModelSettings,
    CallSettings,
):
    """The settings that a file gives, before the environment has its say."""


class Settings(FileSettings, BaseSettings):
    """The settings in force."""

    model_config = SettingsConfigDict(env_prefix=ENV_PREFIX, env_ignore_empty=True, frozen=True, defer_build=True)

    @classmethod
    def settings_customise_sources(
        cls,
        settings_cls: type[BaseSettings],
        init_settings: PydanticBaseSettingsSource,
        env_settings: PydanticBaseSettingsSource,
        dotenv_settings: PydanticBaseSettingsSource,
        file_secret_settings: PydanticBaseSettingsSource,
    ) -> tuple[PydanticBaseSettingsSource, ...]:
        # The file's values arrive as arguments, and the environment beats them.
        return env_settings, init_settings
