"""Questions that no single line answers: all about a topic, or a thing that is reached through another."""

import re
from itertools import zip_longest

from memory_skills.recall.index import FACTS, NOTES, RULES, SECTIONS, Index
from memory_skills.recall.query import Concept, Query, parse_query
from memory_skills.recall.ranking import Hit, rank_facts
from memory_skills.store.facts import ACTIVE, Fact
from memory_skills.store.layout import CATEGORIES
from memory_skills.text.keywords import rarity
from memory_skills.text.words import stem, terms, words

_HINTS = ("know about", "remember about", "everything", "told you about", "знаешь", "помнишь", "について")
_OVERVIEW = (
    r"(?i)(?:what(?: all| else)? (?:do|did|have) (?:you|we|i) (?:\w+ )?(?:know|remember|told you)"
    r"|(?:tell|show) me (?:everything|all|what)(?: you (?:know|remember))?) about (.+)"
    r"|что ты (?:знаешь|помнишь) (?:обо?|про) (.+)|^(.+)について(?:何を?)?(?:知って|覚えて)"
)
_ME = ("me", "myself", "мне", "меня", "私", "自分", "僕")
_MOST = 60
_NAME = 0.95
_MAX_NAMED = 30  # a word in more facts than this links nothing


def overview(index: Index, prompt: str) -> list[Hit]:
    """Empty unless the prompt asks for one."""
    if (
        len(prompt) > 200
        or not any(hint in prompt.lower() for hint in _HINTS)
        or not (found := re.search(_OVERVIEW, prompt))
    ):
        return []
    topic = (found[1] or found[2] or found[3]).strip(" ?？.!")
    if topic.lower().removesuffix(" so far") in _ME:
        groups = [index.facts(ACTIVE, category, _MOST) for category in ("identity", "preferences")]
    elif re.fullmatch(r"(?i)(?:this|the|my|our) (?:project|repo|repository|codebase)", topic):
        groups = [index.facts(ACTIVE, category, _MOST) for category in CATEGORIES[1:]]
    else:
        query = parse_query(index, topic)
        hits = rank_facts(index, query, (RULES, FACTS, NOTES, SECTIONS), _MOST)
        named = [hit for hit in hits if any(not query.concepts[place].is_subject for place in hit.earned)]
        return [hit for hit in named if hit.score >= 0.3 * named[0].score]
    return [Hit(1, fact, {}) for row in zip_longest(*groups) for fact in row if fact]


def second_hops(index: Index, query: Query, facts: list[Hit]) -> list[Hit]:
    """The best facts name something that the prompt does not. Another fact about that may answer the rest."""
    found = []
    asks_who = re.match(r"(?i)who\b", query.text) is not None
    asked = {concept.term for concept in query.concepts}
    for hit in (hit for hit in facts[:2] if hit.score >= 0.7 * facts[0].score):
        names = {
            stem(word) for word in words(hit.item.text) if rarity(stem(word)) > _NAME and word[0].isalpha()
        } - asked
        rest = [
            c for place, c in enumerate(query.concepts) if place not in hit.earned and c.variants and not c.is_subject
        ]
        if not names or not (rest or asks_who):
            continue
        lists = [(term, shelf) for term, shelf, docs in index.counts(names) if shelf <= FACTS and docs <= _MAX_NAMED]
        docs = {doc for term, shelf in lists for doc in index.postings(term, shelf, _MAX_NAMED)}
        linked = {fact: _answers(fact, rest) for fact in index.facts_at(docs).values() if fact != hit.item}
        if linked and (linked[best := max(linked, key=linked.__getitem__)] > 0.5 or (asks_who and len(linked) == 1)):
            found.append(Hit(hit.score * 0.95, best, {}))
    return found


def _answers(fact: Fact, rest: list[Concept]) -> float:
    said = set(terms(fact.text))
    return sum(max((share for term, share in concept.variants.items() if term in said), default=0) for concept in rest)
