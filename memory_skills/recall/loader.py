"""What an agent is told on a prompt: the facts that bear on it, or nothing. Only a question gets earlier remarks."""

import re
from datetime import date
from itertools import combinations

from memory_skills.lean import replace
from memory_skills.recall.asking import (
    TOPIC_RARITY,
    asks_for_the_recap,
    asks_how_it_was,
    asks_what_was_said,
    asks_when,
    has_topic,
    is_only_an_acknowledgement,
    is_plain_question,
    question_after_paste,
    step_agreed_to,
)
from memory_skills.recall.context import LEADING_FACTS, Context, Page, Session, excerpt_id
from memory_skills.recall.corrections import with_corrections, without_overtaken
from memory_skills.recall.index import EXCERPTS, FACTS, NOTES, PAST, RULES, SECTIONS, SPEAKER, Excerpt, Index
from memory_skills.recall.overview import overview, said_during
from memory_skills.recall.query import Query, parse_query
from memory_skills.recall.ranking import Hit, rank_excerpts, rank_facts
from memory_skills.recall.recaps import lines_of, read_recaps
from memory_skills.recall.relevance import excerpts_bear, facts_bear, naming
from memory_skills.recall.retired import Retired
from memory_skills.recall.use import note_used
from memory_skills.recall.visibility import ON_PROMPT, Visibility
from memory_skills.store.facts import FORGOTTEN, SUPERSEDED, Fact, Section
from memory_skills.store.layout import Layout
from memory_skills.text.dates import Span, asked_span, without_pinned_dates
from memory_skills.text.keywords import rarity
from memory_skills.text.words import terms

_FACT_WEIGHT = 0.75  # against an excerpt's score, which holds its neighbours' too
_USUAL_TALK, _FEW_FACTS = 7, 100  # sentences for each fact; added to the facts, since a new store has hardly any
_REPEATED = 0.8
_ONE_MATTER_CHARS = 120
_CHARS_FOR_A_GUESS = 250
_CODE = r"\w_\w|\w\.[a-z]{1,4}\b|`|\w\(\)"
_LABELS = 20  # characters that a line has beside its text
_GOOD_MATCH = 0.6  # as a share of the best


def load(index: Index, layout: Layout, prompt: str, max_chars: int, today: date, session: Session) -> Context:
    is_question, wants_past = (
        asks_what_was_said(prompt) or _asks_about_a_speaker(index, prompt),
        asks_how_it_was(prompt),
    )
    span, visibility = asked_span(prompt[:1000], today), Visibility(index, layout, today)
    retired = visibility.retired
    query = parse_query(index, prompt, with_journal=is_question)
    hits = said_during(index, span, query) if span else overview(index, prompt)
    if not hits and (is_question or not is_only_an_acknowledgement(prompt)):
        hits = _ranked(index, query, max_chars, span, session, retired, is_question)
    # A word to carry on has no topic of its own, and a long paste drowns the question that follows it.
    step = step_agreed_to(index, prompt, session.name) if not is_question and not (hits and has_topic(prompt)) else ""
    if instead := step or ("" if hits else question_after_paste(prompt)):
        query = parse_query(index, instead, with_journal=False)
        hits = _ranked(index, query, max_chars, None, session, retired, is_question=False) + hits
    if is_question and hits and isinstance(best := hits[0].item, Fact) and asks_when(prompt):
        from memory_skills.recall.remarks import dating

        hits[1:1] = [hits[0]._replace(item=said) for said in dating(index, layout, best)]
    unheard = _unheard(query) if is_question and (not hits or hits[0].earned) else []
    page = Page(layout, max_chars, unheard if is_question else None)
    if asks_for_the_recap(prompt):
        for recap in [recap for recap in read_recaps(layout) if recap.session != session.name][:2]:
            page.add_recap([f"session of {recap.time[:16]}, {recap.branch}:", *lines_of(recap, retired)])
    if session.name:
        note_used(layout, [hit.item.id for hit in hits[:LEADING_FACTS] if isinstance(hit.item, Fact)], today)
    return _fill(index, page, hits, query, visibility, session, wants_past and (is_question or len(prompt) < 200))


