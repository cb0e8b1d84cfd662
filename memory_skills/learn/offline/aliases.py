"""Several names for one thing: well-known ones from a shipped list, and those that the facts themselves give."""

import re

from memory_skills.store.facts import Fact
from memory_skills.text.keywords import rarity
from memory_skills.text.tables import look_up
from memory_skills.text.words import terms, words

_NAME = r"[`\"']?([^\W\d][\w.-]*\w)[`\"']?"
_DEFINITIONS = (
    rf"(?i){_NAME},? \(?(?:aka|a\.k\.a\.|(?:is )?(?:also|sometimes|often) (?:called|known as)|is short for|stands for"
    rf"|is (?:another|our|the old|the new) name for|(?:was|got) renamed(?: to)?) (?:the )?{_NAME}",
    rf"(?i)\bwe (?:also )?call (?:the )?{_NAME}(?: \w+)? (?:just )?{_NAME}[.,]",
)
_SPELLED_OUT = r"((?:[A-Za-z]+ ){2,5})\(([A-Z]{2,5})\)"


def other_names(facts: list[Fact]) -> dict[Fact, list[str]]:
    """For each fact, the names that it lacks for the things that it mentions."""
    given: dict[str, set[str]] = {}
    for one, other in (pair for fact in facts for pair in _defined(fact.text)):
        group = given.get(one, {one}) | given.get(other, {other})
        given |= dict.fromkeys(group, group)
    found = {}
    for fact in facts:
        said = [word.lower() for word in words(fact.text)]
        names = [name for word in said for name in look_up("aliases.tsv", word).split()]
        known = set(terms(" ".join([fact.text, *fact.tags])))
        names += [other for name, group in given.items() if set(terms(name)) <= known for other in sorted(group)]
        if missing := [name for name in dict.fromkeys(names) if not set(terms(name)) <= known]:
            found[fact] = missing
    return found


def _defined(text: str) -> list[tuple[str, str]]:
    pairs = [pair for pattern in _DEFINITIONS for pair in re.findall(pattern, text)]
    for before, short in re.findall(_SPELLED_OUT, text):
        spelled = before.split()[-len(short) :]
        if "".join(word[0] for word in spelled).upper() == short:
            pairs.append((" ".join(spelled), short))
    # "The service, aka Quay" must not make every service Quay.
    telling = [pair for pair in pairs if all(sum(map(rarity, terms(name))) > 0.6 for name in pair)]
    return [(one.lower(), other.lower()) for one, other in telling]
