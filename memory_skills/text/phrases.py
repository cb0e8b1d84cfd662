"""What a text is about, in the words that a person would file it under: its names and nouns, whole and as written."""

import re
from collections.abc import Iterator
from functools import lru_cache
from unicodedata import normalize

from memory_skills.text import arabic, unspaced
from memory_skills.text.plain_vocabulary import PLAIN_FORMS, PLAIN_VERBS, PLAIN_WORDS
from memory_skills.text.tables import look_up
from memory_skills.text.words import is_arabic, is_unspaced, stem, terms

MAX_CHARS = 40
_UNSPACED = "\u3005\u3041-\u30fa\u30fc\u3400-\u9fff\uac00-\ud7a3"
_LETTER = rf"(?:[^\W{_UNSPACED}]|[\u0900-\u0963\u0980-\u0eff])"  # with the vowel signs of South Asian scripts
_TOKEN = re.compile(
    rf"\w+://[!-~]+|[{_UNSPACED}]+|(?<![A-Za-z.])\.?{_LETTER}+(?:[-./@'’&]{_LETTER}+)*(?:\+\+\d*|#(?![A-Za-z\d])|(?<=\d)\+)?"
    rf"|{_LETTER}+|\S"
)
_NO_NAME = re.compile(r"[\W\d_]*|\d+(?:[.:]\d+)*[-a-z]{0,6}|v\d[\d.]*|(?=.*\d)[\da-f-]{6,}|.*(?:@|://).*", re.I)
_VERB_STEMS = frozenset(map(stem, PLAIN_VERBS))
_PLAIN_FORM = re.compile(PLAIN_FORMS)
_ARTICLES = frozenset("the a an our my its their his her your this that these those each every all no any".split())
_BEFORE_A_NOUN = _ARTICLES | frozenset("of for in on with from by at via per use uses".split())
_BEFORE_A_VERB = frozenset("i we you he she they it who to must should can will not never always please don't".split())
_AFTER_A_NOUN = frozenset("is are was were must should before after go run need".split())
_SENTENCE_ENDS = frozenset(["", *".!?:;(—。"])
_NAME, _NOUN, _VERB, _ADJECTIVE = 0.3, 0.0, -0.3, -0.5

_GO_TOGETHER = {(_NAME, _NAME), (_NOUN, _NOUN), (_ADJECTIVE, _NOUN)}


def phrases(text: str) -> list[tuple[str, float]]:
    """In the text's order, each with what its kind adds to its worth."""
    found = list(_phrases(text))
    things = [each for each in found if each[1] != _ADJECTIVE]
    return things if len(things) > 1 else found  # "colourblind" is all that some facts say


def is_plain(word: str) -> bool:
    """Whether it is a date, a number or a word that fits any subject."""
    return not terms(word) or word.lower() in PLAIN_WORDS or _NO_NAME.fullmatch(word) is not None


def _phrases(text: str) -> Iterator[tuple[str, float]]:
    """Names in a row are one name, and two nouns after an article or a preposition are one thing."""
    if not text.isascii():
        text = arabic.without_marks(normalize("NFKC", text))
    tokens = ["", *_TOKEN.findall(text), ""]
    is_japanese = not text.isascii() and re.search("[\u3041-\u30fa]", text) is not None
    run: list[tuple[str, float]] = []
    opening = ""
    for before, token, after in zip(tokens, tokens[1:], [*tokens[2:], ""], strict=False):
        judged = _judged(before, token, after) if _spelling(token) else None
        if run and (not judged or (run[-1][1], judged[1]) not in _GO_TOGETHER):
            yield from _joined(run, "" if token[:1].isdigit() else opening, text)  # "row 5" is a label
            run = []
        if judged:
            opening = opening if run else before.lower()
            run.append(judged)
        elif token and is_unspaced(token):
            counter = token if before[-1:].isdigit() and token[0] >= "\u3400" else ""  # as in 4年生
            nouns = _unspaced(token, is_japanese)
            yield from (each for each in nouns if not _is_plain_form(each[0]) and not counter.startswith(each[0]))


