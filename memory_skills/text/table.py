"""Shipped word lists: sorted `key<TAB>value` lines, searched in place so that a hook loads nothing."""

import mmap
from functools import cache
from pathlib import Path

DATA = Path(__file__).with_name("data")
_SCANNED_BYTES = 8000  # scanning this much is quicker than halving it


@cache
def _mapped(name: str) -> mmap.mmap:
    with (DATA / name).open("rb") as file:
        return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)


def look_up(name: str, key: str) -> str:
    """The key's value in the named list, or an empty string."""
    data, wanted = _mapped(name), f"{key}\t".encode("utf-8", "replace")
    low, high = 0, len(data)
    while high - low > _SCANNED_BYTES:
        start = data.find(b"\n", (low + high) // 2) + 1
        if start >= high:
            break
        low, high = (start, high) if data[start : start + len(wanted)] <= wanted else (low, start)
    lines = b"\n" + data[low:high]
    return lines.partition(b"\n" + wanted)[2].partition(b"\n")[0].decode()
