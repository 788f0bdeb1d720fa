"""What passes between a supervisor and its worker, as pickles on a private pair of pipes."""

import math
import os
import sys
from dataclasses import dataclass
from typing import Any, BinaryIO

from seehear.context import Caller
from seehear.errors import SeehearError
from seehear.result import Result


@dataclass(frozen=True)
class WorkerRequest:
    tool: str
    arguments: dict[str, Any]
    caller: Caller
    stall_seconds: float
    reply_by: float = math.inf


@dataclass(frozen=True)
class Finished:
    """The last message of a call. Before it come any number of `Progress` and partial `Result` messages."""

    outcome: Result | SeehearError


def claim_standard_streams() -> tuple[BinaryIO, BinaryIO]:
    """Take stdin and stdout for a protocol. From now on fd 0 is empty and fd 1 is stderr, for native code too."""
    sys.stdout.flush()
    incoming = os.fdopen(os.dup(0), "rb", closefd=False)
    outgoing = os.fdopen(os.dup(1), "wb", closefd=False)
    null = os.open(os.devnull, os.O_RDWR)
    os.dup2(null, 0)
    os.dup2(2 if sys.stderr else null, 1)
    os.close(null)
    return incoming, outgoing
