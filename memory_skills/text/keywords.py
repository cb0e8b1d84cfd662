"""Which words tell most about a text, and which other words someone might ask for it by."""

from collections.abc import Iterable
from functools import lru_cache

from memory_skills.text.table import look_up
from memory_skills.text.words import is_unspaced, stem, terms, words

_MAX_TAGS = 4
_MAX_SUBJECTS = 8


@lru_cache(maxsize=100_000)
def rarity(term: str) -> float:
    """From about 0.3, for a word of every other conversation, to 1 for one that the shipped counts lack."""
    return float(look_up("rarity.tsv", term) or 1)


@lru_cache(maxsize=50_000)
def weighted(table: str, term: str) -> dict[str, float]:
    entries = (entry.rpartition(":") for entry in look_up(table, term).split())
    return {other: int(weight) / 100 for other, _, weight in entries}


def related(term: str) -> dict[str, float]:
    """Terms that a text may use in this one's place, each with a closeness from 0 to 1."""
    return weighted("related.tsv", term)


def topics(term: str) -> list[str]:
    """What kind of thing the term may be: "editor" for "vim"."""
    return look_up("topics.tsv", term).split()


def subjects(own: Iterable[str]) -> dict[str, float]:
    """The subject areas that these terms point to, such as "dining" for "vegan". The weights' squares add up to 1."""
    votes: dict[str, float] = {}
    for term in dict.fromkeys(own):
        worth = rarity(term)
        for subject, weight in weighted("subjects.tsv", term).items():
            votes[subject] = votes.get(subject, 0) + worth * weight
    top = sorted(votes, key=votes.__getitem__, reverse=True)[:_MAX_SUBJECTS]
    length = sum(votes[subject] ** 2 for subject in top) ** 0.5
    return {subject: votes[subject] / length for subject in top}


def keywords(text: str) -> list[str]:
    """The text's own words, most telling first."""
    scores: dict[str, float] = {}
    for place, word in enumerate(words(text)):
        if not word[0].isdigit() and len(word) > (1 if is_unspaced(word) or word.isupper() else 2):
            is_name = place > 0 and word != word.lower()
            is_inflected = word.endswith(("ed", "ly", "ing"))
            # A pair of Chinese characters that the counts lack mostly straddles two words.
            is_fragment = len(word) == 2 and is_unspaced(word) and rarity(word) > 0.85
            scores.setdefault(
                word.lower(), rarity(stem(word)) - 0.5 * is_fragment + 0.2 * is_name - 0.3 * is_inflected - 0.01 * place
            )
    return sorted(scores, key=scores.__getitem__, reverse=True)


def topic_tags(text: str) -> tuple[str, ...]:
    """Guessed general words for the text's specific ones: "editor" for Neovim, but also "bird" for heron-stg."""
    own = dict.fromkeys(terms(text))
    guesses = [topic for term in own for topic in _kinds(term) if stem(topic) not in own]
    about = subjects(own) if guesses else {}
    # A word has many senses. The topic has to fit the rest of the text too.
    fits = {topic: sum(share * about.get(name, 0) for name, share in _about(topic).items()) for topic in guesses}
    return tuple(sorted((t for t in fits if fits[t] > 0.45), key=lambda t: (fits[t], t), reverse=True))[:_MAX_TAGS]


def search_tags(text: str, tags: tuple[str, ...]) -> tuple[str, ...]:
    """For the index, where a wrong guess misleads nobody. A model's keywords need no guesses beside them."""
    return tags if len(tags) > _MAX_TAGS else (*tags, *topic_tags(text))


@lru_cache(maxsize=50_000)
def _kinds(term: str) -> list[str]:
    return topics(term) if rarity(term) > 0.6 else []


@lru_cache(maxsize=2000)
def _about(topic: str) -> dict[str, float]:
    return subjects(terms(topic))
