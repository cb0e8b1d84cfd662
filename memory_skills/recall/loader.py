"""What an agent is told on a prompt: the facts and excerpts that bear on it, or nothing."""

import re
from collections.abc import Collection
from datetime import date
from typing import NamedTuple

from memory_skills.recall.index import FACTS, NOTES, PAST, RULES, Excerpt, Index
from memory_skills.recall.page import Context, Page, excerpt_id
from memory_skills.recall.query import Query, parse_query
from memory_skills.recall.ranking import Hit, rank_excerpts, rank_facts
from memory_skills.recall.relevance import is_relevant
from memory_skills.recall.retired import Retired
from memory_skills.store.facts import ERASED, SUPERSEDED, Fact, moment_of
from memory_skills.text.dates import Span, asked_span, without_pinned_dates
from memory_skills.text.keywords import rarity
from memory_skills.text.words import terms

PROMPT_CHARS = 1500

K = dict(fact=1.2, floor=400, dup=0.8)

_ABOUT_THE_PAST = (
    r"before|previous|earlier|former|original|used to|first|history|chang|moved|slipped|over time|\bold"
    r"|\bwas\b|\bwere\b|\bdid\b|раньше|ранее|прежд|изначально|сначала|был|менял|früher|vorher|avant|antes|prima"
    r"|以前|前は|前の|前に|最初|当初|もともと|元々|変わ|之前|原来|이전|예전|원래"
)
# Words with which people ask about a span of days, rather than about a topic.
_ABOUT_TALK = "tell say talk discuss decide learn happen work mention last week month yesterday today day"
_TOPIC_RARITY = 0.62
_SHORTEST_LINE = 30


class Session(NamedTuple):
    """What the session being served already has in its context."""

    name: str = ""
    sent: Collection[str] = ()
    cleared: float = 0  # when its context was last compacted; its own earlier turns are news to it again


def load(index: Index, prompt: str, max_chars: int, today: date, session: Session) -> Context:
    span = asked_span(prompt[:1000], today)
    query = parse_query(index, _with_topic(index, prompt, session))
    wants_past = re.search(_ABOUT_THE_PAST, prompt[:1000].lower()) is not None
    hits = _said_during(index, span, query) if span else []
    hits = hits or _ranked(index, query, max_chars, span, session, wants_past)
    return _fill(Page(max_chars), hits, query, Retired(index), session, wants_past)


def load_lessons(index: Index, failure: str, max_chars: int, session: Session) -> Context:
    """For a command that has just failed. Errors are full of chance words, so two of a lesson's own have to match."""
    query, said = parse_query(index, failure, expanded=False), set(terms(failure))
    hits = [
        hit
        for hit in rank_facts(index, query, (RULES, FACTS, NOTES), 10)
        if isinstance(hit.item, Fact)
        and sum(map(rarity, said & set(terms(hit.item.text)))) >= (1.4 if hit.item.category == "lessons" else 2.4)
    ]
    return _fill(Page(max_chars), hits[:3], query, Retired(index), session, wants_past=False)


def _with_topic(index: Index, prompt: str, session: Session) -> str:
    """ "Yes, do it" is about whatever was said just before."""
    said = terms(prompt[:200])
    if not session.name or len(said) > 3 or any(rarity(term) > _TOPIC_RARITY for term in said):
        return prompt
    return " ".join([prompt, *index.last_said(session.name, turns=3)])[:1000]


def _said_during(index: Index, span: Span, query: Query) -> list[Hit]:
    """ "What did we decide last week?" has no topic but its days."""
    talk = set(terms(_ABOUT_TALK))
    has_topic = any(
        c.term not in talk and c.term.isalpha() and not c.word.istitle() for c in query.concepts if not c.is_subject
    )
    if has_topic or not re.match(r"(?i)\W*what\b", query.text):
        return []
    return [Hit(1, fact, {}) for fact in index.said_between(span[0].isoformat(), span[1].isoformat(), limit=100)]


def _ranked(
    index: Index, query: Query, max_chars: int, span: Span | None, session: Session, wants_past: bool
) -> list[Hit]:
    count = min(max_chars // 60 + 10, 300)
    facts = rank_facts(index, query, (RULES, FACTS, NOTES, PAST) if wants_past else (RULES, FACTS, NOTES), count, span)
    excerpts = [hit for hit in rank_excerpts(index, query, count, span) if not _is_in_view(hit.item, session)]
    if not is_relevant(query, facts, excerpts):
        return []
    hits = sorted([hit._replace(score=hit.score * K["fact"]) for hit in facts] + excerpts, key=lambda hit: -hit.score)
    # Whoever gives a larger budget wants the weaker matches too.
    floor = hits[0].score * min(0.4, K["floor"] / max(max_chars, 1))
    # The best fact comes first, however many turns share its words.
    return [hit for hit in facts[:1] + hits if hit.score >= floor]


def _is_in_view(item: Fact | Excerpt, session: Session) -> bool:
    name = item.session if isinstance(item, Excerpt) else item.extra("session")
    return bool(name) and name == session.name and moment_of(item.time) >= session.cleared


def _fill(page: Page, hits: list[Hit], query: Query, retired: Retired, session: Session, wants_past: bool) -> Context:
    shown: list[set[str]] = []
    for _, item, earned in hits:
        if page.room < _SHORTEST_LINE:
            break
        said = set(terms(without_pinned_dates(item.text)))
        if _repeats(item, said, shown, query):
            continue
        words = tuple(query.concepts[place].word for place in sorted(earned))
        if isinstance(item, Excerpt):
            status = retired.status_of(item) if len(item.text) < page.room else ERASED
            if status == ERASED or (status and not wants_past):
                continue
            added = excerpt_id(item) in session.sent or page.add_excerpt(item, words, superseded=status == SUPERSEDED)
        else:
            hidden = item.id in retired.hidden
            if (hidden and not wants_past) or item.extra("retracts"):
                continue
            added = (
                item.id in session.sent or _is_in_view(item, session) or page.add_fact(item, words, superseded=hidden)
            )
        if added:
            shown.append(said)
    return page.context()


def _repeats(item: Fact | Excerpt, said: set[str], shown: list[set[str]], query: Query) -> bool:
    """A line that differs from one on the page by a word that was asked for is no repeat, nor is a fact's old value."""
    is_past = isinstance(item, Fact) and item.status == SUPERSEDED
    needed = len(said) * (1 if is_past else K["dup"])
    alike = [other for other in shown if len(said & other) >= needed]
    return any((said - other).isdisjoint(concept.term for concept in query.concepts) for other in alike)
