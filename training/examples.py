"""From the corpus to each classifier's labelled examples."""

import random
from collections.abc import Iterator
from contextlib import closing
from itertools import groupby

from memory_skills.learn.kinds import answer_features, sentence_features
from memory_skills.learn.relations import relation_features
from memory_skills.recall.index import FACTS, RULES, Index
from memory_skills.recall.query import parse_query
from memory_skills.recall.ranking import rank_facts
from memory_skills.recall.relevance import JUDGED, relevance_features
from memory_skills.store.facts import Fact
from memory_skills.store.layout import CATEGORIES
from memory_skills.text.keywords import topic_tags
from memory_skills.text.linear import Features
from training.corpus import FOLDER, rows

Example = tuple[Features, str]


def sentences() -> list[Example]:
    facts = [
        (category, text)
        for person in _people()
        for kind, *rest in person
        if kind == "fact"
        for _, category, text in [rest]
    ]
    return [(sentence_features(text), label) for label, text in [*rows("sentences/*.tsv"), *facts]]


def answers() -> list[Example]:
    return [(answer_features(question, answer), label) for label, question, answer in rows("answers.tsv")]


def changes() -> list[Example]:
    labelled = {old: "plain" for _, old, _ in rows("pairs*.tsv")}
    labelled |= {
        text: "change" if link.startswith("replaces") else "plain" for _, _, link, text in rows("histories-*.tsv")
    }
    labelled |= {new: "change" for label, _, new in rows("pairs*.tsv") if label == "replaces"}
    return [(sentence_features(text), label) for text, label in labelled.items()]


def relations() -> list[Example]:
    return [
        (relation_features(old, new), label) for label, old, new in [*rows("pairs*.tsv"), *meetings(), *_strangers()]
    ]


def meetings() -> Iterator[tuple[str, str, str]]:
    """Each statement of a person's history against the facts that it would meet in their store."""
    for _, history in groupby(rows("histories-*.tsv"), key=lambda row: row[0]):
        with closing(Index()) as index:
            gone = set()
            for _, number, link, text in history:
                label, _, target = link.partition(" ")
                for fact in _nearest(index, text, 6):
                    if fact.id not in gone:
                        yield (label if fact.id == target else "adds"), fact.text, text
                gone.add(target if label == "replaces" else number if label == "same" else "")
                _store(index, number, text, "knowledge")


def _strangers() -> Iterator[tuple[str, str, str]]:
    """In a large store, the nearest facts are much alike by chance. Facts of different people stand in for that."""
    facts = [text for label, text in rows("sentences/*.tsv") if label in CATEGORIES]
    random.Random(0).shuffle(facts)
    for start in range(0, 4000, 500):
        with closing(Index()) as index:
            for number, text in enumerate(facts[start : start + 500]):
                yield from (("adds", fact.text, text) for fact in _nearest(index, text, 1))
                _store(index, str(number), text, "knowledge")


def relevance() -> list[Example]:
    found = []
    for person in _people():
        with closing(Index()) as index:
            for _, number, category, text in (row for row in person if row[0] == "fact"):
                _store(index, number, text, category)
            for row in (row for row in person if row[0] != "fact"):
                query = parse_query(index, row[-1])
                if hits := rank_facts(index, query, (RULES, FACTS), 20)[:JUDGED]:
                    found.append((relevance_features(query, hits), "load" if row[0] == "ask" else "silent"))
    return found


def _people() -> list[list[list[str]]]:
    return [rows(f"prompts/{file.name}") for file in sorted((FOLDER / "prompts").glob("*.tsv"))]


def _store(index: Index, number: str, text: str, category: str) -> None:
    with index.writing():
        index.add_fact(Fact(number, text, category, tags=topic_tags(text)))


def _nearest(index: Index, text: str, count: int) -> list[Fact]:
    hits = rank_facts(index, parse_query(index, text, expanded=False), (FACTS,), count)[:count]
    return [hit.item for hit in hits if isinstance(hit.item, Fact)]
