"""Settings: a TOML file that `SEEHEAR_<NAME>` variables override, and the folders that seehear keeps."""

from seehear.settings.file import load_settings, load_usable_settings, save_settings
from seehear.settings.folders import cache_dir, data_dir, settings_path
from seehear.settings.schema import GROUPS, Settings

__all__ = [
    "GROUPS",
    "Settings",
    "cache_dir",
    "data_dir",
    "load_settings",
    "load_usable_settings",
    "save_settings",
    "settings_path",
]
