"""From text to the terms that are indexed and searched for."""

import re
from functools import cache, lru_cache
from itertools import chain
from types import ModuleType

import Stemmer

from memory_skills.text.stopwords import (
    CHINESE_STOPWORDS,
    IRREGULAR_FORMS,
    KOREAN_PARTICLES,
    KOREAN_STOPWORDS,
    STOPWORDS,
)

_MAX_WORD = 60
_ACRONYMS = ("EU", "US", "IT", "DE", "ES", "LA")
_WORD = re.compile(r"\d+(?:[.:]\d+)+|[^\W_]+")
# Latin and Greek accents, the dots of ё, a stress mark, and Hebrew and Arabic vowel points; not those of й or バ.
_ACCENTS = "(?<![\u0400-\u04ff])[\u0300-\u036f]|(?<=\u0435)\u0308|[\u0301\u05b0-\u05bc\u064b-\u0652]"
_ARABIC_MARKS = frozenset("\u0640\u064b\u064c\u064d\u064e\u064f\u0650\u0651\u0652\u0670")
_FIRST_UNSPACED = "\u3005"
_SCRIPT_RUN = "([\u3005\u3400-\u9fff]+)|([\u30a1-\u30fc]+)|([\uac00-\ud7a3]+)|[\u3041-\u309f]+|([^\u3005-\ud7a3]+)"


def words(text: str) -> list[str]:
    """The content words as written. Identifiers come whole and in parts; Chinese and Japanese as character pairs."""
    if not text.isascii():
        from unicodedata import normalize

        text = normalize("NFKC", text)
        if not _ARABIC_MARKS.isdisjoint(text):  # they would cut a word apart
            text = _arabic().without_marks(text)
    if "++" in text or "#" in text:
        for name, spelled in (("C++", "Cpp"), ("C#", "Csharp"), ("F#", "Fsharp")):
            if name in text or name.lower() in text:
                text = re.sub(rf"(?ai)\b{re.escape(name)}(?![a-z])", f"{spelled} ", text)
    # "won't" is not the past of "win".
    text = text.replace("’", "'").replace("on't", "").replace("ON'T", "") if "on" in text.lower() else text
    return list(chain.from_iterable(map(_parts, _WORD.findall(text))))


def terms(text: str) -> list[str]:
    return list(_terms(text)) if len(text) < 1000 else list(map(stem, words(text)))


@lru_cache(maxsize=2000)
def _terms(text: str) -> tuple[str, ...]:
    return tuple(map(stem, words(text)))


def is_unspaced(word: str) -> bool:
    """Whether it is Chinese, Japanese or Korean."""
    return _FIRST_UNSPACED <= word[0] <= "\ud7a3"


def is_arabic(word: str) -> bool:
    return "\u0600" <= word[0] <= "\u06ff"


def _arabic() -> ModuleType:
    """Loaded only for those who write it."""
    from memory_skills.text import arabic

    return arabic


@lru_cache(maxsize=100_000)
def stem(word: str) -> str:
    word = word.lower()
    if is_unspaced(word):
        return word.removesuffix("ー")
    if "\u0400" <= word[0] <= "\u04ff":
        return str(_stemmer("russian").stemWord(word.replace("ё", "е")))
    if is_arabic(word):
        return str(_arabic().stem(word))
    # One stemmer for all Latin scripts: a short prompt does not tell its language, and both sides must agree.
    return str(_stemmer("english").stemWord(IRREGULAR_FORMS.get(word) or without_accents(word)))


@cache
def _stemmer(language: str) -> Stemmer.Stemmer:
    return Stemmer.Stemmer(language, 0)


def without_accents(word: str) -> str:
    if word.isascii():
        return word
    from unicodedata import combining, normalize

    return "".join(char for char in normalize("NFD", word.replace("ß", "ss")) if not combining(char)) or word


def folded(text: str) -> str:
    """As a person's search sees it: without case, width or accents. A mark that makes another letter stays."""
    if text.isascii():
        return text.lower()
    from unicodedata import normalize

    return normalize("NFC", re.sub(_ACCENTS, "", normalize("NFKD", text).casefold().replace("’", "'")))


@lru_cache(maxsize=100_000)
def _parts(word: str) -> tuple[str, ...]:
    if not word.isascii() and any(map(is_unspaced, word)):
        return tuple(_unspaced_parts(word))
    if len(word) > _MAX_WORD or (is_arabic(word) and _arabic().is_stopword(word)):
        return ()
    parts = [word]
    if word.isascii() and not (word.isalpha() and (word[1:].islower() or word.isupper())) and not word.isdigit():
        pieces = re.findall(r"[A-Z]+s?(?![a-z])|[A-Z]?[a-z]+|\d+(?:[.:]\d+)*", word)
        parts += [piece for piece in pieces if piece != word and (len(piece) > 2 or piece[0].isdigit())]
    return tuple(part for part in parts if part.lower() not in STOPWORDS or part in _ACRONYMS)


def _unspaced_parts(word: str) -> list[str]:
    parts: list[str] = []
    for han, katakana, hangul, other in re.findall(_SCRIPT_RUN, word):
        if han:
            parts += [pair for run in re.split(CHINESE_STOPWORDS, han) for pair in _pairs(run)]
        elif katakana.strip("ー"):
            parts.append(katakana[:_MAX_WORD])
        elif hangul:
            parts += _pairs(korean_base(hangul))
        elif other:
            parts += _parts(other)
    return parts


def _pairs(run: str) -> list[str]:
    return [run[start : start + 2] for start in range(max(len(run) - 1, 1))] if run else []


def korean_base(word: str) -> str:
    """Without its particle or verb ending. Empty for a word that carries no topic."""
    if word in KOREAN_PARTICLES or word in KOREAN_STOPWORDS:
        return ""
    particle = next((particle for particle in KOREAN_PARTICLES if word.endswith(particle)), "")
    base = re.sub("(?<=..)(?:입니|이에|예요|합니|했|해|하|한|할|됐|되|돼|습니).*", "", word.removesuffix(particle))
    return "" if base in KOREAN_STOPWORDS else base


ACKNOWLEDGEMENTS = frozenset(
    "go ahead continu proceed good great nice perfect cool fine right look lgtm thx ty cheer note understood welcom "
    "approv ping pong keep aliv keepal heartbeat".split()
)  # as terms
