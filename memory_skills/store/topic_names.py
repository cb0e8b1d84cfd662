"""Sorting facts into topics that are named for what they hold."""

import re
from collections import Counter

from memory_skills.store.facts import Fact
from memory_skills.text.keywords import keywords, rarity, subjects
from memory_skills.text.words import stem, terms

LEFT_OVER = "other"
_RESERVED = r"superseded|index|unfiled|con|prn|aux|nul|com\d|lpt\d|"  # ours, and Windows'
_LEAST_FACTS, _MOST_TOPICS = 4, 60
_TELLING = 0.5


def slug(title: str) -> str:
    name = re.sub(r"[\W_]+", "-", title.lower())[:50].strip("-")
    # A number at the end is how a topic's further files are named.
    return f"{name}-notes".lstrip("-") if re.fullmatch(rf"{_RESERVED}|.*-\d+", name) else name


def grouped(facts: list[Fact], existing: list[str], least: int = _LEAST_FACTS) -> dict[str, list[Fact]]:
    """A topic that exists takes the facts that name it. The others gather around shared words, then subjects."""
    groups: dict[str, list[Fact]] = {}
    named = {topic: set(terms(topic)) for topic in existing if terms(topic)}
    labels = {fact: _labels(fact) for fact in facts}
    for fact in facts:
        said = set(terms(" ".join([fact.text, *fact.tags])))
        fitting = [topic for topic, wanted in named.items() if wanted <= said or topic in labels[fact][1]]
        if fitting:
            groups.setdefault(max(fitting, key=lambda topic: sum(map(rarity, named[topic] & said))), []).append(fact)
            del labels[fact]
    least = max(least, len(facts) // (2 * _MOST_TOPICS))
    for kind in (0, 1):
        _gather(groups, labels, kind, least)
    if labels:
        groups.setdefault(LEFT_OVER, []).extend(labels)
    return groups


def _labels(fact: Fact) -> tuple[list[str], list[str]]:
    words = [word for word in keywords(fact.text)[:6] if rarity(stem(word)) > _TELLING]
    return list(map(slug, words)), list(map(slug, subjects(terms(fact.text))))[:3]


def _gather(
    groups: dict[str, list[Fact]], labels: dict[Fact, tuple[list[str], list[str]]], kind: int, least: int
) -> None:
    holders: dict[str, list[Fact]] = {}
    spellings: dict[str, Counter[str]] = {}
    for fact, both in labels.items():
        for root, label in {stem(label): label for label in both[kind]}.items():
            holders.setdefault(root, []).append(fact)
            spellings.setdefault(root, Counter())[label] += 1
    # A word that most of the facts have tells them apart least.
    for root in sorted(
        holders, key=lambda root: (2 * len(holders[root]) > len(labels), -len(holders[root]) * rarity(root))
    ):
        if len(free := [fact for fact in holders[root] if fact in labels]) >= least:
            groups.setdefault(spellings[root].most_common(1)[0][0], []).extend(free)
            for fact in free:
                del labels[fact]
