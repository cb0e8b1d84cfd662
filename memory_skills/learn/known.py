"""The stored facts, as the operations applied so far have left them."""

import re
import time
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from itertools import islice
from typing import TypeVar

from memory_skills.recall.index import FACTS, FORGOTTEN_SHELF, PAST, PENDING_SHELF, RULES, Index, shelf_of, weights_of
from memory_skills.recall.indexing import with_index
from memory_skills.recall.query import Query, parse_query
from memory_skills.recall.ranking import rank_facts
from memory_skills.recall.retired import echoes
from memory_skills.store.facts import (
    ACTIVE,
    FORGOTTEN,
    NOTED,
    PENDING,
    REJECTED,
    SUPERSEDED,
    Fact,
    Note,
    Tombstone,
    moment_of,
    why_gone,
)
from memory_skills.store.layout import Layout
from memory_skills.text.keywords import rarity
from memory_skills.text.statements import says_nothing_new, statement

Result = TypeVar("Result")

CURRENT, RETIRED = (RULES, FACTS), (PAST, PENDING_SHELF, FORGOTTEN_SHELF)
_RELATED = 8
_TELLING = 0.45
_CLOCK_ERROR_SECONDS = 300
_WORDS_AND_SIGNS = r"[\w+#]+|[<>=≤≥≠~^%$€£¥*@&|/]|!(?=[=\w])|(?<!\w)[-.](?=[-\w])"


class Known:
    def __init__(self, layout: Layout, index: Index) -> None:
        self.layout, self.index = layout, index
        self.changed: dict[str, Fact] = {}
        self._added = Unsaved()

    def put(self, fact: Fact, *, is_new: bool) -> None:
        self.changed[fact.id] = fact
        if is_new:
            self._added.add_fact(fact)

    def get(self, fact_id: str) -> Fact | None:
        """The fact with this id, whatever has become of it. A note is none."""
        stored = (fact for fact in self.index.with_id(fact_id) if fact.status != NOTED)
        return self.changed.get(fact_id) or next(stored, None)

    def current(self, fact: Fact) -> Fact:
        return self.changed.get(fact.id, fact)

    def active(self, limit: int) -> list[Fact]:
        """The newest."""
        facts = self._as_now([*reversed(self.changed.values()), *self.index.facts(ACTIVE, limit=limit)])
        return [fact for fact in facts if fact.status == ACTIVE][:limit]

    def closest(self, text: str, shelves: tuple[int, ...] = CURRENT, count: int = _RELATED) -> list[Fact]:
        """Best first. One that has been retired since it was shelved is among them, with its new status."""
        return self._ranked(self._queries(text), shelves, count)

    def related(self, text: str) -> list[Fact]:
        """Of any status, current ones first."""
        queries = self._queries(text)
        return self._ranked(queries, CURRENT, _RELATED) + self._ranked(queries, RETIRED, _RELATED)

    def _queries(self, text: str) -> dict[Index, Query]:
        indexes = (self.index, self._added) if self.changed else (self.index,)
        return {index: parse_query(index, text, expanded=False) for index in indexes}

    def _ranked(self, queries: dict[Index, Query], shelves: tuple[int, ...], count: int) -> list[Fact]:
        hits = []
        for index, query in queries.items():
            whole = sum(concept.weight for concept in query.concepts)
            hits += [(hit.score / whole, hit.item) for hit in rank_facts(index, query, shelves, count)[:count]]
        hits.sort(key=lambda pair: -pair[0])
        return self._as_now(fact for _, fact in hits if isinstance(fact, Fact))

    def _as_now(self, facts: Iterable[Fact]) -> list[Fact]:
        return list(dict.fromkeys(self.current(fact) for fact in facts))


def with_known(layout: Layout, use: Callable[[Known], Result]) -> Result:
    return with_index(layout, lambda index: use(Known(layout.reread(), index)))


def is_later(fact: Fact, note: Fact) -> bool:
    """A bullet with no date, or with one that has not come yet, is taken to be older than anything said."""
    is_misdated = fact.moment > time.time() + _CLOCK_ERROR_SECONDS >= note.moment
    return fact.moment > note.moment and not fact.is_undated and not is_misdated


def repeats(note: Fact, fact: Fact) -> bool:
    """The same words again. Said anew after it was replaced or forgotten, a fact is news."""
    if fact.status == PENDING and note.origin == "user":
        return False
    if fact.status in (SUPERSEDED, FORGOTTEN) and not (isinstance(note, Note) and note.turn):
        return False  # added by hand, just now
    if isinstance(fact, Tombstone):
        is_old = note.moment < moment_of(fact.gone) or note.moment == fact.moment
        return is_old and is_ruled_out(note, fact)
    if fact.status == SUPERSEDED and note.moment >= fact.moment and note.date >= fact.until:
        return False
    return re.findall(_WORDS_AND_SIGNS, note.text.casefold()) == re.findall(_WORDS_AND_SIGNS, fact.text.casefold())


def is_ruled_out(note: Fact, tombstone: Fact) -> bool:
    """Whether the note says what was forgotten, and not its opposite, nor the same of something else."""
    if why_gone(tombstone) == REJECTED and note.origin == "user":
        return False
    old, new = statement(tombstone.text), statement(note.text)
    if old.is_negative != new.is_negative or not echoes(note.text, tombstone):
        return False
    lost, gained = set(old.terms) - set(new.terms), set(new.terms) - set(old.terms)
    is_reworded = says_nothing_new(tombstone.text, note.text) and max(map(rarity, gained), default=0) < _TELLING
    return not lost or is_reworded


def latest(index: Index, fact: Fact) -> Fact | None:
    """The end of its chain of corrections, unless that was forgotten."""
    seen = {fact.id}
    while fact.status == SUPERSEDED:
        later = [new for new in index.replacing(fact.id) if new.status in (ACTIVE, SUPERSEDED) and new.id not in seen]
        if not later:
            return None
        fact = max(later, key=lambda new: (new.status == ACTIVE, new.moment))
        seen.add(fact.id)
    return fact


class Unsaved(Index):
    """Only as much of an index as ranking reads. It is searched after each fact, for which SQLite is too slow."""

    def __init__(self) -> None:
        self._added: list[Fact] = []
        self._sizes: dict[int, int] = defaultdict(int)
        self._lists: dict[str, dict[int, dict[int, int]]] = defaultdict(lambda: defaultdict(dict))

    def add_fact(self, fact: Fact) -> None:
        shelf = shelf_of(fact)
        for term, weight in weights_of(fact).items():
            self._lists[term][shelf][len(self._added)] = weight
        self._sizes[shelf] += 1
        self._added.append(fact)

    def facts_at(self, docs: Collection[int]) -> dict[int, Fact]:
        return {doc: self._added[doc] for doc in docs}

    def counts(self, wanted: Collection[str]) -> list[tuple[str, int, int]]:
        known = (term for term in wanted if term in self._lists)
        return [(term, shelf, len(docs)) for term in known for shelf, docs in self._lists[term].items()]

    def sizes(self) -> dict[int, int]:
        return dict(self._sizes)

    def postings(self, term: str, shelf: int, limit: int) -> dict[int, int]:
        return dict(islice(reversed(self._lists[term][shelf].items()), limit))

    def postings_among(self, term: str, shelf: int, docs: Collection[int]) -> dict[int, int]:
        weights = self._lists[term][shelf]
        return {doc: weights[doc] for doc in docs if doc in weights}
