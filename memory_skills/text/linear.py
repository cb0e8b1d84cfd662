"""Linear classifiers whose weights ship as word lists. `training/train.py` writes them."""

import math
from collections.abc import Callable
from functools import lru_cache
from itertools import compress
from operator import mul

from memory_skills.text.tables import look_up

Features = dict[str, float]

LABELS, BIAS = " labels", " bias"  # no feature starts with a space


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
