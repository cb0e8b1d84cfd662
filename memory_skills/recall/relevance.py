"""Whether anything found bears on the prompt enough to be said. A near miss is worse than silence."""

import math
import re
from itertools import pairwise

from memory_skills.recall.index import Excerpt
from memory_skills.recall.query import Query
from memory_skills.recall.ranking import Hit
from memory_skills.text.keywords import rarity, subjects
from memory_skills.text.linear import Features, probabilities
from memory_skills.text.words import is_unspaced, terms

_FACTS_ODDS, _EXCERPTS_ODDS = 0.35, 0.75
JUDGED = 4
_FAINT = 0.8
# The classifier learned from full sentences. These are short prompts that are mostly a name or phrase the memory holds.
_SURE = (
    {"coverage": 0.9, "rarest": 0.6},
    {"coverage": 0.55, "rarest": 0.7, "particular": 0.35},
    {"coverage": 0.45, "rarest": 1.0, "particular": 0.15},
    {"coverage": 0.3, "rarest": 0.7, "same subjects": 0.7, "particular": 0.3},
    {"coverage": 0.2, "rarest": 0.65, "particular": 0.85},
)


def is_relevant(query: Query, facts: list[Hit], excerpts: list[Hit]) -> bool:
    if query.speakers:
        return bool(facts or excerpts)
    # Among thousands of sentences some match by chance, so excerpts alone need a surer match than facts.
    return _passes(query, facts, _FACTS_ODDS) or _passes(query, facts[:1] + excerpts, _EXCERPTS_ODDS)


def _passes(query: Query, hits: list[Hit], threshold: float) -> bool:
    if not hits:
        return False
    signs = relevance_features(query, hits[:JUDGED])
    # Chinese and Japanese are cut into pairs, most of which are no words, so coverage says little there.
    if signs["rarest"] >= 0.6 and signs["particular"] >= 0.4 and any(is_unspaced(c.term) for c in query.concepts):
        return True
    # A fainter match will do for a prompt that is plainly personal, or in a language that the lists cover less.
    least = _FAINT if signs["particular"] < 0.95 and query.text.isascii() else 0.5
    if signs["loose"] + signs["same subjects"] < least and signs["coverage"] < 0.2:
        return False
    if any(all(signs[name] >= least for name, least in sure.items()) for sure in _SURE):
        return True
    return probabilities("relevance", signs)["load"] * math.pow(signs["particular"], 0.3) > threshold


def relevance_features(query: Query, hits: list[Hit]) -> Features:
    asked = {concept.term: rarity(concept.term) for concept in query.concepts if not concept.is_subject}
    whole = sum(asked.values())
    signs = [_signs(query, asked, hit) for hit in hits]
    return {name: max(sign[name] for sign in signs) for name in signs[0]} | {
        "unheard": sum(worth for term, worth in asked.items() if term not in query.counts) / whole,
        "particular": probabilities("prompts", prompt_features(query.text))["particular"],
    }


def prompt_features(prompt: str) -> Features:
    """For telling "what is a mutex", which needs no memory, from "what is our deploy day"."""
    words = re.findall(r"\w+|\S", prompt[:300].lower())
    pieces = [piece for word in words for piece in (word if any(map(is_unspaced, word)) else [word])]
    shapes = ["^", *("0" if piece[0].isdigit() else piece for piece in pieces[:50])]
    names = dict.fromkeys(
        [*shapes, *map(" ".join, pairwise(shapes)), *(f"#{name}" for name in subjects(terms(prompt[:300])))]
    )
    return dict.fromkeys(names, 3 / len(names) ** 0.5)


def _signs(query: Query, asked: dict[str, float], hit: Hit) -> Features:
    item, concepts = hit.item, query.concepts
    shared = [
        asked[term]
        for term in set(terms(f"{item.name} {item.text}" if isinstance(item, Excerpt) else item.text)) & asked.keys()
    ]
    by_words = sum(value for place, value in hit.earned.items() if not concepts[place].is_subject)
    weights = [concept.weight for concept in concepts if not concept.is_subject]
    return {
        "coverage": sum(shared) / sum(asked.values()),
        "rarest": max(shared, default=0),
        "several": float(len(shared) > 1),
        "loose": min(by_words / max(weights), 3),
        "same subjects": (sum(hit.earned.values()) - by_words) / math.hypot(*weights),
    }
