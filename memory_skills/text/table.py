"""Shipped word lists: sorted `key<TAB>value` lines, searched in place so that a hook loads nothing."""

import mmap
from functools import cache
from pathlib import Path

DATA = Path(__file__).with_name("data")


@cache
def _mapped(name: str) -> mmap.mmap:
    with (DATA / name).open("rb") as file:
        return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)


def look_up(name: str, key: str) -> str:
    """The key's value in the named list, or an empty string."""
    data, wanted = _mapped(name), key.encode("utf-8", "replace")
    low, high = 0, len(data)
    while low < high:
        start = data.rfind(b"\n", 0, (low + high) // 2) + 1
        tab = data.find(b"\t", start)
        end = data.find(b"\n", tab)
        if (found := data[start:tab]) == wanted:
            return data[tab + 1 : end].decode()
        low, high = (end + 1, high) if found < wanted else (low, start)
    return ""
