"""What is done to the home whenever seehear starts work."""

import time
from functools import lru_cache
from pathlib import Path

from seehear.diagnostics import tolerate
from seehear.errors import SeehearError
from seehear.settings.folders import data_dir, make_private_roots

_SECONDS_BETWEEN_PRUNINGS = 3600


def prepare_home() -> None:
    """Close the home to other users, migrate it, and delete the screen captures that are past their time."""
    make_private_roots()
    _prune(data_dir(), int(time.time() // _SECONDS_BETWEEN_PRUNINGS))


@lru_cache(maxsize=1)
def _prune(_home: Path, _period: int) -> None:
    from seehear.screen.retention import prune_screen_data
    from seehear.store.database import connect

    # A migration may move folders too. Calls that need the database report what is wrong with it.
    with tolerate(SeehearError, OSError), connect():
        pass
    prune_screen_data()
