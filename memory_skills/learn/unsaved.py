"""The facts of a plan that is not yet written, which later notes of the same plan have to find."""

from collections import defaultdict
from collections.abc import Collection
from itertools import islice

from memory_skills.recall.index import Index, shelf_of, weights_of
from memory_skills.store.facts import Fact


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
