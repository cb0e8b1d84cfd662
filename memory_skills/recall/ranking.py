"""Facts and journal excerpts in order of their bearing on a prompt."""

import re
from collections import defaultdict
from collections.abc import Iterable
from datetime import date
from heapq import nlargest

from memory_skills.lean import NamedTuple
from memory_skills.recall.index import EXCERPTS, SENTENCE_BITS, TURN_BITS, Excerpt, Index
from memory_skills.recall.query import Query
from memory_skills.store.facts import Fact
from memory_skills.store.journal import AGENT
from memory_skills.text.dates import Span
from memory_skills.text.words import terms

_POSTINGS_PER_RESULT = 60

Earned = dict[int, float]  # the concept's place in the query: what it earned
Matches = dict[int, Earned]  # by document
_List = tuple[float, int, str, int]  # a term's postings: their worth, the concept's place, the term, their number

# What a sentence gets beside its turn's score: shares of nearby turns', of its own, its session's, and a question's.
_AROUND = {-2: 0.25, -1: 0.5, 1: 0.3, 2: 0.25}
_OWN, _SESSION, _ANSWERED = 0.25, 0.15, 0.3
_HEARD_AGAIN = 0.6  # a neighbour's share for a word that the turn has too

# Factors for what a line is.
_NAMED_SPEAKER, _IN_SPAN, _ANSWER_KIND, _RULE, _FIRST_PERSON = 1.8, 2.5, 1.4, 1.2, 1.1
_QUESTION, _AGENT, _UNSURE = 0.6, 0.65, 0.85

# What a question asks for, and what its answer tends to hold.
_ANSWER_KINDS = (
    (
        r"\bwhen\b|\bwhat (?:day|date|time|year|month)|\bhow long\b",
        r"(?i)\d|\b(?:last|next|ago|yesterday|tomorrow|since|years?|months?|weeks?|\w+day)\b",
    ),
    (r"\bhow (?:many|much|old|often)\b", r"(?i)\d|\b(?:once|twice|two|three|four|five|six|seven|eight|nine|ten)\b"),
    (r"\b(?:who|where|which|names?|called)\b", r"[a-z] [\"']?[A-Z][a-z]"),
)
_FIRST_PERSON_WORD = re.compile(r"\b(?:I|[Mm]y|[Ww]e|[Oo]ur)\b")


def match(index: Index, query: Query, shelves: Iterable[int], effort: int, keep: int) -> Matches:
    """The best `keep` of each shelf, so that thousands of one kind cannot crowd out a few of another."""
    matches: Matches = {}
    held = set[int]().union(*query.counts.values())
    for shelf in (shelf for shelf in shelves if shelf in held):
        matches |= _match_shelf(index, query, shelf, effort, keep)
    return matches


def total(earned: Earned) -> float:
    return sum(earned.values())


def best(matches: Matches, count: int) -> list[int]:
    return [doc for _, doc in nlargest(count, [(sum(earned.values()), doc) for doc, earned in matches.items()])]


def _worthiest(lists: list[_List], query: Query, effort: int) -> list[_List]:
    """The prompt's own words, and the best of their stand-ins."""
    ranked = sorted(lists, reverse=True)
    return ranked[:effort] + [entry for entry in ranked[effort:] if entry[2] == query.concepts[entry[1]].term]


def _match_shelf(index: Index, query: Query, shelf: int, effort: int, keep: int) -> Matches:
    """Candidates come from the most telling lists. Those too long to read are asked about the candidates only."""
    # A fact is about its subjects; a passing sentence only touches them.
    of_subjects = 0.5 if shelf == EXCERPTS else 1
    lists = [
        (
            concept.weight * share * (of_subjects if concept.is_subject else 1) / 100,
            place,
            term,
            query.counts[term][shelf],
        )
        for place, concept in enumerate(query.concepts)
        for term, share in concept.variants.items()
        if shelf in query.counts[term]
    ]
    rough: dict[int, float] = {}
    read, budget = [], _POSTINGS_PER_RESULT * effort
    for worth, place, term, length in _worthiest(lists, query, effort):
        is_own = term == query.concepts[place].term
        limit = length if length <= budget // 2 else min(length, max(budget // 4, effort // 2) * is_own)
        postings = index.postings(term, shelf, limit) if limit else {}
        for doc, weight in postings.items():
            rough[doc] = rough[doc] + worth * weight if doc in rough else worth * weight
        budget -= limit
        read.append((worth, place, term, postings, is_own and limit < length))
    # Newest first among equals.
    matches: Matches = {
        doc: {} for doc in sorted(sorted(rough, reverse=True), key=rough.__getitem__, reverse=True)[:keep]
    }
    for worth, place, term, postings, is_unfinished in read:
        weights = index.postings_among(term, shelf, matches) if is_unfinished else postings
        for doc in filter(weights.__contains__, matches):
            matches[doc][place] = max(worth * weights[doc], matches[doc].get(place, 0))
    return matches


