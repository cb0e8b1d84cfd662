"""Shipped word lists: sorted `key<TAB>value` lines, searched in place so that a hook loads nothing."""

import mmap
from collections import Counter
from functools import cache
from pathlib import Path

DATA = Path(__file__).with_name("data")
_SCANNED_BYTES = 1000  # scanning this much is quicker than halving it
_BULK = 5000  # look-ups in one list, which no hook comes near, after which reading all of it pays

_asked: Counter[str] = Counter()


@cache
def _mapped(name: str) -> mmap.mmap:
    with (DATA / name).open("rb") as file:
        return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)


@cache
def _whole(name: str) -> dict[str, str]:
    return dict(line.partition("\t")[::2] for line in _mapped(name)[:].decode().rstrip("\n").split("\n"))


def look_up(name: str, key: str) -> str:
    """The key's value in the named list, or an empty string."""
    _asked[name] += 1
    return _whole(name).get(key, "") if _asked[name] > _BULK else _searched(name, key)


def _searched(name: str, key: str) -> str:
    data, wanted = _mapped(name), f"{key}\t".encode("utf-8", "replace")
    low, high = 0, len(data)
    while high - low > _SCANNED_BYTES:
        start = data.find(b"\n", (low + high) // 2) + 1
        if start >= high:
            break
        low, high = (start, high) if data[start : start + len(wanted)] <= wanted else (low, start)
    start = low if data[low : low + len(wanted)] == wanted else data.find(b"\n" + wanted, low, high) + 1 or high
    return data[start:high].partition(b"\n")[0][len(wanted) :].decode()