def load_lessons(index: Index, layout: Layout, failure: str, max_chars: int, session: Session) -> Context:
    """For a command that has just failed. Errors are full of chance words, so two of a lesson's own have to match."""
    query, said = parse_query(index, failure, expanded=False), set(terms(failure))
    hits = [
        hit
        for hit in rank_facts(index, query, (RULES, FACTS, NOTES), 10)
        if isinstance(hit.item, Fact)
        and sum(map(rarity, said & set(terms(hit.item.text)))) >= (1.4 if hit.item.category == "lessons" else 2.4)
    ]
    return _fill(index, Page(layout, max_chars), hits[:3], query, Visibility(index, layout), session, wants_past=False)


def _asks_about_a_speaker(index: Index, prompt: str) -> bool:
    return prompt.rstrip().endswith("?") and bool(index.counts({SPEAKER + term for term in terms(prompt[:300])}))


def _unheard(query: Query) -> list[str]:
    """The telling words of a question that nothing in the memory has, not even as a synonym."""
    unknown = [c for c in query.concepts if not c.is_subject and max(c.variants.values(), default=0) < 0.65]
    return [concept.word for concept in unknown if rarity(concept.term) > TOPIC_RARITY and len(concept.word) < 25][:3]


def _ranked(
    index: Index, query: Query, max_chars: int, span: Span | None, session: Session, retired: Retired, is_question: bool
) -> list[Hit]:
    count = min(max(max_chars // 40 - 8, 20), 300)
    facts = _named_first(query, rank_facts(index, query, (RULES, FACTS, NOTES, PAST, SECTIONS), count, span))
    said = rank_excerpts(index, query, count, span) if is_question else []
    excerpts = [hit for hit in said if not session.saw(hit.item)]
    noise = _noisiness(index)
    excerpts = excerpts if span or excerpts_bear(query, excerpts, noise) else []
    if not excerpts and not facts_bear(query, facts):
        return []
    facts = with_corrections(index, _without_guesses(query, facts, max_chars // _CHARS_FOR_A_GUESS), retired)
    if not asks_how_it_was(query.text):
        facts, excerpts = without_overtaken(query, facts, excerpts)
    # The sentence that a fact was made from would only say the same without its id and its dates.
    stated = {without_pinned_dates(hit.item.text).casefold().rstrip("."): hit for hit in reversed(facts)}
    excerpts = [hit._replace(item=stated.get(hit.item.text.casefold().rstrip("."), hit).item) for hit in excerpts]
    hits = sorted(
        [hit._replace(score=hit.score * _FACT_WEIGHT * noise) for hit in facts] + excerpts, key=lambda hit: -hit.score
    )
    # Whoever gives a larger budget wants the weaker matches too.
    # A short order is about one thing, in its own words. A question is often put in others.
    is_short_order = len(query.text) <= _ONE_MATTER_CHARS and not is_question and not is_plain_question(query.text)
    fact_floor = min(0.33 if is_short_order else 0.18, 400 / max(max_chars, 1))
    excerpt_floor = min(0.45, 500 / max(max_chars, 1))
    # The best facts come first, however many turns share their words.
    leading = [hit for hit in facts[:LEADING_FACTS] if hit.score >= 0.6 * facts[0].score]
    rest = [h for h in hits if h.score >= (fact_floor if isinstance(h.item, Fact) else excerpt_floor) * hits[0].score]
    return leading + sorted(rest, key=lambda hit: _is_in_every_brief(hit.item))


def _is_in_every_brief(item: Fact | Excerpt) -> bool:
    return isinstance(item, Fact) and (item.is_pinned or item.is_always)


def _without_guesses(query: Query, facts: list[Hit], most: int) -> list[Hit]:
    """Of the facts that share only a subject with the prompt, the best few."""
    guesses = [hit for hit in facts if all(query.concepts[place].is_subject for place in hit.earned)]
    dropped = {id(hit) for hit in guesses[max(most, 1) :]}
    return [hit for hit in facts if id(hit) not in dropped]


def _named_first(query: Query, facts: list[Hit]) -> list[Hit]:
    """A name that only a fact or two have says what the prompt is about, however well its other words fit others."""
    if not (named := naming(query, facts)) or named[0] == facts[0]:
        return facts
    lift = 1.01 * facts[0].score / named[0].score
    return sorted(
        (hit._replace(score=hit.score * lift) if hit in named else hit for hit in facts), key=lambda hit: -hit.score
    )


def _noisiness(index: Index) -> float:
    """From 1 up. The more talk there is for each fact, the more of it matches by chance."""
    sizes = index.sizes()
    per_fact = sizes.get(EXCERPTS, 0) / (sizes.get(FACTS, 0) + sizes.get(RULES, 0) + _FEW_FACTS)
    return min(max(per_fact / _USUAL_TALK, 1), 2.5)


def _fill(
    index: Index, page: Page, hits: list[Hit], query: Query, visibility: Visibility, session: Session, wants_past: bool
) -> Context:
    shown: list[set[str]] = []
    left_out: set[str] = set()
    retired = visibility.retired
    for score, item, earned in hits:
        if isinstance(item, Excerpt):
            if len(item.text) > page.room - _LABELS or not _may_be_heard(index, item, query.text):
                continue
        elif not visibility.is_visible(item, ON_PROMPT):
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
            is_known = session.has(item) or session.saw(item)
            item = _matching_items(item, query) if isinstance(item, Section) else item
        if is_known or page.add(item, words, superseded=old is not None):
            shown.append(said)
        elif isinstance(item, Fact) and not old and score >= _GOOD_MATCH * hits[0].score:
            left_out.add(item.id)
    # A question about code is answered from the files, so it needs no warning about the memory.
    return page.context(left_out=len(left_out), is_near_miss=bool(shown) and not re.search(_CODE, query.text))


def _may_be_heard(index: Index, said: Excerpt, question: str) -> bool:
    from memory_skills.recall.remarks import may_be_heard  # its classifier is needed only for a question

    return may_be_heard(index, said, question)


def _matching_items(section: Section, query: Query) -> Fact:
    """Of a list in an imported document, only the items that the prompt is about."""
    heading = section.heading and f"{section.heading}: "
    opening, *items = re.split(r"(?:^| )(?=[-*+•] )", section.text.removeprefix(heading))
    weights = {concept.term: concept.weight for concept in query.concepts}
    scores = [sum(weights.get(term, 0) for term in set(terms(item)) - set(terms(heading))) for item in items]
    if len(items) < 3 or not any(scores):
        return section
    kept = [item for item, score in zip(items, scores, strict=True) if score >= _GOOD_MATCH * max(scores)]
    return replace(section, text=heading + " ".join([opening, *kept]).strip())


def _is_beside_the_point(old: Fact, query: Query, retired: Retired) -> bool:
    """An old fact is shown, marked, only if the prompt has words of it that its replacement lacks."""
    successor = retired.successor(old)
    asked = {concept.term for concept in query.concepts} & set(terms(old.text)) - query.speakers
    covered = set(terms(" ".join([successor.text, *successor.tags]))) if successor else set()
    return not asked or (successor is not None and 2 * len(asked & covered) >= len(asked))


def _repeats(item: Fact | Excerpt, said: set[str], shown: list[set[str]], query: Query) -> bool:
    """A line that differs from one on the page by a word that was asked for is no repeat, nor is a fact's old value."""
    is_past = isinstance(item, Fact) and item.status == SUPERSEDED
    if isinstance(item, Excerpt) and asks_when(query.text):
        return any(said <= other for other in shown)  # its one new word may be "yesterday"
    if isinstance(item, Excerpt) and any(said <= one | other for one, other in combinations(shown[:6], 2)):
        return True  # the sentence that two facts were made from
    needed = len(said) * (1 if is_past else _REPEATED)
    alike = [other for other in shown if len(said & other) >= needed]
    return any((said - other).isdisjoint(concept.term for concept in query.concepts) for other in alike)