def _joined(run: list[tuple[str, float]], opening: str, text: str) -> list[tuple[str, float]]:
    phrase, kind = " ".join(word for word, _ in run), run[-1][1]
    is_name = kind == _NAME and len(run) <= 3 and phrase in text and phrase.replace(" ", "").isalpha()
    is_thing = kind == _NOUN and len(run) == 2 and opening in _BEFORE_A_NOUN and phrase in text.lower()
    return [(phrase, kind)] if (is_name or is_thing) and len(phrase) <= MAX_CHARS else run


def _judged(before: str, token: str, after: str) -> tuple[str, float] | None:
    word, before = _spelling(token), before.lower()
    low = word.lower()
    is_capital = word != low and (
        before not in _SENTENCE_ENDS or word[1:] != low[1:] or _is_unheard_of(low, after.istitle())
    )
    is_shouted = len(word) > 2 and word.isupper() and (_is_plain_form(low) or _english_kind(low) == "-")
    if (is_capital and not is_shouted) or not word.replace("-", "").isalpha():
        return word, _NAME
    if _is_plain_form(low):
        return None
    kind, after = _english_kind(low), after.lower()
    if kind in ("-", "a"):
        return (low, _ADJECTIVE) if kind == "a" else None
    is_verb = after in _ARTICLES or after in ("it", "them", "me", "us") or before in _BEFORE_A_VERB
    if before in _ARTICLES or not (is_verb or (kind and before not in _BEFORE_A_NOUN and after not in _AFTER_A_NOUN)):
        return low, _NOUN
    # "Deploy" is a task that someone may ask for; "deploys" only tells what something does.
    return None if low.endswith("s") and kind != "v" and before != "to" else (low, _VERB)


@lru_cache(maxsize=100_000)
def _english_kind(word: str) -> str:
    """Empty for a noun, "v" for a verb, "s" for its form in -s, "a" for an adjective, and "-" for any other word."""
    return look_up("english.tsv", word) or ("-" if re.fullmatch(r"[a-z-]{3,}(?:[^e]ed|ally)", word) else "")


@lru_cache(maxsize=100_000)
def _is_unheard_of(word: str, is_before_a_name: bool) -> bool:
    """Whether a sentence's first word is a name, and not a capital for its place alone."""
    is_rare = is_before_a_name or not look_up("rarity.tsv", stem(word))
    return is_rare and not (_is_plain_form(word) or _english_kind(word))


@lru_cache(maxsize=100_000)
def _spelling(token: str) -> str:
    """The token as a keyword, or nothing if it can never be one."""
    if not token or is_unspaced(token):
        return ""
    word = re.sub(r"['’]s$|^(?:[ldjnsLD]|qu|dell|all)['’]", "", token)
    word = word.rpartition("/")[2] if len(word) > 25 and "://" not in word else word
    if is_plain(word) or len(word) > MAX_CHARS or re.search("['’](?:t|re|ve|ll|d|m)$", word):
        return ""
    word = arabic.without_article(word) if is_arabic(word) else word
    return (
        "" if word.lower() in PLAIN_WORDS or len(word) < (3 if word.isalpha() and not word.isupper() else 2) else word
    )


@lru_cache(maxsize=100_000)
def _is_plain_form(word: str) -> bool:
    if word.isascii():
        return stem(word) in _VERB_STEMS and not word.endswith(("ings", "ment", "ion", "ions", "ments", "ce"))
    return word in PLAIN_WORDS or len(word) > MAX_CHARS or _PLAIN_FORM.fullmatch(word) is not None


def _unspaced(run: str, is_japanese: bool) -> list[tuple[str, float]]:
    if run[0] >= "\uac00":
        return [(word, _NOUN) for word in unspaced.korean_nouns(run)]
    if is_japanese:
        return [(word, _NOUN) for word in unspaced.japanese_nouns(run)]
    return [(word, _NOUN if is_noun else _VERB) for word, is_noun in unspaced.chinese_words(run)]
