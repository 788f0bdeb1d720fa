"""Additions that have not ended, kept on disk so that the next server can offer to finish them."""

import json
from dataclasses import asdict
from pathlib import Path

from seehear.diagnostics import tolerate
from seehear.files import write_atomically
from seehear.settings import data_dir
from seehear.web.activities.activity import ActivityPlan


def save(activity_id: str, plan: ActivityPlan) -> None:
    write_atomically(_folder() / f"{activity_id}.json", json.dumps(asdict(plan)))


def delete(activity_id: str) -> None:
    (_folder() / f"{activity_id}.json").unlink(missing_ok=True)


def load_all() -> dict[str, ActivityPlan]:
    """Return the plans by the ids of their activities."""
    plans = {}
    for path in _folder().glob("*.json"):
        with tolerate(OSError, ValueError, TypeError):
            plans[path.stem] = ActivityPlan(**json.loads(path.read_bytes()))
    return plans


def _folder() -> Path:
    return data_dir() / "page" / "additions"
