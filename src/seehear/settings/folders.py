"""Where things are kept. Asking creates nothing."""

import os
from pathlib import Path

from platformdirs import PlatformDirs

_PLATFORM = PlatformDirs("seehear", appauthor=False)


def _home() -> Path | None:
    home = os.environ.get("SEEHEAR_HOME")
    return Path(home).expanduser().absolute() if home else None


def settings_path() -> Path:
    return (_home() or _PLATFORM.user_config_path) / "settings.toml"


def data_dir() -> Path:
    """The user's own data, never evicted: the database, recordings and packs."""
    return _home() or _PLATFORM.user_data_path


def cache_dir() -> Path:
    """What can be made again."""
    home = _home()
    return home / "cache" if home else _PLATFORM.user_cache_path / "cache"


def shared_models_dir() -> Path:
    """Downloaded models, outside the home so that several homes share them."""
    return _PLATFORM.user_cache_path / "models"


def locks_dir() -> Path:
    """Return the folder of lock files. Nothing clears it: deleting a held lock would let a second process in."""
    return data_dir() / "locks"
