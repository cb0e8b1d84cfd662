"""What an agent is told on a prompt: the facts and excerpts that bear on it, or nothing."""

import re
from collections.abc import Collection, Iterator
from datetime import date
from itertools import combinations, islice

from memory_skills.lean import NamedTuple
from memory_skills.recall.context import Context, Page, excerpt_id
from memory_skills.recall.corrections import with_corrections, without_overtaken
from memory_skills.recall.index import EXCERPTS, FACTS, NOTES, PAST, RULES, SECTIONS, Excerpt, Index
from memory_skills.recall.overview import overview, second_hops
from memory_skills.recall.query import Query, parse_query
from memory_skills.recall.ranking import Hit, rank_excerpts, rank_facts
from memory_skills.recall.recaps import lines_of, read_recaps
from memory_skills.recall.relevance import is_relevant
from memory_skills.recall.retired import Retired, is_statement
from memory_skills.store.facts import FORGOTTEN, SUPERSEDED, Fact, moment_of
from memory_skills.store.layout import Layout
from memory_skills.text.dates import Span, asked_span, without_pinned_dates
from memory_skills.text.keywords import rarity
from memory_skills.text.words import terms

PROMPT_CHARS = 1200

_LEADING_FACTS = 2
_FACT_WEIGHT = 0.75  # against an excerpt's score, which holds its neighbours' too
_USUAL_TALK, _FEW_FACTS = 7, 100  # sentences for each fact; added to the facts, since a new store has hardly any
_REPEATED = 0.8

_ABOUT_THE_PAST = (
    "before|previous|earlier|former|original|used to|first|history"
    "|chang|moved|slipped|over time| old| was | were | did "
    "|раньше|ранее|прежд|изначально|сначала|был|менял|früher|vorher|avant|antes|prima"
    "|以前|前は|前の|前に|最初|当初|もともと|元々|変わ|之前|原来|이전|예전|원래"
).split("|")
# Words with which people ask about a span of days, rather than about a topic.
_ABOUT_TALK = "tell say talk discuss decide learn happen work mention last week month yesterday today day"
_ABOUT_THE_LAST_SESSION = ("leave off", "left off", "last session", "where were we", "were we doing", "остановились")
_CODE = r"\w_\w|\w\.[a-z]{1,4}\b|`|\w\(\)"
_TOPIC_RARITY = 0.62
_SHORTEST_LINE = 40


class Session(NamedTuple):
    """What the session being served already has in its context."""

    name: str = ""
    sent: Collection[str] = ()
    cleared: float = 0  # when its context was last compacted; its own earlier turns are news to it again
    host: str = ""

    def has(self, fact: Fact) -> bool:
        """It was sent before, or the host loads its source by itself."""
        return fact.id in self.sent or (bool(self.host) and self.host in fact.extra("seen").split())


def load(index: Index, layout: Layout, prompt: str, max_chars: int, today: date, session: Session) -> Context:
    span = asked_span(prompt[:1000], today)
    query, retired = parse_query(index, _with_topic(index, prompt, session)), Retired(index)
    wants_past = any(map(prompt[:300].lower().__contains__, _ABOUT_THE_PAST))
    hits = _said_during(index, span, query) if span else overview(index, prompt)
    hits = hits or _ranked(index, query, max_chars, span, session, retired, wants_past)
    page = Page(max_chars, _unheard(prompt, query) if not hits or hits[0].earned else ())
    if any(map(prompt[:200].lower().__contains__, _ABOUT_THE_LAST_SESSION)):
        for recap in [recap for recap in read_recaps(layout) if recap.session != session.name][:2]:
            page.add_recap([f"session of {recap.time[:16]}, {recap.branch}:", *lines_of(recap, retired)])
    return _fill(page, hits, query, retired, session, wants_past)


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
    return " ".join([prompt, *index.last_said(session.name, turns=2)])[:1000]


