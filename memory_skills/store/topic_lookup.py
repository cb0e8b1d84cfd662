"""Which topic a fact is in: its topic file, the heading above it, or else the words that it shares with others."""

from collections.abc import Iterable
from functools import lru_cache

from memory_skills.store.facts import Fact
from memory_skills.store.layout import Layout, holds_superseded
from memory_skills.store.markdown import MarkdownFile
from memory_skills.store.topic_list import topic_of
from memory_skills.store.topic_names import LEFT_OVER, grouped, slug

_LEAST_FACTS = 3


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
    groups = grouped(list(facts), list(existing), _LEAST_FACTS)
    return {fact.id: topic for topic, some in groups.items() if topic != LEFT_OVER for fact in some}
