"""Giving freed memory back to the system."""

import ctypes
import platform


def release_freed_memory() -> None:
    """glibc keeps what each thread frees. With inputs of every length, that adds up to hundreds of megabytes."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)
