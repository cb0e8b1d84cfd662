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

K = dict(
    own=0.5,
    prev=0.5,
    next=0.3,
    prev2=0.15,
    next2=0.15,
    session=0.15,
    speaker=1.3,
    date=1.5,
    question=0.6,
    agent=0.8,
    rule=1.1,
    short=0.3,
    lenref=12,
    first=0.0,
)


class Hit(NamedTuple):
    score: float
    item: Fact | Excerpt
    earned: Earned


def rank_facts(index: Index, query: Query, shelves: tuple[int, ...], count: int, span: Span | None = None) -> list[Hit]:
    matches = match(index, query, shelves, count)
    hits = []
    for doc, fact in index.facts_at(best(matches, 2 * count)).items():
        score = total(matches[doc]) * _timeliness(fact.time, span) * (1 if fact.category == "knowledge" else K["rule"])
        hits.append((score, fact.moment, doc, Hit(score, fact, matches[doc])))
    return [hit for *_, hit in nlargest(count, hits)]


def rank_excerpts(index: Index, query: Query, count: int, span: Span | None) -> list[Hit]:
    """Sentences, scored with their turn and the turns around it: an answer seldom repeats its question's words."""
    matches = match(index, query, [EXCERPTS], count)
    turns = _merged({doc: matches[doc] for doc in best(matches, 600)}, SENTENCE_BITS)
    sessions = {session: total(earned) for session, earned in _merged(turns, TURN_BITS).items()}
    around = {-1: K["prev"], 1: K["next"], -2: K["prev2"], 2: K["next2"]}
    near = {turn + step for turn in best(turns, count) for step in (0, *around)}
    context = {turn: _in_context(turns, turn, around) for turn in near}
    scores = {turn: context[turn] + K["session"] * sessions.get(turn >> TURN_BITS, 0) for turn in near}
    asked = {concept.word.lower() for concept in query.concepts}
    hits = []
    for excerpt in index.excerpts_of(nlargest(count, scores, key=scores.__getitem__)):
        earned = matches.get(excerpt.doc, {})
        score = (scores[excerpt.doc >> SENTENCE_BITS] + K["own"] * total(earned)) / (1 + K["own"])
        score *= _timeliness(excerpt.time, span) * _substance(excerpt)
        score *= K["speaker"] if excerpt.name.lower() in asked else 1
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
            earned[place] = earned.get(place, 0) + share * value * (0.4 if place in earned else 1)
    return total(earned)


def _substance(excerpt: Excerpt) -> float:
    weight = min(1.0, len(excerpt.text) / 50) ** K["short"]
    weight *= K["question"] if excerpt.text.endswith(("?", "？")) else 1
    return float(weight * (K["agent"] if excerpt.role == AGENT else 1))


def _timeliness(time: str, span: Span | None) -> float:
    if not span or not time:
        return 1
    # People tell of a thing on the day, or in the week after.
    day = date.fromisoformat(time[:10])
    return K["date"] if span[0] <= day and (day - span[1]).days <= 7 else 1
