"""What a prompt asks for, in the terms that the index holds."""

import math
from collections import defaultdict
from functools import cache
from heapq import nlargest

from memory_skills.lean import NamedTuple
from memory_skills.recall.index import ATTRIBUTE, EXCERPTS, FACTS, FORGOTTEN_SHELF, SPEAKER, SUBJECT, Index
from memory_skills.text.attributes import attributes
from memory_skills.text.keywords import rarity, related, subjects
from memory_skills.text.words import is_unspaced, stem, words

_MAX_PROMPT_CHARS = 800
_MAX_CONCEPTS = 16
_MAX_EXPANDED = 8
_MAX_VARIANTS = 16
_ROOT_LETTERS = 5

# What a stand-in earns, as a share of the word itself.
_RELATED, _SAME_ROOT = 0.8, 0.6
_SUBJECTS = 1.4  # all subjects together, against all words
_ATTRIBUTES = 0.35
_SUBJECTS_IF_KNOWN = 0.7
_SUBJECTS_IF_LONG, _LONG = 0.35, 12  # a long prompt touches on many subjects, and has words enough of its own
_SUBJECTS_IF_MANY, _MANY = 0.65, 100
_SPEAKER_AS_WORD = 0.2
_RARITY_POWER = 0.7

Counts = dict[str, dict[int, int]]  # term: shelf: documents


class Concept(NamedTuple):
    """One word or subject of the prompt, and the indexed terms that can stand for it."""

    word: str
    term: str
    weight: float
    variants: dict[str, float]  # term: the share of the weight that it earns

    @property
    def is_subject(self) -> bool:
        return self.term.startswith(SUBJECT)


class Query(NamedTuple):
    text: str
    concepts: list[Concept]
    counts: Counts
    speakers: set[str]  # the terms that name someone who has spoken
    rarest: float  # the weight of a name that one document has

    @property
    def length(self) -> int:
        return sum(not concept.is_subject for concept in self.concepts)


def parse_query(index: Index, prompt: str, *, expanded: bool = True, with_journal: bool = True) -> Query:
    """Without the journal, a word is no less telling for having been talked about."""
    ignored = (FORGOTTEN_SHELF,) if with_journal else (FORGOTTEN_SHELF, EXCERPTS)
    half = _MAX_PROMPT_CHARS // 2
    # In a long prompt the request is at one end, and the middle is a paste.
    text = prompt if len(prompt) <= _MAX_PROMPT_CHARS else f"{prompt[:half]} {prompt[-half:]}"
    spellings = {stem(word): word for word in words(text)}
    speakers = {term.removeprefix(SPEAKER) for term in _counts(index, {SPEAKER + term for term in spellings})}
    counts = _counts(index, set(spellings), () if with_journal else (EXCERPTS,))
    sizes = index.sizes()
    total = sum(docs for shelf, docs in sizes.items() if shelf not in ignored)

    @cache
    def weight(term: str) -> float:
        docs = sum(docs for shelf, docs in counts.get(term, {}).items() if shelf not in ignored)
        # A small store says little about which words are common, so the language at large has a say.
        telling = math.log(1 + (total + 20) / (docs + 1.5)) * math.pow(rarity(term), _RARITY_POWER)
        # A speaker's name mostly stands in what others say to them.
        return telling * _SPEAKER_AS_WORD if term in speakers else telling

    known = sorted((term for term in spellings if term in counts), key=weight, reverse=True)[:_MAX_CONCEPTS]
    unknown = [term for term in spellings if term not in counts][:_MAX_CONCEPTS]
    chosen = sorted(known + unknown, key=weight, reverse=True)
    stand_ins = {term: _stand_ins(index, term) for term in chosen[:_MAX_EXPANDED] if expanded and term not in speakers}
    about = {SUBJECT + name: share for name, share in subjects(term for term in chosen if term not in speakers).items()}
    about |= {ATTRIBUTE + name: _ATTRIBUTES * odds**0.5 for name, odds in attributes(text[:200]).items()}
    counts |= _counts(index, {other for others in (about, *stand_ins.values()) for other in others} - spellings.keys())
    concepts = []
    for term in chosen:
        own = weight(term)
        others = {
            other: close
            for other, close in stand_ins.get(term, {}).items()
            if other in counts and other not in spellings
        }
        variants = {
            other: others[other] * min(1, weight(other) / own)
            for other in nlargest(_MAX_VARIANTS, others, others.__getitem__)
        }
        concepts.append(Concept(spellings[term], term, own, variants | ({term: 1.0} if term in counts else {})))
    # Subjects are a guess. They matter most where the prompt's own words find nothing.
    whole = _SUBJECTS * math.hypot(*(c.weight * (_SUBJECTS_IF_KNOWN if c.term in counts else 1) for c in concepts))
    whole *= _SUBJECTS_IF_LONG if len(concepts) > _LONG else 1
    # The more facts there are, the more of them share a subject by chance.
    whole *= _SUBJECTS_IF_MANY if sizes.get(FACTS, 0) > _MANY else 1
    concepts += [
        Concept(f"({term.lstrip(ATTRIBUTE)})", term, whole * share, {term: 1.0})
        for term, share in about.items()
        if term in counts
    ]
    return Query(text, concepts, counts, speakers, math.log(1 + (total + 20) / 2.5))


def _counts(index: Index, wanted: set[str], ignored: tuple[int, ...] = ()) -> Counts:
    counts: Counts = defaultdict(dict)
    for term, shelf, docs in index.counts(wanted):
        if shelf not in ignored:
            counts[term][shelf] = docs
    return dict(counts)


def _stand_ins(index: Index, term: str) -> dict[str, float]:
    """Related words, and forms that the stemmer did not join, as it cannot in most languages."""
    forms = {}
    letters = 3 if is_unspaced(term) else _ROOT_LETTERS
    if term.isalpha() and len(term) >= letters:
        forms = dict.fromkeys(index.terms_starting(term[: max(letters, len(term) - 2)], limit=8), _SAME_ROOT)
    return forms | {other: max(closeness * _RELATED, forms.get(other, 0)) for other, closeness in related(term).items()}
