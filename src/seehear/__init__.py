"""Eyes and ears for AI agents, on the user's own machine.

Every tool is a function here. Each returns a `Result` and raises `SeehearError`.
"""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

from seehear.errors import ErrorCode, SeehearError
from seehear.result import Picture, Result

if TYPE_CHECKING:
    from seehear._overloads import (
        live_listen,
        screen_record,
        screen_watch,
        session_replay,
        transcript_edit,
        video_reader_setup,
    )
    from seehear.tools.library_list import library_list
    from seehear.tools.library_search import library_search
    from seehear.tools.listen import listen
    from seehear.tools.screen_capture import screen_capture
    from seehear.tools.screen_frames_read import screen_frames_read
    from seehear.tools.skill_draft import skill_draft
    from seehear.tools.skill_install import skill_install
    from seehear.tools.video_analyze import video_analyze
    from seehear.tools.video_cache_stats import video_cache_stats
    from seehear.tools.video_export import video_export
    from seehear.tools.video_frames import video_frames
    from seehear.tools.video_index import video_index
    from seehear.tools.video_read import video_read
    from seehear.tools.video_search import video_search

# ONNX Runtime reads this once, as it loads. Its own switch comes too late to stop the uploader and the device id.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

__version__ = "0.2.0"

__all__ = [
    "ErrorCode",
    "Picture",
    "Result",
    "SeehearError",
    "library_list",
    "library_search",
    "listen",
    "live_listen",
    "screen_capture",
    "screen_frames_read",
    "screen_record",
    "screen_watch",
    "session_replay",
    "skill_draft",
    "skill_install",
    "transcript_edit",
    "video_analyze",
    "video_cache_stats",
    "video_export",
    "video_frames",
    "video_index",
    "video_read",
    "video_reader_setup",
    "video_search",
]


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module 'seehear' has no attribute {name!r}")
    return getattr(import_module(f"seehear.tools.{name}"), name)


def __dir__() -> list[str]:
    return list(__all__)
