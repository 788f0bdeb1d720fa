"""What is kept and what is deleted when an activity ends, is dismissed, or outlives its server."""

import json
import shutil
from collections.abc import Container, Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

from seehear.diagnostics import tolerate
from seehear.errors import ErrorCode, SeehearError
from seehear.files import write_atomically
from seehear.replay import stored_comparisons
from seehear.search import library
from seehear.settings import data_dir
from seehear.web.activities.activity import Activity, ActivityPlan, ActivityState
from seehear.web.bodies import describe_error


def settle(activity: Activity, state: ActivityState, uploads_in_use: Container[str]) -> None:
    """Keep a rerun's finished turns and an export's file, and delete what an activity leaves that nothing shows."""
    if activity.plan.kind == "rerun":
        error = activity.error and describe_error(activity.error)
        stored_comparisons.end(activity.plan.subject, {**(activity.data or {}), "state": state, "error": error})
    if activity.plan.replaces and activity.data and state == "finished":
        _remove_damaged(activity.plan.replaces, activity.data)
    if activity.folder and activity.data and state == "finished":
        activity.download = _bundle(Path(activity.data["path"]))
        activity.download_bytes = activity.download.stat().st_size
    elif state != "interrupted":
        release(activity, uploads_in_use)


def release(activity: Activity, uploads_in_use: Container[str]) -> None:
    """Delete an export's files, and the copies that never reached the library."""
    if activity.folder:
        shutil.rmtree(activity.folder, ignore_errors=True)
    if copies := [path for path in activity.uploads if path not in uploads_in_use]:
        listed = {medium.location for medium in library.known_media()}
        if unlisted := [path for path in copies if path not in listed]:
            library.forget(unlisted)
    delete_unfinished(activity.id)


def _remove_damaged(location: str, addition: Mapping[str, Any]) -> None:
    is_good = not addition["failed"] and all(note["state"] != "damaged" for note in addition["notes"])
    # A file that was mended in its place is no longer damaged.
    is_damaged = any(medium.location == location and medium.damage for medium in library.known_media())
    if is_good and is_damaged and addition["indexed"] + addition["unchanged"] == 1:
        with tolerate(SeehearError):
            library.forget([location], _refuse_loss)


def _refuse_loss(_edits: int) -> None:
    # A copy that was known before has edits of its own, and has not taken these over.
    raise SeehearError(ErrorCode.NOT_CONFIRMED, "The damaged item stays, with its edits.")


def _bundle(path: Path) -> Path:
    """Return the file to download. Several, such as Markdown notes and their pictures, are zipped."""
    if path.is_dir():
        return Path(shutil.make_archive(str(path), "zip", path))
    if list(path.parent.iterdir()) == [path]:
        return path
    contents = path.parent / "contents"
    written = list(path.parent.iterdir())
    contents.mkdir()
    for part in written:
        part.rename(contents / part.name)
    return Path(shutil.make_archive(str(path.with_suffix("")), "zip", contents))


def save_unfinished(activity_id: str, plan: ActivityPlan) -> None:
    """Keep an addition on disk until it ends, so that the next server can offer to finish it."""
    write_atomically(_unfinished_folder() / f"{activity_id}.json", json.dumps(asdict(plan)))


def delete_unfinished(activity_id: str) -> None:
    (_unfinished_folder() / f"{activity_id}.json").unlink(missing_ok=True)


def load_unfinished() -> dict[str, ActivityPlan]:
    """Return the plans by the ids of their activities."""
    plans = {}
    for path in _unfinished_folder().glob("*.json"):
        with tolerate(OSError, ValueError, TypeError):
            plans[path.stem] = ActivityPlan(**json.loads(path.read_bytes()))
    return plans


def _unfinished_folder() -> Path:
    return data_dir() / "page" / "additions"
