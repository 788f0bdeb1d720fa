"""Giving freed memory back to the system."""

import ctypes
import platform


def release_freed_memory() -> None:
    """Trim the heap. glibc keeps what each thread frees, which adds up to hundreds of megabytes."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)
