"""What kind of sentence this is: a lasting fact of some category, or a request, a question or passing talk."""

from functools import lru_cache
from itertools import pairwise

from memory_skills.lean import NamedTuple
from memory_skills.text.dates import MONTHS, WEEKDAYS
from memory_skills.text.keywords import rarity
from memory_skills.text.statements import tokens
from memory_skills.text.tables import Features, probabilities
from memory_skills.text.words import STOPWORDS, is_unspaced, stem

_LASTING = ("identity", "knowledge", "lessons", "preferences")
_COMMON = 0.52  # words below this rarity shape a sentence; the others only fill it


class Kind(NamedTuple):
    lasting: float  # the probability that it is worth remembering
    category: str  # where it belongs if so
    odds: dict[str, float]


@lru_cache(maxsize=4096)
def kind_of(sentence: str) -> Kind:
    return _kind(probabilities("sentences", sentence_features(sentence)))


def kind_of_answer(question: str, answer: str) -> Kind:
    return _kind(probabilities("answers", answer_features(question, answer)))


def _kind(odds: dict[str, float]) -> Kind:
    return Kind(sum(odds[category] for category in _LASTING), max(_LASTING, key=odds.__getitem__), odds)


def sentence_features(sentence: str) -> Features:
    written = tokens(sentence)
    plain = ["^", *(token.lower().replace("'", "") for token in written), "$"]
    if plain[-2] in ".。":
        del plain[-2], written[-1]
    shapes = ["^", *(_shape(token, is_first=not place) for place, token in enumerate(written)), "$"]
    names = [*plain, *(f"={shape}" for shape in shapes), *(f"~{stem(word)}" for word in plain if len(word) > 3)]
    names += [f"{first} {second}" for first, second in pairwise(plain)]
    names += [f"={first} {second}" for first, second in pairwise(shapes)]
    names += ["=" + " ".join(shapes[start : start + 3]) for start in range(len(shapes) - 2)]
    names += [f"-{word[-3:]}" for word in plain if len(word) > 4 and not word.isascii()]
    names += [f"^^{word}" for word in plain[1:4]] + [f"$${word}" for word in plain[-4:-1]]
    # The marks for a sentence's ends would only tell its length, and a long sentence is no likelier a fact.
    distinct = [name for name in dict.fromkeys(names) if name not in ("^", "$", "=^", "=$")]
    return dict.fromkeys(distinct, 0.4 * (60 / len(distinct)) ** 0.35)


def answer_features(question: str, answer: str) -> Features:
    asked = {f"q {name}": value for name, value in sentence_features(question).items()}
    odds = {f"a is {label}": odd for label, odd in kind_of(answer).odds.items()}
    return asked | sentence_features(answer) | odds


@lru_cache(maxsize=50_000)
def _shape(token: str, *, is_first: bool) -> str:
    """A common word stands for itself, a rare one for its form, so that a sentence's frame shows."""
    word = token.lower().replace("'", "") or token
    if token[0].isdigit():
        return "0"
    if token[0] == "`" or "_" in token:
        return "CODE"
    if word in WEEKDAYS or word[:-1] in WEEKDAYS or (word in MONTHS and word != "may"):
        return "MONTH" if word in MONTHS else "DAY" if word in WEEKDAYS else "DAYS"
    if is_unspaced(word):
        return "KANA" if "\u30a1" <= word <= "\u30fc" else word
    if not word.isalnum() or word in STOPWORDS or "'" in token:
        return word
    if token[0].isupper() and (not is_first or rarity(stem(word)) > 0.9):
        return "NAME"
    if rarity(stem(word)) < _COMMON:
        return word
    if word.isascii():
        return next((f"X{ending}" for ending in ("ing", "ed", "ly", "s") if word.endswith(ending)), "X")
    return f"X{word[-2:]}"
