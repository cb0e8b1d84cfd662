"""Which keywords go into a list that has too little room for all, so that every fact can be found by some."""

import heapq
import re
from collections.abc import Callable, Sequence
from itertools import zip_longest

from memory_skills.store.facts import Fact
from memory_skills.text.keywords import key_phrases, unguessed_tags
from memory_skills.text.phrases import MAX_CHARS, is_plain
from memory_skills.text.words import terms

_OWN_WORDS = 5
_LATER = 0.9  # what a wish is worth beside the one before it
_SERVED = 0.8  # what a fact's wishes are still worth, once one more is met
_TOPIC_FACTS = 4
_LISTED = 1.3  # so that the list changes only when the facts call for it
# Nothing that could end the list, its sentence, a YAML string or a table's cell.
_LISTABLE = re.compile(r"""(?!.*\.(?: |$))[^,"\\|<>\[\]`\x00-\x1f]+""")

Key = tuple[str, ...]


def wishes(fact: Fact) -> list[str]:
    """Its tags and its own words in turn, best first."""
    tags = [tag for tag in unguessed_tags(fact.text, fact.tags) if not is_plain(tag)]
    # Only capitals that are part of a spelling stay, as in SQL and GitHub, so a word is the same wherever it stood.
    own = [word.lower() if word.isalpha() and word.istitle() else word for word in key_phrases(fact.text)[:_OWN_WORDS]]
    words = (word for pair in zip_longest(own, tags) for word in pair if word)
    return [word for word in words if len(word) <= MAX_CHARS and _LISTABLE.fullmatch(word)]


def choose(
    facts: Sequence[list[str]], topics: Sequence[list[str]], listed: set[str], room: int, size: Callable[[str], int]
) -> list[str]:
    """Each time, the word that does most for the facts that have fewest so far."""
    needs = [1.0] * len(facts) + [float(_TOPIC_FACTS)] * len(topics)
    spellings: dict[Key, str] = {}
    votes: dict[Key, dict[int, float]] = {}
    for voter, words in enumerate([*facts, *topics]):
        for place, word in enumerate(words):
            if (key := tuple(terms(word.lower()) or terms(word))) and _LISTABLE.fullmatch(word):
                spellings[key] = min(spellings.get(key, word), word, key=lambda each: (each not in listed, len(each)))
                votes.setdefault(key, {}).setdefault(voter, _LATER**place)

    def worth(key: Key) -> float:
        gain = sum(needs[voter] * vote for voter, vote in votes[key].items())
        return gain * (_LISTED if spellings[key] in listed else 1)

    queue, chosen = sorted((-worth(key), key) for key in votes), []
    while queue:
        was, key = heapq.heappop(queue)
        if size(spellings[key]) + 2 > room:
            continue
        if worth(key) < -was:
            heapq.heappush(queue, (-worth(key), key))
            continue
        chosen.append(spellings[key])
        room -= size(spellings[key]) + 2
        for voter in votes[key]:
            needs[voter] *= _SERVED ** (1 / _TOPIC_FACTS if voter >= len(facts) else 1)
    return sorted(chosen, key=str.casefold)
