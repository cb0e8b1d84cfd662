"""Which topic a fact is in, and what a topic is named for."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import lru_cache

from memory_skills.store.facts import Fact
from memory_skills.store.filenames import holds_superseded, topic_of
from memory_skills.store.layout import Layout
from memory_skills.store.markdown import MarkdownFile
from memory_skills.text.keywords import key_phrases, rarity, unguessed_tags
from memory_skills.text.phrases import is_plain
from memory_skills.text.words import terms

_LEAST_TO_BROWSE = 3

LEFT_OVER = "other"
_RESERVED = r"superseded|index|unfiled|con|prn|aux|nul|com\d|lpt\d|"  # ours, and Windows'
_LEAST_FACTS, _MOST_TOPICS = 4, 120
_TELLING = 0.5


@lru_cache(maxsize=50_000)
def slug(title: str) -> str:
    spelled = re.sub(r"(?<=\b[cf])#", "sharp", title.lower().replace("c++", "cpp"))
    name = re.sub(r"[\W_]+", "-", spelled)[:50].strip("-")
    # A number at the end is how a topic's further files are named.
    return f"{name}-notes".lstrip("-") if re.fullmatch(rf"{_RESERVED}|.*-\d+", name) else name


def grouped(facts: list[Fact], existing: list[str], least: int = _LEAST_FACTS) -> dict[str, list[Fact]]:
    """A topic that exists takes the facts that name it. The others gather around shared words, then tags."""
    groups: dict[str, list[Fact]] = {}
    named = {topic: set(terms(topic)) for topic in existing if terms(topic)}
    labels = {fact: _labels(fact) for fact in facts}
    for fact in facts if named else ():
        said = set(terms(" ".join([fact.text, *labels[fact][1]])))
        fitting = [topic for topic, wanted in named.items() if wanted <= said]
        if fitting:
            groups.setdefault(max(fitting, key=lambda topic: sum(map(rarity, named[topic] & said))), []).append(fact)
            del labels[fact]
    least = max(least, len(facts) // 1000)
    for kind in (0, 1):
        _gather(groups, labels, kind, least)
    if labels:
        groups.setdefault(LEFT_OVER, []).extend(labels)
    return groups


def _labels(fact: Fact) -> tuple[list[str], list[str]]:
    """The names that its own words offer, and those that its tags do."""
    tags = [tag for tag in unguessed_tags(fact.text, fact.tags) if not is_plain(tag)]
    return [name for phrase in key_phrases(fact.text)[:6] for name in _names(phrase)], list(map(slug, tags))


@lru_cache(maxsize=100_000)
def _names(phrase: str) -> list[str]:
    """A phrase, and unless it is a proper name each of its words."""
    offered = dict.fromkeys([phrase, *(phrase.split() if phrase.islower() else ())])
    return [name for name in map(slug, offered) if _telling(_root(name)) > _TELLING]


@lru_cache(maxsize=100_000)
def _root(name: str) -> str:
    return " ".join(terms(name))


def _telling(root: str) -> float:
    """A phrase that as many facts share is the better name."""
    return max(map(rarity, root.split()), default=0) + 0.01 * root.count(" ")


def _gather(
    groups: dict[str, list[Fact]], labels: dict[Fact, tuple[list[str], list[str]]], kind: int, least: int
) -> None:
    holders: dict[str, list[Fact]] = {}
    spellings: dict[str, Counter[str]] = defaultdict(Counter)
    for fact, both in labels.items():
        for root, label in {_root(label): label for label in both[kind]}.items():
            holders.setdefault(root, []).append(fact)
            spellings[root][label] += 1
    # A word that most of the facts have tells them apart least.
    shared = [root for root in holders if len(holders[root]) >= least]
    for root in sorted(
        shared, key=lambda root: (2 * len(holders[root]) > len(labels), -len(holders[root]) * _telling(root))
    ):
        if len(free := [fact for fact in holders[root] if fact in labels]) >= least and len(groups) < _MOST_TOPICS:
            groups.setdefault(spellings[root].most_common(1)[0][0], []).extend(free)
            for fact in free:
                del labels[fact]


def topics_of(layout: Layout, facts: Iterable[Fact]) -> dict[str, str]:
    """By id. A fact that shares nothing with others has none."""
    by_file: dict[str, list[Fact]] = {}
    for fact in facts:
        by_file.setdefault(fact.file, []).append(fact)
    topics: dict[str, str] = {}
    loose: list[Fact] = []
    for name, some in by_file.items():
        if name.endswith("/SKILL.md"):
            headed = _under_headings(MarkdownFile.read(layout.path(name)), name)
            topics |= headed
            loose += [fact for fact in some if fact.id not in headed]
        elif "/references/" in name and not holds_superseded(name):
            topics |= dict.fromkeys((fact.id for fact in some), topic_of(name))
    return topics | _by_shared_words(tuple(loose), tuple(sorted(set(topics.values()))))


def _under_headings(file: MarkdownFile, name: str) -> dict[str, str]:
    return {
        fact.id: slug(title)
        for title, text in file.sections()
        for fact in MarkdownFile(text.encode("utf-8", "replace")).facts(name)
    }


@lru_cache(maxsize=1)  # a search asks again at each key
def _by_shared_words(facts: tuple[Fact, ...], existing: tuple[str, ...]) -> dict[str, str]:
    groups = grouped(list(facts), list(existing), _LEAST_TO_BROWSE)
    return {fact.id: topic for topic, some in groups.items() if topic != LEFT_OVER for fact in some}
