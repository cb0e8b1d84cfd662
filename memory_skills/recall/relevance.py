"""Whether anything found bears on the prompt enough to be said. A near miss is worse than silence."""

import math
import re

from memory_skills.recall.index import Excerpt
from memory_skills.recall.query import Query
from memory_skills.recall.ranking import Hit
from memory_skills.text.keywords import rarity
from memory_skills.text.linear import Features, linear_model
from memory_skills.text.words import terms

K = dict(gate=0.5)
JUDGED = 4
_OURS = r"\b(?:we|our|ours|us|here|мы|нас|нам|наш\w*|wir|unser\w*|nous|notre|nos|nuestr\w+)\b|うち|我们|咱们|우리"
_MINE = r"\b(?:i|my|mine|я|меня|мне|мо[йяиеёю]|ich|mein\w*|je|mon|mes|mis?)\b|私|僕|自分|我|내가|제가"
_ASKS_FOR_A_FACT = r"\b(?:who|whom|whose|when|where|which|did|кто|кому|когда|где|куда|wer|wann|wo|qui|quand|où|quién)\b|誰|いつ|どこ|っけ|谁|哪"


def is_relevant(query: Query, facts: list[Hit], excerpts: list[Hit]) -> bool:
    judged = facts[:JUDGED] + excerpts[:JUDGED]
    return (
        bool(judged) and linear_model("relevance").probabilities(relevance_features(query, judged))["load"] > K["gate"]
    )


def relevance_features(query: Query, hits: list[Hit]) -> Features:
    asked = {concept.term: rarity(concept.term) for concept in query.concepts if not concept.is_subject}
    whole, lowered = sum(asked.values()), query.text[:1000].lower()
    signs = [_signs(query, asked, hit) for hit in hits]
    return {name: max(sign[name] for sign in signs) for name in signs[0]} | {
        "length": math.log(1 + whole),
        "unheard": sum(worth for term, worth in asked.items() if term not in query.counts) / whole,
        "ours": float(bool(re.search(_OURS, lowered))),
        "mine": float(bool(re.search(_MINE, lowered))),
        "asks for a fact": float(bool(re.search(_ASKS_FOR_A_FACT, lowered))),
    }


def _signs(query: Query, asked: dict[str, float], hit: Hit) -> Features:
    item, concepts = hit.item, query.concepts
    shared = [
        asked[term]
        for term in set(terms(f"{item.name} {item.text}" if isinstance(item, Excerpt) else item.text)) & asked.keys()
    ]
    by_words = sum(value for place, value in hit.earned.items() if not concepts[place].is_subject)
    weights = [concept.weight for concept in concepts if not concept.is_subject]
    return {
        "shared": min(sum(shared), 3),
        "coverage": sum(shared) / sum(asked.values()),
        "rarest": max(shared, default=0),
        "several": float(len(shared) > 1),
        "loose coverage": min(by_words / sum(weights), 1),
        "loose": min(by_words / max(weights), 3),
        "same subjects": (sum(hit.earned.values()) - by_words) / math.hypot(*weights),
    }
