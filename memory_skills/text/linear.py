"""Linear classifiers whose weights ship as word lists. `training/train.py` writes them."""

import math
from functools import lru_cache

from memory_skills.text.table import look_up

Features = dict[str, float]

LABELS, BIAS = " labels", " bias"  # no feature starts with a space


def probabilities(model: str, features: Features) -> dict[str, float]:
    scores = [float(weight) for weight in _weights(model, BIAS)]
    for feature, value in features.items():
        if value and (weights := _weights(model, feature)):
            scores = [score + weight * value for score, weight in zip(scores, weights, strict=True)]
    top = max(scores)
    odds = [math.exp((score - top) / 100) for score in scores]
    return {label: odd / sum(odds) for label, odd in zip(_labels(model), odds, strict=True)}


@lru_cache(maxsize=200_000)
def _weights(model: str, feature: str) -> tuple[int, ...]:
    return tuple(map(int, look_up(f"{model}.tsv", feature).split()))


@lru_cache
def _labels(model: str) -> list[str]:
    return look_up(f"{model}.tsv", LABELS).split()
