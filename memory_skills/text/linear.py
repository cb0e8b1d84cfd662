"""A linear classifier whose weights ship as text. `training/train.py` writes them."""

import math
from functools import cache

from memory_skills.text.table import DATA

Features = dict[str, float]


class LinearModel:
    def __init__(self, name: str) -> None:
        header, *lines = (DATA / f"{name}.tsv").read_text("utf-8").split("\n")[:-1]
        self.labels = header.split("\t")[1].split()
        # Parsed on first use: one session meets a small part of the features.
        self._unparsed = dict(line.split("\t") for line in lines)
        self._weights: dict[str, list[int]] = {}

    def probabilities(self, features: Features) -> dict[str, float]:
        scores = [0.0] * len(self.labels)
        for feature, value in (features | {"bias": 1}).items():
            if feature in self._unparsed:
                if feature not in self._weights:
                    self._weights[feature] = [int(weight) for weight in self._unparsed[feature].split()]
                scores = [score + weight * value for score, weight in zip(scores, self._weights[feature], strict=True)]
        top = max(scores)
        odds = [math.exp((score - top) / 100) for score in scores]
        return {label: odd / sum(odds) for label, odd in zip(self.labels, odds, strict=True)}


@cache
def linear_model(name: str) -> LinearModel:
    return LinearModel(name)
