"""Whole words of Chinese, Japanese and Korean, for people to read. The index makes do with pairs of characters."""

import re
from functools import lru_cache

from memory_skills.text.tables import look_up
from memory_skills.text.words import korean_base

_LONGEST, _UNKNOWN_COST = 4, 15
_KANJI = "[\u3005\u3400-\u9fff]"
# A noun ends before a particle or a form of する. Other kana after kanji are the ending of a verb or an adjective.
_JAPANESE_NOUN = (
    rf"[\u30a1-\u30fa][\u30a1-\u30faー]+|(?<!{_KANJI})"
    rf"(?:{_KANJI}[めりみちけれ]{_KANJI}[りみきしけせいえ]?|{_KANJI}{{2,}}(?:もり|[きみりちけげびい])?)"
    rf"(?=[はがをにのでともへやだなしすさせ]|から|まで|より|(?![\u3041-\u309f]|{_KANJI}))"
)
_KOREAN_VERB = "(?:[다요고며면서게지죠까네세던든]|[하되있없않했됐][가-힣]*)$"


def japanese_nouns(run: str) -> list[str]:
    return re.findall(_JAPANESE_NOUN, run)


def korean_nouns(word: str) -> list[str]:
    base = korean_base(word)
    is_verb = base == word and len(word) > 2 and re.search(_KOREAN_VERB, word)
    return [base] if len(base) > 1 and not is_verb and not base.endswith(("니다", "세요")) else []


def chinese_words(run: str) -> list[tuple[str, bool]]:
    """The nouns and verbs of the likeliest reading, each with whether it is a noun."""
    plain = "".join(map(_simplified, run))
    best = [(0, 0, "")]  # for each end: the cost so far, and the last word's start and kind
    for end in range(1, len(run) + 1):
        entries = ((start, _entry(plain[start:end])) for start in range(max(end - _LONGEST, 0), end))
        best.append(min((best[start][0] + entry[0], start, entry[1]) for start, entry in entries if entry))
    found, end = [], len(run)
    while end:
        _, start, kind = best[end]
        found += [(run[start:end], kind == "n")] if kind else []
        end = start
    return found[::-1]


@lru_cache(maxsize=10_000)
def _simplified(char: str) -> str:
    return look_up("simplified.tsv", char) or char


@lru_cache(maxsize=100_000)
def _entry(word: str) -> tuple[int, str] | None:
    cost, _, kind = look_up("chinese.tsv", word).partition(" ")
    return (int(cost), kind) if cost else (_UNKNOWN_COST, "") if len(word) == 1 else None
