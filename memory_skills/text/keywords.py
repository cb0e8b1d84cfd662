"""Which words tell most about a text, and which other words someone might ask for it by."""

from functools import lru_cache

from memory_skills.text.table import look_up
from memory_skills.text.words import is_unspaced, stem, terms, words

_MAX_TAGS = 5


@lru_cache(maxsize=100_000)
def rarity(term: str) -> float:
    """From about 0.2, for a word of every other conversation, to 1 for one that the shipped counts lack."""
    return float(look_up("rarity.tsv", term) or 1)


@lru_cache(maxsize=20_000)
def related(term: str) -> dict[str, float]:
    """Terms that a text on the same subject may use instead, each with a closeness from 0 to 1."""
    entries = (entry.rpartition(":") for entry in look_up("related.tsv", term).split())
    return {other: int(closeness) / 100 for other, _, closeness in entries}


def keywords(text: str) -> list[str]:
    """The text's own words, most telling first."""
    scores = {}
    for place, word in enumerate(words(text)):
        if not word[0].isdigit() and len(word) > (1 if is_unspaced(word) or word.isupper() else 2):
            is_name = place > 0 and not word.islower()
            is_inflected = word.endswith(("ed", "ly", "ing"))
            scores.setdefault(word.lower(), rarity(stem(word)) + 0.2 * is_name - 0.3 * is_inflected - 0.01 * place)
    return sorted(scores, key=scores.__getitem__, reverse=True)


def topic_tags(text: str) -> tuple[str, ...]:
    """General words for the text's specific ones: "editor" for a fact about Neovim."""
    own = dict.fromkeys(terms(text))
    votes: dict[str, float] = {}
    for term in own:
        topics = look_up("topics.tsv", term).split()
        for topic in topics:
            votes[topic] = votes.get(topic, 0) + rarity(term) / len(topics)
    fresh = [topic for topic, vote in votes.items() if vote >= 0.3 and stem(topic) not in own]
    return tuple(sorted(fresh, key=votes.__getitem__, reverse=True)[:_MAX_TAGS])
