"""Every fact meets its nearest neighbours: plain repeats merge, plain contradictions end, and names are added."""

import re
from collections.abc import Iterator

from memory_skills.lean import replace
from memory_skills.learn.engine import Progress
from memory_skills.learn.known import Known
from memory_skills.learn.offline.corrections import Bearing, compare
from memory_skills.learn.operations import Add, Operation, Revise
from memory_skills.store.facts import ACTIVE, MAX_TAGS, Fact
from memory_skills.text.keywords import rarity, unguessed_tags
from memory_skills.text.statements import says_nothing_new, statement
from memory_skills.text.tables import look_up
from memory_skills.text.words import terms, words

_NEIGHBOURS = 5
_COVERED, _RELATED = 0.8, 0.3

Names = dict[str, list[str]]  # by a fact's id: the names that it lacks for what it mentions

_NAME = r"[`\"']?([^\W\d][\w.-]*\w)[`\"']?"
_DEFINITIONS = (
    rf"(?i){_NAME},? \(?(?:aka|a\.k\.a\.|(?:is )?(?:also|sometimes|often) (?:called|known as)|is short for|stands for"
    rf"|is (?:another|our|the old|the new) name for|(?:was|got) renamed(?: to)?) (?:the )?{_NAME}",
    rf"(?i)\bwe (?:also )?call (?:the )?{_NAME}(?: \w+)? (?:just )?{_NAME}[.,]",
)
_SPELLED_OUT = r"((?:[A-Za-z]+ ){2,5})\(([A-Z]{2,5})\)"


def tidy_all(known: Known, progress: Progress) -> Iterator[Operation]:
    facts = known.active(limit=10**6)
    names = {fact.id: some for fact, some in other_names(facts).items()}
    order = {fact.id: place for place, fact in enumerate(sorted(facts, key=lambda fact: -fact.moment))}
    for done, fact in enumerate(facts, 1):
        for other in known.closest(" ".join([fact.text, *names.get(fact.id, [])]), count=_NEIGHBOURS):
            newer, older = known.current(fact), known.current(other)
            is_comparable = (older.scope, older.speaker) == (newer.scope, newer.speaker)
            if is_comparable and newer.status == older.status == ACTIVE and order[older.id] > order[newer.id]:
                yield from _settled(older, newer, names)
        progress("Tidying", done, len(facts))
    for fact in (known.current(fact) for fact in facts if fact.tags or fact.id in names):
        tags = tuple(dict.fromkeys([*unguessed_tags(fact.text, fact.tags), *names.get(fact.id, [])]))[:MAX_TAGS]
        if fact.status == ACTIVE and tags != fact.tags and not fact.is_tracked:
            yield Revise((fact,), (Add(replace(fact, tags=tags)),))


def _settled(older: Fact, newer: Fact, names: Names) -> Iterator[Revise]:
    # Of two wordings, a pinned one, the user's and then the fuller one stays.
    pairs = sorted(
        [(newer, older), (older, newer)], key=lambda p: (not p[0].is_pinned, p[0].origin != "user", -len(p[0].text))
    )
    for kept, lesser in pairs:
        if not lesser.is_pinned and _is_repeat(lesser, kept, names):
            tags = tuple(dict.fromkeys(kept.tags + lesser.tags))[:MAX_TAGS]
            yield Revise((lesser, kept), (Add(replace(kept, tags=tags)),), is_merge=True)
            return
    is_related = max(_share(older, newer, names), _share(newer, older, names)) >= _RELATED
    may_overrule = newer.moment > older.moment and not older.is_pinned and newer.origin in ("user", older.origin)
    if is_related and may_overrule and compare(newer, older) == Bearing(corrects=1, is_plain=True):
        yield Revise((older, newer), (Add(newer),))


def _share(fact: Fact, within: Fact, names: Names) -> float:
    said = set(statement(fact.text).terms)
    return sum(map(rarity, said & _words(within, names))) / (sum(map(rarity, said)) or 1)


def _words(fact: Fact, names: Names) -> set[str]:
    return set(terms(" ".join([fact.text, *names.get(fact.id, [])])))


def _is_repeat(lesser: Fact, kept: Fact, names: Names) -> bool:
    """No name, number or negation is lost, and nothing is turned around, as in "tabs over spaces"."""
    own, words = statement(lesser.text).terms, _words(kept, names)
    shared = [term for term in statement(kept.text).terms if term in own]
    is_in_order = shared == [term for term in own if term in shared]
    loses_word = any(rarity(term) > 0.6 for term in set(own) - words)
    others = " ".join(name.title() for name in names.get(kept.id, []))
    is_whole = _share(lesser, kept, names) >= _COVERED and says_nothing_new(f"{kept.text} {others}", lesser.text)
    return is_in_order and not loses_word and is_whole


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
