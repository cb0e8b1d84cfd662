"""Keeping corrected and forgotten facts from coming back through notes and excerpts."""

from collections import Counter
from functools import cached_property

from memory_skills.recall.index import FORGOTTEN_SHELF, PAST, Excerpt, Index
from memory_skills.store.facts import ACTIVE, FORGOTTEN, NOTED, REJECTED, SUPERSEDED, Fact, moment_of, why_gone
from memory_skills.store.journal import AGENT
from memory_skills.text.attributes import same_attribute
from memory_skills.text.dates import without_pinned_dates
from memory_skills.text.keywords import rarity, topics
from memory_skills.text.words import stem, terms, words

_ECHO_SECONDS = 600
_MAX_CHAIN = 50


class Retired:
    def __init__(self, index: Index) -> None:
        self._index = index
        sizes = index.sizes()
        self._shelves = [shelf for shelf in (FORGOTTEN_SHELF, PAST) if sizes.get(shelf)]
        self._facts: dict[int, Fact] = {}
        self._postings: dict[tuple[str, int], list[int]] = {}

    @cached_property
    def notes(self) -> list[Fact]:
        return list(self._index.notes(limit=200))

    @cached_property
    def hidden(self) -> set[str]:
        """Ids of the facts that a note in scratch corrects."""
        return {fact_id for note in self.notes for fact_id in note.replaces}

    @cached_property
    def _hidden_facts(self) -> list[Fact]:
        return [fact for fact_id in self.hidden for fact in self._index.with_id(fact_id)]

    def behind(self, item: Fact | Excerpt) -> Fact | None:
        """The forgotten or replaced fact that the item is, states or echoes."""
        if isinstance(item, Fact):
            return self._or_its_end(item) if item.status == SUPERSEDED or item.id in self.hidden else None
        if not self._shelves and not self.hidden:
            return None
        candidates = self._candidates(set(terms(item.text))) + self._hidden_facts
        candidates.sort(key=lambda fact: fact.status != FORGOTTEN)
        return next((self._or_its_end(fact) for fact in candidates if self._gives_away(item, fact)), None)

    def _or_its_end(self, fact: Fact) -> Fact:
        """A forgotten fact takes its earlier versions with it."""
        if fact.status != SUPERSEDED or FORGOTTEN_SHELF not in self._shelves or self.successor(fact):
            return fact
        later = [fact]
        for _ in range(_MAX_CHAIN):
            later = [new for old in later if old.status == SUPERSEDED for new in self._index.replacing(old.id)]
            if forgotten := [new for new in later if new.status == FORGOTTEN and why_gone(new) != REJECTED]:
                return forgotten[0]
        return fact

    def is_overruled(self, fact: Fact) -> bool:
        """A preference from the user's store gives way to the project's own on the same matter."""
        if fact.scope != "user" or fact.category != "preferences":
            return False
        alike: Counter[int] = Counter()
        for name, weight in self._index.attributes_of(fact.id).items():
            alike.update({doc: weight * other for doc, other in self._newest_by_attribute.get(name, {}).items()})
        # As `same_attribute` in ten thousandths, with a margin for the index's rounding.
        rules = self._index.facts_at([doc for doc, score in alike.items() if score > 2800]).values()
        return any(own.scope != "user" and _on_one_matter(fact.text, own.text) for own in rules)

    @cached_property
    def _newest_by_attribute(self) -> dict[str, dict[int, int]]:
        found: dict[str, dict[int, int]] = {}
        for category in ("preferences", "knowledge"):
            for doc, attributes in self._index.newest_attributes(category, 100).items():
                for name, weight in attributes.items():
                    found.setdefault(name, {})[doc] = weight
        return found

    def successor(self, fact: Fact) -> Fact | None:
        """What holds now in its place."""
        for _ in range(_MAX_CHAIN):
            later = [other for other in self._index.replacing(fact.id) if other.status in (ACTIVE, SUPERSEDED, NOTED)]
            if not later:
                return None
            fact = later[0]
            if fact.status != SUPERSEDED and fact.id not in self.hidden:
                return fact
        return None

    def _gives_away(self, excerpt: Excerpt, fact: Fact) -> bool:
        # In the exchange where a fact was stated, one telling word is enough.
        is_close = 0 <= moment_of(excerpt.time) - fact.moment <= _ECHO_SECONDS
        shared = set(terms(excerpt.text)) & set(terms(fact.text))
        if why_gone(fact) == REJECTED and excerpt.role != AGENT:
            return False
        if fact.status == FORGOTTEN:
            return echoes(excerpt.text, fact) or (is_close and any(rarity(term) > 0.8 for term in shared))
        if fact.until and excerpt.time[:10] > fact.until:
            return False
        is_reply, is_answer = excerpt.role == AGENT and len(shared) > 1, shared == set(terms(excerpt.text))
        is_echo = echoes(excerpt.text, fact) or (is_close and (is_reply or is_answer))
        # A name that the fact gave, or one of its numbers beside another of its words.
        names = {stem(word) for word in words(fact.text) if word[0].isupper() and rarity(stem(word)) > 0.85}
        given = {term for term in shared if term in names or (term[0].isdigit() and len(shared) > 1)}
        if not is_echo and not (given and not fact.speaker):
            return False
        successor = self.successor(fact)
        if successor is None:
            return is_echo
        return bool((shared if is_echo else given) - set(terms(successor.text)))

    def _candidates(self, said: set[str]) -> list[Fact]:
        shared: Counter[int] = Counter()
        for key in ((term, shelf) for term in said for shelf in self._shelves):
            if key not in self._postings:
                self._postings[key] = list(self._index.postings(*key, limit=200))
            shared.update(self._postings[key])
        docs = [doc for doc, _ in shared.most_common(6)]
        if unread := [doc for doc in docs if doc not in self._facts]:
            self._facts |= self._index.facts_at(unread)
        return [self._facts[doc] for doc in docs if doc in self._facts]


def _on_one_matter(one: str, other: str) -> bool:
    """They name rivals, as tabs and spaces are, or give the same attribute in some of the same words."""
    ours, theirs = set(terms(one)), set(terms(other))
    kinds = [{topic for term in some for topic in topics(term)} for some in (ours, theirs - ours)]
    is_related = bool(kinds[0] & kinds[1]) or any(rarity(term) > 0.5 for term in ours & theirs)
    return is_related and same_attribute(one, other) > 0.3


def echoes(text: str, fact: Fact) -> bool:
    """Whether the text states most of the fact, or little besides it."""
    said, stated = (set(terms(without_pinned_dates(each))) for each in (text, fact.text))
    shared = sum(map(rarity, said & stated))
    return shared >= 0.6 * sum(map(rarity, stated)) > 0 or (shared > 1 and shared >= 0.6 * sum(map(rarity, said)))
