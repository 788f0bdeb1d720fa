"""Keeping glibc's heap small. Its defaults hold on to hundreds of megabytes that models have freed."""

import ctypes
import platform
import sys

_M_ARENA_MAX = -8
# On other systems, asking for the C library would search the whole Python program at each start.
_glibc = ctypes.CDLL(None) if sys.platform == "linux" and platform.libc_ver()[0] == "glibc" else None


def share_one_heap() -> None:
    """Let each thread of this process reuse what another has freed. Call it before they start."""
    if _glibc:
        _glibc.mallopt(_M_ARENA_MAX, 1)


def release_freed_memory() -> None:
    if _glibc:
        _glibc.malloc_trim(0)
