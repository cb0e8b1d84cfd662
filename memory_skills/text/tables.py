"""Shipped word lists and classifier weights: sorted `key<TAB>value` lines, which `training/` writes.

They are searched in place, so that a hook loads nothing.
"""

import math
import os
import sys
from collections import Counter
from collections.abc import Callable
from functools import cache, lru_cache, partial
from itertools import compress
from operator import mul
from pathlib import Path

DATA = Path(__file__).with_name("data")
_STEP_BYTES = 1000  # enough, as a rule, for the rest of one line and the key of the next
_SCANNED_BYTES = 4000  # scanning this much is quicker than halving it
_BULK = 5000  # look-ups in one list, which no hook comes near, after which reading all of it pays

_asked: Counter[str] = Counter()

Features = dict[str, float]

LABELS, BIAS = " labels", " bias"  # no feature starts with a space


@cache
def _opened(name: str) -> tuple[Callable[[int, int], bytes], int]:
    """What reads so many bytes from an offset, and the list's size."""
    descriptor = os.open(DATA / name, os.O_RDONLY)
    if sys.platform == "win32":
        import mmap

        data = mmap.mmap(descriptor, 0, access=mmap.ACCESS_READ)
        return lambda count, offset: data[offset : offset + count], len(data)
    # Mapped, each look would add 64 kB to the hook's memory.
    return partial(os.pread, descriptor), os.fstat(descriptor).st_size


@cache
def _whole(name: str) -> dict[str, str]:
    return dict(line.partition("\t")[::2] for line in (DATA / name).read_bytes().decode().rstrip("\n").split("\n"))


def look_up(name: str, key: str) -> str:
    """The key's value in the named list, or an empty string."""
    _asked[name] += 1
    return _whole(name).get(key, "") if _asked[name] > _BULK else _searched(name, key)


def _searched(name: str, key: str) -> str:
    (read, high), low, wanted = _opened(name), 0, f"{key}\t".encode("utf-8", "replace")
    while high - low > _SCANNED_BYTES:
        middle = (low + high) // 2
        rest, newline, line = read(_STEP_BYTES, middle).partition(b"\n")
        if not newline or len(line) < len(wanted):
            break
        start = middle + len(rest) + 1
        low, high = (start, high) if line[: len(wanted)] <= wanted else (low, start)
    lines = b"\n" + read(high - low, low)
    return lines.partition(b"\n" + wanted)[2].partition(b"\n")[0].decode()


def probabilities(model: str, features: Features) -> dict[str, float]:
    rows = list(map(_weights(model), [BIAS, *features]))
    values = list(compress([1.0, *features.values()], rows))
    scores = [sum(map(mul, column, values)) for column in zip(*filter(None, rows), strict=True)]
    top = max(scores)
    odds = [math.exp((score - top) / 100) for score in scores]
    whole = sum(odds)
    return {label: odd / whole for label, odd in zip(_labels(model), odds, strict=True)}


@lru_cache
def _weights(model: str) -> Callable[[str], tuple[float, ...]]:
    """Gives a feature's weight for each label, or nothing for an unknown one."""
    name = f"{model}.tsv"
    return lru_cache(maxsize=200_000)(lambda feature: tuple(map(float, look_up(name, feature).split())))


@lru_cache
def _labels(model: str) -> list[str]:
    return look_up(f"{model}.tsv", LABELS).split()
