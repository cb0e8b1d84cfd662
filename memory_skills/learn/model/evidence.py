"""Holding a model's words against what was really said."""

import re
from difflib import get_close_matches

from memory_skills.text.dates import without_pinned_dates
from memory_skills.text.keywords import rarity
from memory_skills.text.plain import one_line
from memory_skills.text.secrets import MASK, redact
from memory_skills.text.sentences import split_sentences
from memory_skills.text.tables import look_up
from memory_skills.text.words import stem, terms, without_accents

_MAX_TAGS, _MAX_TAG_CHARS = 8, 30
_QUOTED = 0.8  # of a quote's words; models mend typos as they copy
_NAME = 0.8  # a capitalized word that is rarer than this is a name
_LETTERS = r"[^\W\d_\u3005-\ud7a3]+"
_COUNTING = "zero one two three four five six seven eight nine ten eleven twelve".split()
_GERMAN = r"\b(?:der|das|und|nicht|wird|werden|ist|für|keine?)\b"  # which capitalizes every noun


def passage_with(quote: str, text: str) -> str:
    """The sentences of the text that the quote comes from, or nothing."""
    letters, wanted, sentences = _squashed(quote), set(terms(quote)), split_sentences(text)
    runs = [" ".join(sentences[start : start + length]) for length in (1, 2, 3, 5) for start in range(len(sentences))]
    exact = (run for run in runs if letters and letters in _squashed(run))
    loose = (run for run in runs if len(wanted) > 2 and len(wanted & set(terms(run))) >= _QUOTED * len(wanted))
    return next(exact, "") or next(loose, "")


def inventions(fact: str, said: str) -> list[str]:
    """The fact's names and numbers that were not said. Its other words are the model's to choose."""
    fact = without_pinned_dates(fact)
    spelled = {word.lower() for word in re.findall(_LETTERS, said)}
    numbers = _numbers(said) | {str(number) for number, word in enumerate(_COUNTING) if word in spelled}
    if not said.isascii():
        numbers |= set(map(str, range(len(_COUNTING))))  # they may be spelled out in another language
    names = [name for name in _names(fact) if not _is_among(name.lower(), spelled)]
    return sorted(set(_digit_runs(fact)) - numbers) + names


def tags_from(keywords: list[str], text: str) -> tuple[str, ...]:
    """Those that add a word to the text."""
    own, tags = set(terms(text)), (one_line(redact(word)).lower() for word in keywords)
    useful = (tag for tag in tags if len(tag) <= _MAX_TAG_CHARS and set(terms(tag)) - own and MASK.lower() not in tag)
    return tuple(dict.fromkeys(useful))[:_MAX_TAGS]


def _squashed(text: str) -> str:
    return re.sub(r"[\W_]+", "", text.casefold())


def _digit_runs(text: str) -> list[str]:
    return [str(int(run)) for run in re.findall(r"\d{1,30}", re.sub(r"(?<=\d)[, ](?=\d{3}\b)", "", text))]


def _numbers(text: str) -> set[str]:
    thousands = [f"{number}000" for number in re.findall(r"(?i)(\d+) ?(?:k\b|тыс)", text)]
    return {*_digit_runs(text), *re.findall(r"\d+", text), *thousands}


def _names(fact: str) -> list[str]:
    """Rare words that are capitalized, or part of an identifier, a path or an address."""
    code = " ".join(re.findall(r"`[^`]+`|\w+(?:[_.@]\w+)+", fact))
    # Any word is capitalized at the start, so there only an unknown one that does something counts: "Ida owns…".
    subject = re.match(r"([A-Z][a-z]+)(?<!s)(?:'s| is| has| [a-z]+s)\b", fact)
    inner = re.findall(_LETTERS, fact)[0 if subject and rarity(stem(subject[1])) == 1 else 1 :]
    capitalized = [] if re.search(_GERMAN, fact) else [word for word in inner if not word.islower()]
    return [
        word for word in [*capitalized, *re.findall(_LETTERS, code)] if len(word) > 2 and rarity(stem(word)) > _NAME
    ]


def _is_among(name: str, spelled: set[str]) -> bool:
    """People shorten, inflect and mistype names, and a model writes them out."""
    if name in spelled or not spelled.isdisjoint(look_up("aliases.tsv", name).split()):
        return True
    name, spelled = without_accents(name), set(map(without_accents, spelled))
    is_part = any(name in word or (name.startswith(word) and len(word) > max(2, len(name) / 3)) for word in spelled)
    return is_part or bool(get_close_matches(name, spelled, 1, 0.82))
