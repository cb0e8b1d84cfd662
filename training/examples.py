"""From the corpus to each classifier's labelled examples."""

import random
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from functools import cache
from itertools import groupby
from typing import NamedTuple

from memory_skills.learn.offline.relations import change_features, relation_features
from memory_skills.recall.index import FACTS, RULES, Index
from memory_skills.recall.query import parse_query
from memory_skills.recall.ranking import rank_facts
from memory_skills.recall.relevance import JUDGED, prompt_features, relevance_features
from memory_skills.store.facts import Fact
from memory_skills.store.filenames import CATEGORIES
from memory_skills.text.attributes import NONE, attribute_features
from memory_skills.text.keywords import keywords
from memory_skills.text.kinds import answer_features, sentence_features
from memory_skills.text.plain import digest
from memory_skills.text.statements import tokens
from memory_skills.text.tables import Features
from training.corpus import FOLDER, LANGUAGES, Told, rows, told


class Example(NamedTuple):
    features: Features
    label: str
    weight: float = 1


def sentences() -> list[Example]:
    facts = [(row[2], row[3]) for person in _people() for row in person if row[0] == "fact"]
    labelled = [(label, text) for label, text in rows("sentences/*.tsv")] + facts
    labelled += [(_category(row), text) for row in told() for text in _statements(row)]
    labelled += [(label, text) for label, _, text in (row.passing.partition(":") for row in told())]
    labelled += [example for language in LANGUAGES for example in _run_ons(language)]
    # The corpus's facts are longer than its other sentences, which real ones are not. Weights even that out.
    kinds = [(text.isascii(), min(len(tokens(text)) // 3, 10), label in CATEGORIES) for label, text in labelled]
    counts = Counter(kinds)
    weights = [min((counts[*kind[:2], True] + counts[*kind[:2], False]) / 2 / counts[kind], 5) for kind in kinds]
    return [
        Example(sentence_features(text), label, weight) for (label, text), weight in zip(labelled, weights, strict=True)
    ]


def _statements(row: Told) -> list[str]:
    return [text for text in (row.fact, row.correction, row.sibling) if text != "-"]


def _category(row: Told) -> str:
    return _categories()[row.attribute]


@cache
def _categories() -> dict[str, str]:
    return {name: category for name, category, _ in rows("words/attributes.txt")}


def _is_held_back(row: Told) -> bool:
    """A classifier is too sure of what it was trained on, so those that build on others get rows unseen by these."""
    return int(digest(row.fact), 16) % 4 == 0


def attributes() -> list[Example]:
    labelled = [
        (row.attribute, text)
        for row in told()
        for text in ([row.sibling] if _is_held_back(row) else [row.question, row.paraphrase, *_statements(row)])
    ]
    labelled += [(name, f"{name} {gloss}") for name, _, gloss in rows("words/attributes.txt")]
    labelled += [(NONE, text) for label, text in rows("sentences/*.tsv")[::8] if label not in CATEGORIES]
    return [Example(attribute_features(text), label) for label, text in labelled]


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
    for row in (row for row in told() if not _is_held_back(row)):
        labelled |= {row.fact: "plain", row.correction: "change", row.passing.partition(":")[2]: "plain"}
    return [Example(change_features(text), label) for text, label in labelled.items()]


def relations() -> list[Example]:
    # Nearly half of the written pairs are corrections, far more than a store meets, so they count for less.
    pairs = [Example(relation_features(old, new), label, 0.3) for label, old, new in rows("pairs*.tsv")]
    met = [*meetings(), *_told_meetings(), *_strangers()]
    return pairs + [Example(relation_features(old, new), label) for label, old, new in met]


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


def _told_stores() -> Iterator[tuple[Index, list[Told]]]:
    """Stores of facts in one language, each with another attribute."""
    chance = random.Random(0)
    for language in LANGUAGES * 2:
        waiting = [row for row in told(language) if _is_held_back(row)]
        chance.shuffle(waiting)
        while store := list({row.attribute: row for row in waiting}.values())[:45]:
            waiting = [row for row in waiting if row not in store]
            with closing(Index()) as index:
                for number, row in enumerate(store):
                    _store(index, str(number), row.fact, "knowledge")
                yield index, store


def _told_meetings() -> Iterator[tuple[str, str, str]]:
    for index, store in _told_stores():
        for row, text in [(each, later) for each in store for later in _statements(each)[1:]]:
            for fact in _nearest(index, text, 6):
                yield "replaces" if (fact.text, text) == (row.fact, row.correction) else "adds", fact.text, text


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
    asked = [text for row in told() if not _is_held_back(row) for text in (row.question, row.paraphrase)]
    labelled = [Example(prompt_features(text), label) for label, text in rows("prompt-kinds*.tsv")]
    return labelled + [Example(prompt_features(text), "particular", 0.15) for text in asked]


def relevance() -> list[Example]:
    found, unrelated = [], []
    for person in _people():
        with closing(Index()) as index:
            for _, number, category, text in (row for row in person if row[0] == "fact"):
                _store(index, number, text, category)
            for row in (row for row in person if row[0] != "fact"):
                found += _judged(index, [row[-1]], "load" if row[0] == "ask" else "silent")
                unrelated += [row[-1]] if row[0] != "ask" else []
    chance = random.Random(0)
    requests = [text for label, text in rows("sentences/*.tsv") if label in ("request", "chat")]
    for index, store in _told_stores():
        # A name or a phrase alone is a prompt too.
        phrases = [" ".join(keywords(row.fact)[: chance.randint(1, 2)]) for row in store[:8]]
        found += _judged(index, [chance.choice([row.question, row.paraphrase]) for row in store] + phrases, "load")
        # A task on a fact's own subject calls for it, however generally it is put.
        tasks = [
            (row, row.passing.partition(":")[2]) for row in store if row.passing.startswith(("request", "question"))
        ]
        on_topic = [task for row, task in tasks if [fact.text for fact in _nearest(index, task, 1)] == [row.fact]]
        found += [example._replace(weight=2) for example in _judged(index, on_topic, "load")]
        found += _judged(index, chance.sample(unrelated, 70) + chance.sample(requests, 25), "silent")
    return found


def _judged(index: Index, prompts: list[str], label: str) -> list[Example]:
    queries = [parse_query(index, prompt) for prompt in prompts]
    ranked = [(query, rank_facts(index, query, (RULES, FACTS), 20)[:JUDGED]) for query in queries]
    return [Example(relevance_features(query, hits), label) for query, hits in ranked if hits]


def _people() -> list[list[list[str]]]:
    return [rows(f"prompts/{file.name}") for file in sorted((FOLDER / "prompts").glob("*.tsv"))]


def _store(index: Index, number: str, text: str, category: str) -> None:
    with index.writing():
        index.add_fact(Fact(number, text, category))


def _nearest(index: Index, text: str, count: int) -> list[Fact]:
    hits = rank_facts(index, parse_query(index, text, expanded=False), (FACTS,), count)[:count]
    return [hit.item for hit in hits if isinstance(hit.item, Fact)]
