"""Looking things up for a person: lists, searches, what was said, and where a fact came from."""

from dataclasses import dataclass
from datetime import date

from memory_skills.errors import MemskillsError
from memory_skills.lean import replace
from memory_skills.recall.index import FACTS, PAST, PENDING_SHELF, RULES, SECTIONS, Excerpt, Index
from memory_skills.recall.query import parse_query
from memory_skills.recall.ranking import rank_excerpts, rank_facts
from memory_skills.recall.recaps import RECAPS, lines_of, read_recaps
from memory_skills.recall.retired import Retired
from memory_skills.recall.visibility import IN_LISTS, Visibility
from memory_skills.store.facts import (
    ACTIVE,
    FORGOTTEN,
    PENDING,
    SUPERSEDED,
    Fact,
    Remark,
    ancestors,
    new_id,
)
from memory_skills.store.journal import AGENT, USER, Journal
from memory_skills.store.layout import Layout
from memory_skills.store.sources import Source, sources_of
from memory_skills.text.plain import shorten
from memory_skills.text.sentences import split_sentences
from memory_skills.text.words import terms

STATUSES = (ACTIVE, PENDING, SUPERSEDED)

SAID = "said"
_LINE_CHARS = 400


@dataclass(frozen=True)
class Explanation:
    fact: Fact
    sources: list[Source]
    chain: list[Fact]  # the fact with what it replaced and what replaced it, oldest first

    @property
    def would_replace(self) -> list[Fact]:
        """For a pending fact: what holds in its chain now, and its rivals."""
        rivals = [link for link in self.chain if link.status == PENDING and link.id in self.fact.replaces]
        return [link for link in self.chain if link.status == ACTIVE] + rivals


def list_facts(index: Index, layout: Layout, category: str | None, status: str, as_of: date | None) -> list[Fact]:
    if status not in (*STATUSES, FORGOTTEN, "all"):
        raise MemskillsError(f"There is no status {status!r}. Choose one of {', '.join(STATUSES)}, {FORGOTTEN}, all.")
    statuses = STATUSES if status == "all" else (ACTIVE, SUPERSEDED) if as_of and status == ACTIVE else (status,)
    visibility = Visibility(index, layout)
    facts = [fact for each in statuses for fact in index.facts(each, category) if visibility.is_visible(fact, IN_LISTS)]
    if as_of:
        facts = [fact for fact in facts if fact.date <= as_of.isoformat() < (fact.until or "9999")]
    return sorted(facts, key=lambda fact: fact.moment, reverse=True)


def search(index: Index, text: str, limit: int) -> list[Fact]:
    if not text.strip():
        return index.facts(limit=limit)
    hits = rank_facts(index, parse_query(index, text), (RULES, FACTS, PENDING_SHELF, PAST, SECTIONS), limit)
    facts = [hit.item for hit in hits if isinstance(hit.item, Fact) and hit.score >= 0.25 * hits[0].score]
    return sorted(facts, key=lambda fact: fact.status == SUPERSEDED)


def search_recaps(index: Index, layout: Layout, text: str) -> list[Fact]:
    """In the shape of facts, with the category `recap`."""
    wanted, retired = set(terms(text)), Retired(index)
    texts = {recap.time: "; ".join(lines_of(recap, retired)) for recap in read_recaps(layout)}
    return [
        Fact(new_id(time, said), said, "recap", time=time, file=RECAPS)
        for time, said in texts.items()
        if said and wanted and 2 * len(wanted & set(terms(f"recap {said}"))) > len(wanted)
    ]


def explain(index: Index, layout: Layout, facts: list[Fact]) -> list[Explanation]:
    chains = [_chain(index, fact) for fact in facts]
    sources = sources_of(layout, {link.id for chain in chains for link in chain})
    # In stores of earlier releases, a pinned shared fact has a new id, and its quote is with the old one.
    return [
        Explanation(fact, [each for link in chain if link.text == fact.text for each in sources[link.id]], chain)
        for fact, chain in zip(facts, chains, strict=True)
    ]


def _chain(index: Index, fact: Fact) -> list[Fact]:
    chain, waiting = {fact.id: fact}, [fact]
    while waiting:
        link = waiting.pop()
        for other in [old for fact_id in link.replaces for old in index.with_id(fact_id)] + index.replacing(link.id):
            if other.id not in chain and other.status != FORGOTTEN:
                chain[other.id] = other
                waiting.append(other)
    replaced = {link.id: link.replaces for link in chain.values()}
    # Two corrections may fall in one second.
    return sorted(chain.values(), key=lambda link: (link.moment, link.until or "9999", len(ancestors(link, replaced))))


def search_history(index: Index, layout: Layout, text: str, limit: int, *, pasted: bool) -> list[Fact]:
    """With the category `said`. What was forgotten is left out."""
    query = parse_query(index, text, expanded=False)
    hits = rank_excerpts(index, query, max(limit, 20), None)
    worded = [hit for hit in hits if any(not query.concepts[place].is_subject for place in hit.earned)]
    found = [hit.item for hit in worded if isinstance(hit.item, Excerpt) and hit.score >= 0.4 * worded[0].score]
    retired, facts = Retired(index), dict[tuple[str, str], Fact]()
    for said in (_with_every_word(layout, text, limit) if pasted else []) + found:
        if len(facts) < limit and not ((old := retired.behind(said)) and old.status == FORGOTTEN):
            origin, status = "user" if said.role == USER else "agent", SUPERSEDED if old else ACTIVE
            remark = Remark(new_id(said.time, said.text), said.text, SAID, status, said.time, origin=origin)
            facts.setdefault((said.time, said.text), replace(remark, file="journal", session=said.session))
    return list(facts.values())


def _with_every_word(layout: Layout, text: str, limit: int) -> list[Excerpt]:
    """Newest first, from the journal itself: the index has no code, no pasted text and none of an agent's rules."""
    words, found = text.casefold().split(), []
    for said in (entry.message for entry in Journal(layout).read({}) if words):
        if said and said.role in (USER, AGENT) and all(map(said.content.casefold().__contains__, words)):
            best = max(split_sentences(said.content), key=lambda each: sum(map(each.casefold().__contains__, words)))
            start = max(best.casefold().find(words[0]) - _LINE_CHARS // 2, 0) if len(best) > _LINE_CHARS else 0
            found.append(
                Excerpt(0, said.session, said.time, said.role, said.name, shorten(best[start:], _LINE_CHARS), 0)
            )
    return found[::-1][: 2 * limit]
