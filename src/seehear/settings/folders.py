"""Where things are kept. Asking creates nothing."""

import os
import stat
from pathlib import Path

from platformdirs import PlatformDirs

from seehear.diagnostics import tolerate

_PLATFORM = PlatformDirs("seehear", appauthor=False)


def _home() -> Path | None:
    home = os.environ.get("SEEHEAR_HOME")
    return Path(home).expanduser().absolute() if home else None


def settings_path() -> Path:
    return (_home() or _PLATFORM.user_config_path) / "settings.toml"


def data_dir() -> Path:
    """Return the folder of the user's own data, never evicted: the database, recordings and packs."""
    return _home() or _PLATFORM.user_data_path


def cache_dir() -> Path:
    """Return the folder of what can be made again."""
    home = _home()
    return home / "cache" if home else _PLATFORM.user_cache_path / "cache"


def exports_dir() -> Path:
    """Return the folder for an export whose caller has no folder of its own."""
    return data_dir() / "exports"


def shared_models_dir() -> Path:
    """Return the folder of downloaded models, which is outside the home so that several homes share them."""
    return _PLATFORM.user_cache_path / "models"


def locks_dir() -> Path:
    """Return the folder of lock files. Nothing clears it: deleting a held lock would let a second process in."""
    return data_dir() / "locks"


def make_private_roots() -> None:
    """Create the settings, data and cache folders, and close them to other users. They hold words and screens."""
    for root in (settings_path().parent, data_dir(), cache_dir()):
        # A home that cannot be written still serves the calls that store nothing. FAT has no modes.
        with tolerate(OSError):
            root.mkdir(parents=True, exist_ok=True, mode=0o700)
            mode = root.stat().st_mode
            # A sticky folder, such as /tmp, is everybody's.
            if os.name == "posix" and mode & 0o077 and not mode & stat.S_ISVTX:
                root.chmod(stat.S_IMODE(mode) & 0o700)
