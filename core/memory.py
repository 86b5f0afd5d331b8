"""The engine frees and takes tens of megabytes in every round."""

import ctypes
import platform

_TRIM_THRESHOLD, _MMAP_THRESHOLD = -1, -3
"""As in malloc.h."""


def keep_freed_memory() -> None:
    """By default glibc hands it back each time, and getting it again takes a tenth of a large batch's time.

    This holds for the whole process, so it is for breedopt's own: commands and workers.
    """
    if platform.libc_ver()[0] == "glibc":
        library = ctypes.CDLL(None)
        library.mallopt(_MMAP_THRESHOLD, 32 << 20)
        library.mallopt(_TRIM_THRESHOLD, 256 << 20)
