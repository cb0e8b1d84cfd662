"""File locks that the system frees when their holder dies. filelock's import is too slow for a hook."""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from memory_skills.errors import BusyError

if sys.platform == "win32":
    import msvcrt

    def _acquire(descriptor: int) -> None:
        msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)

    def _close(descriptor: int) -> None:
        os.close(descriptor)

else:
    import fcntl

    def _acquire(descriptor: int) -> None:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)

    def _close(descriptor: int) -> None:
        # Closing alone would leave the lock with a child that the program has forked meanwhile.
        fcntl.flock(descriptor, fcntl.LOCK_UN)
        os.close(descriptor)


@contextmanager
def locked(path: Path, timeout: float) -> Iterator[None]:
    descriptor = os.open(path, os.O_RDWR | os.O_CREAT, 0o600)
    deadline = time.monotonic() + timeout
    try:
        while True:
            try:
                _acquire(descriptor)
                break
            except (BlockingIOError, PermissionError):
                if time.monotonic() >= deadline:
                    raise BusyError(f"Another memskills process holds {path}. Try again when it is done.") from None
                time.sleep(0.01)
        yield
    finally:
        _close(descriptor)


def is_locked(path: Path) -> bool:
    try:
        with locked(path, timeout=0):
            return False
    except BusyError:
        return True
