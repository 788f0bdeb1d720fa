"""All groups of settings as one flat set of names."""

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


class Settings(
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
    """Every setting. `load_settings` gives those in force."""
