"""Scoring documents against a query, at a cost that does not grow with the store."""

from collections.abc import Iterable
from heapq import nlargest

from memory_skills.recall.index import EXCERPTS, Index
from memory_skills.recall.query import Query

_POSTINGS_PER_RESULT = 60

Earned = dict[int, float]  # the concept's place in the query: what it earned
Matches = dict[int, Earned]  # by document
_List = tuple[float, int, str, int]  # a term's postings: their worth, the concept's place, the term, their number


def match(index: Index, query: Query, shelves: Iterable[int], effort: int, keep: int) -> Matches:
    """The best `keep` of each shelf, so that thousands of one kind cannot crowd out a few of another."""
    matches: Matches = {}
    held = set[int]().union(*query.counts.values())
    for shelf in (shelf for shelf in shelves if shelf in held):
        matches |= _match_shelf(index, query, shelf, effort, keep)
    return matches


def total(earned: Earned) -> float:
    return sum(earned.values())


def best(matches: Matches, count: int) -> list[int]:
    return [doc for _, doc in nlargest(count, [(sum(earned.values()), doc) for doc, earned in matches.items()])]


def _worthiest(lists: list[_List], query: Query, effort: int) -> list[_List]:
    """The prompt's own words, and the best of their stand-ins."""
    ranked = sorted(lists, reverse=True)
    return ranked[:effort] + [entry for entry in ranked[effort:] if entry[2] == query.concepts[entry[1]].term]


def _match_shelf(index: Index, query: Query, shelf: int, effort: int, keep: int) -> Matches:
    """Candidates come from the most telling lists. Those too long to read are asked about the candidates only."""
    # A fact is about its subjects; a passing sentence only touches them.
    of_subjects = 0.5 if shelf == EXCERPTS else 1
    lists = [
        (
            concept.weight * share * (of_subjects if concept.is_subject else 1) / 100,
            place,
            term,
            query.counts[term][shelf],
        )
        for place, concept in enumerate(query.concepts)
        for term, share in concept.variants.items()
        if shelf in query.counts[term]
    ]
    rough: dict[int, float] = {}
    read, budget = [], _POSTINGS_PER_RESULT * effort
    for worth, place, term, length in _worthiest(lists, query, effort):
        is_own = term == query.concepts[place].term
        limit = length if length <= budget // 2 else min(length, max(budget // 4, effort // 2) * is_own)
        postings = index.postings(term, shelf, limit) if limit else {}
        for doc, weight in postings.items():
            rough[doc] = rough[doc] + worth * weight if doc in rough else worth * weight
        budget -= limit
        read.append((worth, place, term, postings, is_own and limit < length))
    # Newest first among equals.
    matches: Matches = {
        doc: {} for doc in sorted(sorted(rough, reverse=True), key=rough.__getitem__, reverse=True)[:keep]
    }
    for worth, place, term, postings, is_unfinished in read:
        weights = index.postings_among(term, shelf, matches) if is_unfinished else postings
        for doc in filter(weights.__contains__, matches):
            matches[doc][place] = max(worth * weights[doc], matches[doc].get(place, 0))
    return matches
