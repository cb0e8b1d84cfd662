"""What a sentence states: its terms, numbers, names and sign."""

import re
from functools import lru_cache

from memory_skills.lean import NamedTuple
from memory_skills.text.dates import MONTHS, WEEKDAYS, without_pinned_dates
from memory_skills.text.keywords import rarity
from memory_skills.text.words import stem, terms

_MAX_CHARS = 1000
_TOKEN = r"`[^`]{1,80}`|[\u3005-\ud7a3]|\d+(?:[.:,]\d+)*|[^\W\u3005-\ud7a3]+(?:'[^\W\u3005-\ud7a3]+)?|[^\w\s]"
# The same for text without Chinese, Japanese or Korean, whose ranges take a hook 5 ms to compile.
_SPACED_TOKEN = r"`[^`]{1,80}`|\d+(?:[.:,]\d+)*|\w+(?:'\w+)?|[^\w\s]"
_NUMBER_WORDS = frozenset(
    map(
        stem,
        "two three four five six seven eight nine ten eleven twelve fifteen twenty thirty forty fifty sixty".split(),
    )
)
DAYS = frozenset(map(stem, [*WEEKDAYS, "понедельник", "вторник", "среда", "четверг", "пятница", "суббота"]))
DAYS |= {f"{day}曜" for day in "月火水木金土日"}
_NEGATION = (
    r"(?i)\b(?:not|never|no|nor|without|stop|не|нет|никогда|nicht"
    r"|kein\w*|pas|jamais|nunca)\b|n['’]t\b|\bdont\b|ない|ません|不|别|않"
)


class Statement(NamedTuple):
    terms: tuple[str, ...]
    numbers: frozenset[str]
    names: frozenset[str]
    is_negative: bool


@lru_cache(maxsize=4096)
def statement(text: str) -> Statement:
    text = without_pinned_dates(text)
    own = tuple(dict.fromkeys(terms(text)))
    written = tokens(text)
    capitalized = [
        token for place, token in enumerate(written) if token[0].isupper() and (place or rarity(stem(token)) > 0.9)
    ]
    numbers = {term for term in own if term[0].isdigit() or term in _NUMBER_WORDS}
    names = {stem(token) for token in capitalized if token.lower() not in MONTHS} & set(own) - DAYS
    return Statement(own, frozenset(numbers), frozenset(names), re.search(_NEGATION, text) is not None)


def tokens(sentence: str) -> list[str]:
    text = sentence[:_MAX_CHARS].replace("’", "'")
    return re.findall(_SPACED_TOKEN if text.isascii() or max(text) < "\u3005" else _TOKEN, text)


def says_nothing_new(old: str, new: str) -> bool:
    """Whether keeping only `old` loses no name, number or negation."""
    before, after = statement(old), statement(new)
    stated = after.numbers | after.names | (DAYS & set(after.terms))
    return stated <= set(before.terms) and before.is_negative == after.is_negative
