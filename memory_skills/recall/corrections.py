"""Putting the latest word on a matter before the earlier ones, also where nothing was marked as superseded."""

from memory_skills.recall.index import Index
from memory_skills.recall.query import Query
from memory_skills.recall.ranking import Hit
from memory_skills.recall.retired import Retired
from memory_skills.store.facts import ACTIVE, Fact, moment_of
from memory_skills.text.attributes import same_attribute
from memory_skills.text.changes import names_a_change, names_a_plain_change
from memory_skills.text.keywords import rarity
from memory_skills.text.words import terms

_FOLLOWED = 5
_CLOSE = 0.5  # a later fact with this share of an earlier one's score is on the same matter
_NAME = 0.95
_SAME_EXCHANGE_SECONDS = 3600


def with_corrections(index: Index, facts: list[Hit], retired: Retired) -> list[Hit]:
    """A correction may share no word with the question. It is found through what it replaced, or may replace."""
    found = []
    for hit in facts[:_FOLLOWED]:
        if old := retired.behind(hit.item):
            found += [Hit(hit.score * 1.01, later, hit.earned) for later in filter(None, [retired.successor(old)])]
        elif isinstance(hit.item, Fact):
            found += [Hit(hit.score * 0.7, later, {}) for later in index.doubting(hit.item.id)]
    return sorted(facts + found, key=lambda hit: -hit.score)


def without_overtaken(query: Query, facts: list[Hit], excerpts: list[Hit]) -> tuple[list[Hit], list[Hit]]:
    """The prompt settles a doubt: where it finds both the correction and what that may correct, they are one matter."""
    leading = [hit.item for hit in facts[:_FOLLOWED] if hit.earned and hit.score >= _CLOSE * facts[0].score]
    latest = [f for f in leading if isinstance(f, Fact) and (excerpts or f.doubts) and _is_correction(f)]
    names = {concept.term for concept in query.concepts if rarity(concept.term) > _NAME and not concept.is_subject}
    # Unless the prompt names something that only the earlier one is about.
    named = {hit.item.id: names & set(terms(hit.item.text)) for hit in facts if isinstance(hit.item, Fact)}
    overtaken = {old for fact in latest for old in fact.doubts if named.get(old, set()) <= named[fact.id]}
    times = {hit.item.time for hit in facts if isinstance(hit.item, Fact) and hit.item.id in overtaken}
    return (
        [hit for hit in facts if not (isinstance(hit.item, Fact) and hit.item.id in overtaken)],
        [hit for hit in excerpts if hit.item.time not in times and not any(_outdates(f, hit) for f in latest)],
    )


def _is_correction(fact: Fact) -> bool:
    announces = bool(fact.replaces or fact.doubts) or names_a_change(fact.text)
    return fact.status == ACTIVE and announces and not fact.speaker


def _outdates(fact: Fact, said: Hit) -> bool:
    """An earlier remark on the same matter, which never became a fact, would pass for the present state."""
    text = said.item.text
    if moment_of(said.item.time) > fact.moment - _SAME_EXCHANGE_SECONDS:
        return False
    shared = [term for term in set(terms(text)) & set(terms(fact.text)) if rarity(term) > 0.45]
    return bool(shared) and (len(shared) > 1 or names_a_plain_change(text) or same_attribute(text, fact.text) > 0.3)
