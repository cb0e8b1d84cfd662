"""From the corpus to each classifier's labelled examples."""

import random
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from itertools import groupby
from typing import NamedTuple

from memory_skills.learn.kinds import answer_features, sentence_features, tokens
from memory_skills.learn.relations import change_features, relation_features
from memory_skills.recall.index import FACTS, RULES, Index
from memory_skills.recall.query import parse_query
from memory_skills.recall.ranking import rank_facts
from memory_skills.recall.relevance import JUDGED, prompt_features, relevance_features
from memory_skills.store.facts import Fact
from memory_skills.store.layout import CATEGORIES
from memory_skills.text.keywords import topic_tags
from memory_skills.text.linear import Features
from training.corpus import FOLDER, LANGUAGES, rows


class Example(NamedTuple):
    features: Features
    label: str
    weight: float = 1


def sentences() -> list[Example]:
    facts = [(row[2], row[3]) for person in _people() for row in person if row[0] == "fact"]
    labelled = [(label, text) for label, text in rows("sentences/*.tsv")] + facts
    labelled += [example for language in LANGUAGES for example in _run_ons(language)]
    # The corpus's facts are longer than its other sentences, which real ones are not. Weights even that out.
    kinds = [(text.isascii(), min(len(tokens(text)) // 3, 10), label in CATEGORIES) for label, text in labelled]
    counts = Counter(kinds)
    weights = [min((counts[*kind[:2], True] + counts[*kind[:2], False]) / 2 / counts[kind], 5) for kind in kinds]
    return [
        Example(sentence_features(text), label, weight) for (label, text), weight in zip(labelled, weights, strict=True)
    ]


def _run_ons(language: str) -> Iterator[tuple[str, str]]:
    """People run sentences together. Two without a fact make none; a fact stays one whatever it is joined to."""
    chance, lines = random.Random(0), rows(f"sentences/{language}*.tsv")
    comma = {"ja": "、", "zh": "，"}.get(language, ", ")
    facts, others = ([line for line in lines if (line[0] in CATEGORIES) == wanted] for wanted in (True, False))
    openers = [text.rstrip(".。") + comma for label, text in others if label != "question"]
    for _ in range(len(lines) * 2 // 5):
        opener, (label, closer), (category, fact) = chance.choice(openers), chance.choice(others), chance.choice(facts)
        yield label, opener + closer
        if chance.random() < 0.5:
            yield category, chance.choice([opener + fact, fact.rstrip(".。") + comma + closer])


def answers() -> list[Example]:
    return [Example(answer_features(question, answer), label) for label, question, answer in rows("answers.tsv")]


def changes() -> list[Example]:
    labelled = {old: "plain" for _, old, _ in rows("pairs*.tsv")}
    labelled |= {
        text: "change" if link.startswith("replaces") else "plain" for _, _, link, text in rows("histories-*.tsv")
    }
    labelled |= {text: "plain" for label, text in rows("sentences/*.tsv")[::8] if label not in CATEGORIES}
    labelled |= {new: "change" for label, _, new in rows("pairs*.tsv") if label == "replaces"}
    return [Example(change_features(text), label) for text, label in labelled.items()]


def relations() -> list[Example]:
    # Nearly half of the written pairs are corrections, far more than a store meets, so they count for less.
    pairs = [Example(relation_features(old, new), label, 0.3) for label, old, new in rows("pairs*.tsv")]
    return pairs + [Example(relation_features(old, new), label) for label, old, new in [*meetings(), *_strangers()]]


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
    """In a large store, the nearest facts are much alike by chance. Sentences of different people stand in for that."""
    facts = [text for label, text in rows("sentences/*.tsv") if label in (*CATEGORIES, "moment", "maybe")]
    random.Random(0).shuffle(facts)
    for start in range(0, 8000, 500):
        with closing(Index()) as index:
            for number, text in enumerate(facts[start : start + 500]):
                yield from (("adds", fact.text, text) for fact in _nearest(index, text, 1))
                _store(index, str(number), text, "knowledge")


def prompts() -> list[Example]:
    return [Example(prompt_features(text), label) for label, text in rows("prompt-kinds.tsv")]


def relevance() -> list[Example]:
    found = []
    for person in _people():
        with closing(Index()) as index:
            for _, number, category, text in (row for row in person if row[0] == "fact"):
                _store(index, number, text, category)
            for row in (row for row in person if row[0] != "fact"):
                query = parse_query(index, row[-1])
                if hits := rank_facts(index, query, (RULES, FACTS), 20)[:JUDGED]:
                    found.append(Example(relevance_features(query, hits), "load" if row[0] == "ask" else "silent"))
    return found


def _people() -> list[list[list[str]]]:
    return [rows(f"prompts/{file.name}") for file in sorted((FOLDER / "prompts").glob("*.tsv"))]


def _store(index: Index, number: str, text: str, category: str) -> None:
    with index.writing():
        index.add_fact(Fact(number, text, category, tags=topic_tags(text)))


def _nearest(index: Index, text: str, count: int) -> list[Fact]:
    hits = rank_facts(index, parse_query(index, text, expanded=False), (FACTS,), count)[:count]
    return [hit.item for hit in hits if isinstance(hit.item, Fact)]
