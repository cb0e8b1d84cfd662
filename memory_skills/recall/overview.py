"""Questions that no single line answers: all that is known about a topic, or from a span of days."""

import re
from itertools import zip_longest

from memory_skills.recall.index import FACTS, NOTES, RULES, SECTIONS, Index
from memory_skills.recall.query import Query, parse_query
from memory_skills.recall.ranking import Hit, rank_facts
from memory_skills.store.facts import ACTIVE
from memory_skills.store.filenames import CATEGORIES
from memory_skills.text.dates import Span
from memory_skills.text.words import terms

_HINTS = ("know about", "remember about", "everything", "told you about", "знаешь", "помнишь", "について")
_OVERVIEW = (
    r"(?i)(?:what(?: all| else)? (?:do|did|have) (?:you|we|i) (?:\w+ )?(?:know|remember|told you)"
    r"|(?:tell|show) me (?:everything|all|what)(?: you (?:know|remember))?) about (.+)"
    r"|что ты (?:знаешь|помнишь) (?:обо?|про) (.+)|^(.+)について(?:何を?)?(?:知って|覚えて)"
)
_ME = ("me", "myself", "мне", "меня", "私", "自分", "僕")
_MOST = 60

# Words with which people ask about a span of days, rather than about a topic.
_ABOUT_TALK = "tell say talk discuss decide learn happen work mention last week month yesterday today day"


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


def said_during(index: Index, span: Span, query: Query) -> list[Hit]:
    """ "What did we decide last week?" has no topic but its days."""
    talk = set(terms(_ABOUT_TALK))
    has_topic = any(
        c.term not in talk and c.term.isalpha() and not c.word.istitle() for c in query.concepts if not c.is_subject
    )
    if has_topic or not re.match(r"(?i)\W*what\b", query.text):
        return []
    return [Hit(1, fact, {}) for fact in index.said_between(span[0].isoformat(), span[1].isoformat(), limit=100)]
