"""The comparison of each conversation's latest rerun on the page, kept until it is discarded or the pack is deleted."""

import hashlib
import json
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from seehear.diagnostics import tolerate
from seehear.files import write_atomically
from seehear.settings import data_dir


def begin(conversation_id: str, folder: str) -> None:
    """Put a run that starts in the place of the last. It counts as interrupted until it is known to have ended."""
    save(conversation_id, {"folder": folder, "started_at": time.time() * 1000, "state": "interrupted", "turns": []})


def end(conversation_id: str, outcome: Mapping[str, Any]) -> None:
    """Add how the run ended, unless its pack has been deleted meanwhile."""
    if begun := load(conversation_id):
        save(conversation_id, {**begun, **outcome})


def load(conversation_id: str) -> Mapping[str, Any] | None:
    with tolerate(FileNotFoundError, ValueError):
        comparison: Mapping[str, Any] = json.loads(_locate(conversation_id).read_bytes())
        return comparison
    return None


def delete(conversation_id: str) -> None:
    _locate(conversation_id).unlink(missing_ok=True)


def save(conversation_id: str, comparison: Mapping[str, Any]) -> None:
    write_atomically(_locate(conversation_id), json.dumps(comparison), private=True)


def _locate(conversation_id: str) -> Path:
    name = hashlib.sha256(ascii(conversation_id).encode()).hexdigest()[:24]
    return data_dir() / "page" / "comparisons" / f"{name}.json"
