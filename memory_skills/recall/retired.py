"""Keeping corrected and forgotten facts from coming back through notes and excerpts."""

from collections import Counter
from functools import cached_property

from memory_skills.recall.index import FORGOTTEN, PAST, Excerpt, Index
from memory_skills.store.facts import ERASED, NOTED, SUPERSEDED, Fact, moment_of
from memory_skills.text.dates import without_pinned_dates
from memory_skills.text.keywords import rarity
from memory_skills.text.words import terms

_ECHO_SECONDS = 600


class Retired:
    def __init__(self, index: Index) -> None:
        self._index = index
        sizes = index.sizes()
        self._shelves = [shelf for shelf in (FORGOTTEN, PAST) if sizes.get(shelf)]
        self._postings: dict[tuple[str, int], list[int]] = {}

    @cached_property
    def notes(self) -> list[Fact]:
        return self._index.facts(NOTED, limit=200)

    @cached_property
    def hidden(self) -> set[str]:
        """Ids of the facts that a note in scratch corrects."""
        return {fact_id for note in self.notes for fact_id in note.replaces}

    @cached_property
    def _hidden_facts(self) -> list[Fact]:
        return [fact for fact_id in self.hidden for fact in self._index.with_id(fact_id)]

    def status_of(self, excerpt: Excerpt) -> str:
        """`forgotten` or `superseded` if the excerpt states or echoes such a fact; otherwise empty."""
        if not self._shelves and not self.hidden:
            return ""
        candidates = self._candidates(set(terms(excerpt.text))) + self._hidden_facts
        echoed = [fact for fact in candidates if echoes(excerpt.text, fact) or _gives_away(excerpt, fact)]
        if any(fact.status == ERASED for fact in echoed):
            return ERASED
        return SUPERSEDED if any(not fact.until or excerpt.time[:10] <= fact.until for fact in echoed) else ""

    def _candidates(self, said: set[str]) -> list[Fact]:
        shared: Counter[int] = Counter()
        for key in ((term, shelf) for term in said for shelf in self._shelves):
            if key not in self._postings:
                self._postings[key] = [doc for doc, _ in self._index.postings(*key, limit=200)]
            shared.update(self._postings[key])
        return list(self._index.facts_at([doc for doc, _ in shared.most_common(4)]).values()) if shared else []


def echoes(text: str, fact: Fact) -> bool:
    """Whether the text states most of the fact, or little besides it."""
    said, stated = (set(terms(without_pinned_dates(words))) for words in (text, fact.text))
    shared = sum(map(rarity, said & stated))
    return shared >= 0.6 * sum(map(rarity, stated)) > 0 or (shared > 1 and shared >= 0.6 * sum(map(rarity, said)))


def _gives_away(excerpt: Excerpt, fact: Fact) -> bool:
    """In the exchange where a fact was stated, one telling word is enough."""
    is_close = 0 <= moment_of(excerpt.time) - fact.moment <= _ECHO_SECONDS
    return is_close and any(rarity(term) > 0.8 for term in set(terms(excerpt.text)) & set(terms(fact.text)))
