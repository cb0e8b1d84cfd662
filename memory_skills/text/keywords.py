"""Which words tell most about a text, and which other words someone might ask for it by."""

from collections.abc import Iterable
from functools import lru_cache

from memory_skills.text.tables import look_up
from memory_skills.text.words import stem, terms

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


@lru_cache(maxsize=50_000)
def topics(term: str) -> list[str]:
    """What kind of thing the term may be: "editor" for "vim"."""
    return look_up("topics.tsv", term).split()


def subjects(own: Iterable[str]) -> dict[str, float]:
    """The subject areas that these terms point to, such as "dining" for "vegan". The weights' squares add up to 1."""
    return _subjects(tuple(filter(_votes, dict.fromkeys(own))))


@lru_cache(maxsize=50_000)
def _votes(term: str) -> list[tuple[str, float]]:
    return [(subject, rarity(term) * weight) for subject, weight in weighted("subjects.tsv", term).items()]


@lru_cache(maxsize=8192)  # a fact's postings, attributes and guessed tags all ask, and each comparison with it
def _subjects(own: tuple[str, ...]) -> dict[str, float]:
    votes: dict[str, float] = {}
    for term in own:
        for subject, vote in _votes(term):
            votes[subject] = votes[subject] + vote if subject in votes else vote
    top = sorted(votes, key=votes.__getitem__, reverse=True)[:_MAX_SUBJECTS]
    length = sum(votes[subject] ** 2 for subject in top) ** 0.5
    return {subject: votes[subject] / length for subject in top}


@lru_cache(maxsize=2000)
def key_phrases(text: str) -> tuple[str, ...]:
    """The names and nouns that a person would file the text under, most telling first."""
    from memory_skills.text.phrases import phrases  # too heavy for the hook, which needs none

    scores: dict[str, tuple[float, str]] = {}
    for place, (phrase, bonus) in enumerate(phrases(text)):
        scores.setdefault(phrase.lower(), (-_rarest(phrase) - bonus + 0.02 * place, phrase))
    return tuple(phrase for _, phrase in sorted(scores.values()))


def keywords(text: str) -> list[str]:
    """The single words of its key phrases."""
    return list(dict.fromkeys(" ".join(key_phrases(text)).lower().split()))


@lru_cache(maxsize=100_000)
def _rarest(phrase: str) -> float:
    return max(map(rarity, terms(phrase)), default=1)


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


def unguessed_tags(text: str, tags: tuple[str, ...]) -> tuple[str, ...]:
    """Without the guesses that earlier versions wrote into a bullet, which are known by being all there, and first."""
    guessed = topic_tags(text) if tags else ()
    return tags[len(guessed) :] if set(tags[: len(guessed)]) == set(guessed) else tags


@lru_cache(maxsize=50_000)
def _kinds(term: str) -> list[str]:
    return topics(term) if rarity(term) > 0.6 else []


@lru_cache(maxsize=2000)
def _about(topic: str) -> dict[str, float]:
    return subjects(terms(topic))
