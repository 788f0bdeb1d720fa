"""Checking each part of seehear on this machine, with the step that mends each fault."""

from dataclasses import dataclass
from typing import Literal

CheckState = Literal["ok", "note", "fault"]


@dataclass(frozen=True)
class Check:
    """One part's state. A `note` is something optional or not yet set up. `detail` ends with the step that mends it."""

    part: str
    state: CheckState
    detail: str
