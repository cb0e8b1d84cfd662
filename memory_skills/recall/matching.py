"""Scoring documents against a query, at a cost that does not grow with the store."""

from collections.abc import Iterable
from heapq import nlargest

from memory_skills.recall.index import Index
from memory_skills.recall.query import Query

_POSTINGS_PER_RESULT = 100

Earned = dict[int, float]  # the concept's place in the query: what it earned
Matches = dict[int, Earned]  # by document


def match(index: Index, query: Query, shelves: Iterable[int], wanted: int) -> Matches:
    """`wanted` is how many results the caller will use, and sets the effort."""
    matches: Matches = {}
    for shelf in shelves:
        matches |= _match_shelf(index, query, shelf, wanted)
    return matches


def total(earned: Earned) -> float:
    return sum(earned.values())


def best(matches: Matches, count: int) -> list[int]:
    return nlargest(count, matches, key=lambda doc: (total(matches[doc]), doc))


def _match_shelf(index: Index, query: Query, shelf: int, wanted: int) -> Matches:
    """Read the most telling lists whole. The long ones that are left only add to the best candidates."""
    lists = [
        (concept.weight * share, place, term, query.counts[term][shelf])
        for place, concept in enumerate(query.concepts)
        for term, share in concept.variants.items()
        if shelf in query.counts[term]
    ]
    matches: Matches = {}
    budget, unfinished = _POSTINGS_PER_RESULT * wanted, []
    for worth, place, term, length in sorted(lists, reverse=True):
        is_own_word = term == query.concepts[place].term
        limit = length if length <= budget else max(budget // 4, wanted * is_own_word)
        if limit:
            _credit(matches, index.postings(term, shelf, limit), place, worth)
            budget = max(budget - limit, 0)
        if limit < length and is_own_word:
            unfinished.append((worth, place, term))
    candidates = best(matches, 3 * wanted) if unfinished else []
    for worth, place, term in unfinished:
        _credit(matches, index.postings_among(term, shelf, candidates), place, worth)
    return matches


def _credit(matches: Matches, postings: list[tuple[int, int]], place: int, worth: float) -> None:
    worth /= 100
    for doc, weight in postings:
        earned = matches.get(doc)
        if earned is None:
            matches[doc] = {place: worth * weight}
        elif worth * weight > earned.get(place, 0):
            earned[place] = worth * weight
