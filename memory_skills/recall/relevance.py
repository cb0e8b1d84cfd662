"""Whether anything found bears on the prompt enough to be said. A near miss is worse than silence."""

import math
import re
from functools import lru_cache
from itertools import pairwise

from memory_skills.recall.asking import has_topic, is_plain_question, stands_alone
from memory_skills.recall.index import ATTRIBUTE, FACTS, RULES, Excerpt
from memory_skills.recall.query import Query
from memory_skills.recall.ranking import Hit
from memory_skills.text.keywords import rarity, subjects
from memory_skills.text.tables import Features, probabilities
from memory_skills.text.words import is_unspaced, terms

_FACTS_ODDS, _EXCERPTS_ODDS = 0.42, 0.8
_PLAINLY_GENERAL = 0.06
_SEVERAL, _SHORT = 3, 4
_TELLING, _TELLING_IF_ALONE, _PHRASE = 0.95, 0.4, 1.4
_SUBJECT = 0.55
_NAME, _FEW_HOLDERS, _TYPED_CHARS = 0.95, 3, 300
JUDGED = 4


def facts_bear(query: Query, facts: list[Hit]) -> bool:
    if query.speakers or not facts:
        return bool(facts)
    if any(_is_about_what_is_named(query, hit) for hit in facts[:2]):
        return True
    # A question is often put in other words than its answer. A request for work names what it is about.
    if not is_plain_question(query.text) and not _has_telling_words(query, facts):
        return False
    return any(_shares_several(query, hit) for hit in facts[:JUDGED]) or _odds(query, facts) > _FACTS_ODDS


def _has_telling_words(query: Query, facts: list[Hit]) -> bool:
    """The longer the prompt, the more of its words match by chance. So they do in talk about what is on the screen."""
    by_words = max(sum(w for place, w in hit.earned.items() if not query.concepts[place].is_subject) for hit in facts)
    # A handful of facts leaves little to chance.
    unit = min(query.rarest, 1.7 * (query.rarest - 1.8))
    if stands_alone(query.text):
        return by_words >= _TELLING_IF_ALONE * unit or (query.length <= _SHORT and has_topic(query.text))
    is_named = bool(naming(query, facts)) or any(_shares_a_phrase(query, hit) for hit in facts[:JUDGED])
    return is_named or by_words >= _TELLING * unit * math.pow(query.length, 0.3)


def _is_about_what_is_named(query: Query, hit: Hit) -> bool:
    """An order sounds general, as in "implement password reset", and still needs the fact that opens with its word."""
    opening, said = terms(hit.item.text)[:2], terms(query.text)
    if is_plain_question(query.text) or any(map(is_unspaced, opening)):
        return False
    named = [term for term in opening if term in said and rarity(term) > _SUBJECT]
    return bool(named) and (stands_alone(query.text) or opening in map(list, pairwise(said)))


def _shares_a_phrase(query: Query, hit: Hit) -> bool:
    shared = set(pairwise(terms(query.text))) & set(pairwise(terms(hit.item.text)))
    return any(rarity(first) + rarity(second) > _PHRASE and not is_unspaced(first) for first, second in shared)


def naming(query: Query, facts: list[Hit]) -> list[Hit]:
    """Those that have a name from the prompt which hardly any other fact has."""
    places = [
        place
        for place, (word, term, *_) in enumerate(query.concepts)
        if rarity(term) > _NAME and term.isascii() and word[0].isalpha()
        if 0 < sum(query.counts.get(term, {}).get(shelf, 0) for shelf in (RULES, FACTS)) <= _FEW_HOLDERS
    ]
    # Many such words come from a paste.
    places = places if len(places) <= _FEW_HOLDERS and len(query.text) < _TYPED_CHARS else []
    return [
        hit for hit in facts if any(hit.earned.get(place, 0) > query.concepts[place].weight / 2 for place in places)
    ]


def excerpts_bear(query: Query, excerpts: list[Hit], noise: float) -> bool:
    """Among thousands of sentences some match by chance, so they need a surer match than facts."""
    return bool(query.speakers) or _odds(query, excerpts) > 1 - (1 - _EXCERPTS_ODDS) / noise**2


def _shares_several(query: Query, hit: Hit) -> bool:
    """However general the question sounds. A fact's keywords are the words in which it will be asked for."""
    asked = {concept.term for concept in query.concepts if not concept.is_subject}
    own = terms(" ".join([hit.item.text, *(() if isinstance(hit.item, Excerpt) else hit.item.tags)]))
    return len(asked.intersection(own)) >= max(_SEVERAL, 0.4 * len(asked))


def _odds(query: Query, hits: list[Hit]) -> float:
    if not hits:
        return 0
    signs = relevance_features(query, hits[:JUDGED])
    if signs["particular"] < _PLAINLY_GENERAL and signs["coverage"] < 0.6:
        return 0
    # The classifier goes much by how a prompt is put, which it knows well only in English, Japanese and Russian.
    is_named = signs["rare coverage"] >= 0.35 and signs["particular"] > 0.2
    # A question about the asker may share no word with its answer.
    is_personal = signs["particular"] > 0.95 and signs["same subjects"] > 0.5
    return max(probabilities("relevance", signs)["load"], 0.5 * (is_named or is_personal))


def relevance_features(query: Query, hits: list[Hit]) -> Features:
    asked = {concept.term: rarity(concept.term) for concept in query.concepts if not concept.is_subject}
    whole = sum(asked.values())
    signs = [_signs(query, asked, hit) for hit in hits]
    best = {name: max(sign[name] for sign in signs) for name in signs[0]}
    particular = _particular(query.text)
    return best | {
        "unheard": sum(worth for term, worth in asked.items() if term not in query.counts) / whole,
        "particular": particular,
        "plainly general": float(particular < 0.1),
        # Chinese and Japanese are cut into pairs, most of which are no words, so coverage says little there.
        "unspaced": float(any(map(is_unspaced, asked))),
        "whole and rare": float(best["coverage"] > 0.9) * best["rarest"],
        "rare name": float(best["rarest"] == 1) * best["coverage"] ** 0.5,
    }


@lru_cache(maxsize=1)
def _particular(prompt: str) -> float:
    return probabilities("prompts", prompt_features(prompt))["particular"]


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
    alike = [
        asked[c.term]
        for place, c in enumerate(concepts)
        if not c.is_subject and hit.earned.get(place, 0) > c.weight / 3
    ]
    by_words = sum(value for place, value in hit.earned.items() if not concepts[place].is_subject)
    by_attribute = sum(value for place, value in hit.earned.items() if concepts[place].term.startswith(ATTRIBUTE))
    weights = [concept.weight for concept in concepts if not concept.is_subject]
    return {
        "coverage": sum(shared) / sum(asked.values()),
        "rare coverage": sum(worth for worth in (shared or alike) if worth > 0.7) / sum(asked.values()),
        "rarest": max(shared, default=0),
        "several": float(len(shared) > 1),
        "loose": min(by_words / max(weights), 3),
        "same subjects": (sum(hit.earned.values()) - by_words - by_attribute) / math.hypot(*weights),
        "same attribute": 3 * by_attribute / math.hypot(*weights),
    }
