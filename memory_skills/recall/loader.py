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
from memory_skills.text.dates import asked_span, without_pinned_dates
from memory_skills.text.words import terms

PROMPT_CHARS = 1500

K = dict(fact=1.2, floor=0.15, dup=0.8)

_ABOUT_THE_PAST = (
    r"before|previous|earlier|former|original|used to|at first|came first|history|chang|moved|slipped|over time|\bold"
    r"|\bwas\b|\bwere\b|\bdid\b|раньше|ранее|прежд|изначально|сначала|был|менял|früher|vorher|avant|antes|prima"
    r"|以前|前は|前の|前に|最初|当初|もともと|元々|変わ|之前|原来|이전|예전|원래"
)


class Session(NamedTuple):
    """What the session being served already has in its context."""

    name: str = ""
    sent: Collection[str] = ()
    cleared: float = 0  # when its context was last compacted; its own earlier turns are news to it again


def load(index: Index, prompt: str, max_chars: int, today: date, session: Session) -> Context:
    query = parse_query(index, prompt)
    if not any(concept.variants for concept in query.concepts):
        return Context()
    span, count = asked_span(prompt[:1000], today), max_chars // 60 + 10
    wants_past = re.search(_ABOUT_THE_PAST, prompt[:1000].lower()) is not None
    facts = rank_facts(index, query, (RULES, FACTS, NOTES, PAST) if wants_past else (RULES, FACTS, NOTES), count, span)
    excerpts = [hit for hit in rank_excerpts(index, query, count, span) if not _is_in_view(hit.item, session)]
    if not is_relevant(query, facts, excerpts):
        return Context()
    hits = sorted([hit._replace(score=hit.score * K["fact"]) for hit in facts] + excerpts, key=lambda hit: -hit.score)
    hits = [hit for hit in hits if hit.score >= K["floor"] * hits[0].score]
    return _fill(Page(max_chars), hits, query, Retired(index), session, wants_past)


def _is_in_view(item: Fact | Excerpt, session: Session) -> bool:
    name = item.session if isinstance(item, Excerpt) else item.extra("session")
    return bool(name) and name == session.name and moment_of(item.time) >= session.cleared


def _fill(page: Page, hits: list[Hit], query: Query, retired: Retired, session: Session, wants_past: bool) -> Context:
    shown: list[set[str]] = []
    for _, item, earned in hits:
        if page.room < 30:
            break
        said = set(terms(without_pinned_dates(item.text)))
        if not said or any(len(said & other) >= K["dup"] * len(said) for other in shown):
            continue
        words = tuple(query.concepts[place].word for place in earned)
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