def _unheard(prompt: str, query: Query) -> list[str]:
    """The telling words of a question for a fact that nothing in the memory has, not even as a synonym."""
    if len(prompt) > 200 or not re.match(r"(?i)(?:who|what|which|when|where|how m)", prompt):
        return []
    unknown = [c for c in query.concepts if not c.is_subject and max(c.variants.values(), default=0) < 0.65]
    return [concept.word for concept in unknown if rarity(concept.term) > _TOPIC_RARITY and len(concept.word) < 25][:3]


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
    index: Index, query: Query, max_chars: int, span: Span | None, session: Session, retired: Retired, wants_past: bool
) -> list[Hit]:
    count = min(max(max_chars // 40 - 8, 20), 300)
    facts = rank_facts(index, query, (RULES, FACTS, NOTES, PAST, SECTIONS), count, span)
    excerpts = [hit for hit in rank_excerpts(index, query, count, span) if not _is_in_view(hit.item, session)]
    noise = _noisiness(index)
    if not is_relevant(query, facts, excerpts, noise):
        return []
    facts = with_corrections(index, facts, retired)
    facts = sorted(facts + second_hops(index, query, facts), key=lambda hit: -hit.score)
    if not wants_past:
        facts, excerpts = without_overtaken(query, facts, excerpts)
    # The sentence that a fact was made from would only say the same without its id and its dates.
    stated = {without_pinned_dates(hit.item.text).casefold().rstrip("."): hit for hit in reversed(facts)}
    excerpts = [hit._replace(item=stated.get(hit.item.text.casefold().rstrip("."), hit).item) for hit in excerpts]
    hits = sorted(
        [hit._replace(score=hit.score * _FACT_WEIGHT * noise) for hit in facts] + excerpts, key=lambda hit: -hit.score
    )
    # Whoever gives a larger budget wants the weaker matches too.
    floors = {Fact: min(0.2, 400 / max(max_chars, 1)), Excerpt: min(0.45, 500 / max(max_chars, 1))}
    # The best facts come first, however many turns share their words.
    leading = [hit for hit in facts[:_LEADING_FACTS] if hit.score >= 0.6 * facts[0].score]
    return leading + [hit for hit in hits if hit.score >= floors[type(hit.item)] * hits[0].score]


def _noisiness(index: Index) -> float:
    """From 1 up. The more talk there is for each fact, the more of it matches by chance."""
    sizes = index.sizes()
    per_fact = sizes.get(EXCERPTS, 0) / (sizes.get(FACTS, 0) + sizes.get(RULES, 0) + _FEW_FACTS)
    return min(max(per_fact / _USUAL_TALK, 1), 2.5)


def _varied(hits: list[Hit]) -> Iterator[Hit]:
    """After two facts of one pattern that match for the same words, the rest of them wait for the others."""
    seen: list[tuple[Hit, set[str]]] = []
    waiting = []
    for hit in hits:
        said = set(terms(hit.item.text)) if isinstance(hit.item, Fact) and hit.earned else set()
        alike = (
            other
            for other, words in seen
            if other.earned.keys() == hit.earned.keys() and 2 * len(said & words) > len(said)
        )
        if said and len(list(islice(alike, 2))) == 2:
            waiting.append(hit)
        else:
            if said:
                seen.append((hit, said))
            yield hit
    yield from waiting


def _is_in_view(item: Fact | Excerpt, session: Session) -> bool:
    name = item.session if isinstance(item, Excerpt) else item.extra("session")
    return bool(name) and name == session.name and moment_of(item.time) >= session.cleared


def _fill(page: Page, hits: list[Hit], query: Query, retired: Retired, session: Session, wants_past: bool) -> Context:
    shown: list[set[str]] = []
    for _, item, earned in _varied(hits):
        if page.room < _SHORTEST_LINE:
            break
        if (
            len(item.text) > page.room
            if isinstance(item, Excerpt)
            else not is_statement(item) or retired.is_overruled(item)
        ):
            continue
        said = set(terms(without_pinned_dates(item.text)))
        if _repeats(item, said, shown, query):
            continue
        old = retired.behind(item)
        if old and (old.status == FORGOTTEN or (not wants_past and _is_beside_the_point(old, query, retired))):
            continue
        words = tuple(query.concepts[place].word for place in sorted(earned))
        if isinstance(item, Excerpt):
            is_known = excerpt_id(item) in session.sent
        else:
            is_known = session.has(item) or _is_in_view(item, session)
        if is_known or page.add(item, words, superseded=old is not None):
            shown.append(said)
    # A question about code is answered from the files, so it needs no warning about the memory.
    return page.context(is_near_miss=bool(shown) and not re.search(_CODE, query.text))


def _is_beside_the_point(old: Fact, query: Query, retired: Retired) -> bool:
    """An old fact is shown, marked, only if the prompt has words of it that its replacement lacks."""
    successor = retired.successor(old)
    asked = {concept.term for concept in query.concepts} & set(terms(old.text)) - query.speakers
    covered = set(terms(" ".join([successor.text, *successor.tags]))) if successor else set()
    return not asked or (successor is not None and 2 * len(asked & covered) >= len(asked))


def _repeats(item: Fact | Excerpt, said: set[str], shown: list[set[str]], query: Query) -> bool:
    """A line that differs from one on the page by a word that was asked for is no repeat, nor is a fact's old value."""
    is_past = isinstance(item, Fact) and item.status == SUPERSEDED
    if isinstance(item, Excerpt) and any(said <= one | other for one, other in combinations(shown[:6], 2)):
        return True  # the sentence that two facts were made from
    needed = len(said) * (1 if is_past else _REPEATED)
    alike = [other for other in shown if len(said & other) >= needed]
    return any((said - other).isdisjoint(concept.term for concept in query.concepts) for other in alike)
