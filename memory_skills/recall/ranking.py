"""Facts and journal excerpts in order of their bearing on a prompt."""

import re
from collections import defaultdict
from datetime import date
from heapq import nlargest
from typing import NamedTuple

from memory_skills.capture.messages import AGENT
from memory_skills.recall.index import EXCERPTS, SENTENCE_BITS, TURN_BITS, Excerpt, Index
from memory_skills.recall.matching import Earned, Matches, best, match, total
from memory_skills.recall.query import Query
from memory_skills.store.facts import Fact
from memory_skills.text.dates import Span
from memory_skills.text.words import terms

K = dict(
    own=0.5,
    prev=0.5,
    next=0.3,
    prev2=0.15,
    next2=0.15,
    session=0.15,
    speaker=1.5,
    date=1.5,
    question=0.6,
    agent=0.8,
    rule=1.1,
    info=0.3,
    again=0.4,
    kind=1.2,
    first=1.1,
    asked=0.3,
    long=0.0,
)

# What a question asks for, and what its answer tends to hold.
_ANSWER_KINDS = (
    (
        r"\bwhen\b|\bwhat (?:day|date|time|year|month)|\bhow long\b",
        r"(?i)\d|\b(?:last|next|ago|yesterday|tomorrow|since|years?|months?|weeks?|\w+day)\b",
    ),
    (r"\bhow (?:many|much|old|often)\b", r"(?i)\d|\b(?:once|twice|two|three|four|five|six|seven|eight|nine|ten)\b"),
    (r"\b(?:who|where|which|names?|called)\b", r"[a-z] [\"']?[A-Z][a-z]"),
)


class Hit(NamedTuple):
    score: float
    item: Fact | Excerpt
    earned: Earned


def rank_facts(index: Index, query: Query, shelves: tuple[int, ...], count: int, span: Span | None = None) -> list[Hit]:
    matches = match(index, query, shelves, count)
    hits = []
    for doc, fact in index.facts_at(_best_of_each_shelf(matches, count)).items():
        score = total(matches[doc]) * _timeliness(fact.time, span) * _said_by(fact.extra("speaker"), query)
        score *= 1 if fact.category == "knowledge" else K["rule"]
        hits.append((score, fact.moment, doc, Hit(score, fact, matches[doc])))
    return [hit for *_, hit in nlargest(2 * count, hits)]


def _best_of_each_shelf(matches: Matches, count: int) -> list[int]:
    return best(matches, 2 * count)


def rank_excerpts(index: Index, query: Query, count: int, span: Span | None) -> list[Hit]:
    """Sentences, scored with their turn and the turns around it: an answer seldom repeats its question's words."""
    matches = match(index, query, [EXCERPTS], count)
    turns = _merged({doc: matches[doc] for doc in best(matches, 10 * count)}, SENTENCE_BITS)
    sessions = {session: total(earned) for session, earned in _merged(turns, TURN_BITS).items()}
    around = {-1: K["prev"], 1: K["next"], -2: K["prev2"], 2: K["next2"]}
    near = {turn + step for turn in best(turns, count) for step in (0, *around)}
    scores = {
        turn: _in_context(turns, turn, around) + K["session"] * sessions.get(turn >> TURN_BITS, 0) for turn in near
    }
    excerpts = index.excerpts_of(nlargest(2 * count, scores, key=scores.__getitem__))
    # A question's score belongs to the turn that answers it.
    asked = {
        (e.doc >> SENTENCE_BITS) + 1: total(matches.get(e.doc, {})) for e in excerpts if e.text.endswith(("?", "？"))
    }
    wanted = next((answer for question, answer in _ANSWER_KINDS if re.search(question, query.text[:200].lower())), "")
    hits = []
    for excerpt in excerpts:
        earned, turn = matches.get(excerpt.doc, {}), excerpt.doc >> SENTENCE_BITS
        score = (scores[turn] + K["own"] * total(earned) + K["asked"] * asked.get(turn, 0)) / (1 + K["own"])
        score *= _timeliness(excerpt.time, span) * _substance(excerpt) * _said_by(excerpt.name, query)
        score *= K["kind"] if wanted and re.search(wanted, excerpt.text) else 1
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


def _in_context(turns: Matches, turn: int, around: dict[int, float]) -> float:
    earned = dict(turns.get(turn, {}))
    for step, share in around.items():
        for place, value in turns.get(turn + step, {}).items():
            earned[place] = earned.get(place, 0) + share * value * (K["again"] if place in earned else 1)
    return total(earned)


def _substance(excerpt: Excerpt) -> float:
    weight = (min(excerpt.substance, 6) / 6) ** K["info"] * (min(1, 120 / len(excerpt.text))) ** K["long"]
    weight *= K["question"] if excerpt.text.endswith(("?", "？")) else 1
    weight *= K["first"] if re.search(r"\b(?:I|[Mm]y|[Ww]e|[Oo]ur)\b", excerpt.text) else 1
    return float(weight * (K["agent"] if excerpt.role == AGENT else 1))


def _said_by(name: str, query: Query) -> float:
    return K["speaker"] if name and not query.speakers.isdisjoint(terms(name)) else 1


def _timeliness(time: str, span: Span | None) -> float:
    if not span or not time:
        return 1
    # People tell of a thing on the day, or in the week after.
    return K["date"] if span[0].isoformat() <= time[:10] <= date.fromordinal(span[1].toordinal() + 7).isoformat() else 1