class Hit(NamedTuple):
    score: float
    item: Fact | Excerpt
    earned: Earned


def rank_facts(index: Index, query: Query, shelves: tuple[int, ...], count: int, span: Span | None = None) -> list[Hit]:
    matches = match(index, query, shelves, count, keep=count + count // 4)
    hits = []
    for doc, fact in index.facts_at(matches).items():
        score = total(matches[doc]) * _timeliness(fact.time, span) * _said_by(fact.speaker, query)
        # A rule is often long, and must not lose to short notes for that alone.
        score *= 1 if fact.category == "knowledge" else _RULE * max(1, min(len(fact.text) / 90, 1.2))
        score *= _UNSURE if fact.is_unsure else 1
        hits.append((score, fact.moment, doc, Hit(score, fact, matches[doc])))
    return [hit for *_, hit in nlargest(2 * count, hits)]


def rank_excerpts(index: Index, query: Query, count: int, span: Span | None) -> list[Hit]:
    """Sentences, scored with their turn and the turns around it: an answer seldom repeats its question's words."""
    matches = match(index, query, [EXCERPTS], count, keep=6 * count)
    turns = _merged(matches, SENTENCE_BITS)
    sessions = {session: total(earned) for session, earned in _merged(turns, TURN_BITS).items()}
    near = {turn + step for turn in best(turns, count) for step in (0, *_AROUND)}
    scores = {turn: _in_context(turns, turn) + _SESSION * sessions.get(turn >> TURN_BITS, 0) for turn in near}
    chosen = set(nlargest(count + count // 2, scores, key=scores.__getitem__))
    # Deep in a long turn, only the best matches and the sentence after each.
    deep = [doc + step for doc in best(matches, count) if doc >> SENTENCE_BITS in chosen for step in (0, 1)]
    excerpts = index.excerpts_of(chosen, deep)
    # A question's score belongs to the turn that answers it.
    asked = {
        (e.doc >> SENTENCE_BITS) + 1: total(matches.get(e.doc, {})) for e in excerpts if e.text.endswith(("?", "？"))
    }
    wanted = next((answer for question, answer in _ANSWER_KINDS if re.search(question, query.text[:200].lower())), "")
    hits = []
    for excerpt in excerpts:
        earned, turn = matches.get(excerpt.doc, {}), excerpt.doc >> SENTENCE_BITS
        score = (scores[turn] + _OWN * total(earned) + _ANSWERED * asked.get(turn, 0)) / (1 + _OWN)
        score *= _timeliness(excerpt.time, span) * _substance(excerpt) * _said_by(excerpt.name, query)
        score *= _ANSWER_KIND if wanted and re.search(wanted, excerpt.text) else 1
        hits.append(Hit(score, excerpt, earned))
    return sorted(hits, key=lambda hit: hit.score, reverse=True)


def _merged(matches: Matches, bits: int) -> Matches:
    """What each turn earned from its sentences, or each session from its turns."""
    merged: Matches = defaultdict(dict)
    for doc, earned in matches.items():
        group = merged[doc >> bits]
        for place, value in earned.items():
            if value > group.get(place, 0):
                group[place] = value
    return dict(merged)


def _in_context(turns: Matches, turn: int) -> float:
    earned = dict(turns.get(turn, {}))
    for step, share in _AROUND.items():
        for place, value in turns.get(turn + step, {}).items():
            earned[place] = earned.get(place, 0) + share * value * (_HEARD_AGAIN if place in earned else 1)
    return total(earned)


def _substance(excerpt: Excerpt) -> float:
    weight = (min(excerpt.substance, 6) / 6) ** 0.3
    weight *= _QUESTION if excerpt.text.endswith(("?", "？")) else 1
    weight *= _FIRST_PERSON if _FIRST_PERSON_WORD.search(excerpt.text) else 1
    return float(weight * (_AGENT if excerpt.role == AGENT else 1))


def _said_by(name: str, query: Query) -> float:
    return _NAMED_SPEAKER if name and not query.speakers.isdisjoint(terms(name)) else 1


def _timeliness(time: str, span: Span | None) -> float:
    if not span or not time:
        return 1
    # People tell of a thing on the day, or in the week after.
    return _IN_SPAN if span[0].isoformat() <= time[:10] <= date.fromordinal(span[1].toordinal() + 7).isoformat() else 1
