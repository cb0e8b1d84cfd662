"""Which property a sentence gives or asks for: "manager" for both "my boss is Ida" and "who do I report to?"."""

import math
from functools import lru_cache

from memory_skills.text.keywords import subjects, weighted
from memory_skills.text.tables import Features
from memory_skills.text.words import terms

NONE = "none"

_MAX_TERMS = 30
# What all the attributes that no word points to weigh together. The table holds only each word's strongest ones.
_OTHERS = 170
_LEAST = 0.08


def attribute_features(text: str) -> Features:
    own = list(dict.fromkeys("0" if term[0].isdigit() else term for term in terms(text)))[:_MAX_TERMS]
    about = {f"#{name}": share for name, share in subjects(own).items()}
    return dict.fromkeys(own, 1.5 / math.sqrt(len(own) + 2)) | about


@lru_cache(maxsize=4096)
def attributes(text: str) -> dict[str, float]:
    """The likely ones, with their probabilities."""
    scores: dict[str, float] = {}
    for feature, value in attribute_features(text).items():
        for name, weight in weighted("attributes.tsv", feature).items():
            scores[name] = scores.get(name, 0) + value * weight
    whole = _OTHERS + sum(map(math.exp, scores.values()))
    least = math.log(_LEAST * whole)
    return {name: math.exp(score) / whole for name, score in scores.items() if score > least and name != NONE}


def same_attribute(one: str, other: str) -> float:
    theirs = attributes(other)
    return sum(math.sqrt(odds * theirs.get(name, 0)) for name, odds in attributes(one).items())
