"""A correction that names only the new value: "that's wrong, it's port 9000"."""

import re

from memory_skills.learn.offline.values import values
from memory_skills.store.facts import ACTIVE, Fact
from memory_skills.text.dates import without_pinned_dates
from memory_skills.text.keywords import rarity, topics
from memory_skills.text.words import stem, terms, words

_OBJECTION = re.compile(
    r"(?i)\W*(?:(?:no|nope|sorry|wait|actually)\W+)*(?:that(?:'s|’s|s| is| was)|you(?:'re| are)|this is)? ?"
    r"(?:wrong|incorrect|outdated|out of date|not (?:right|correct|true))\W+(?:actually,? )?"
    r"(?:it(?:'s|’s|s| is| should be)|they(?:'re| are)) (?:actually |now |on |in |at )*(.{1,60}?)(?: now)?[.!]?"
)
_MAX_TERMS = 4


def bare_correction(text: str) -> str:
    """What the speaker says it is, or empty."""
    found = _OBJECTION.fullmatch(text.strip())
    return found[1] if found and 0 < len(terms(found[1])) <= _MAX_TERMS else ""


def targets(correction: str, about: str, related: list[Fact]) -> dict[Fact, str]:
    """The facts that it may mean, each with its corrected wording. `about` is what was said just before."""
    new, _, old = correction.partition(" not ")
    new = new.rstrip(", ")
    label = {term for term in terms(f"{new} {old}") if term.isalpha()} - set(terms(" ".join(_stated(new))))
    fitting = {}
    for fact in (fact for fact in dict.fromkeys(related) if fact.status == ACTIVE):
        said = set(terms(fact.text))
        is_named = (label and label <= said) or (old and set(terms(old)) <= said)
        if (wording := _corrected(fact.text, new, old)) and (is_named or _overlap(about, fact, label) > 0):
            fitting[fact] = wording
    scores = {fact: _overlap(about, fact, label) for fact in fitting}
    return {fact: wording for fact, wording in fitting.items() if scores[fact] >= 0.75 * max(scores.values())}


def _stated(text: str) -> list[str]:
    return [value for some in values(text).values() for value in some]


def _overlap(about: str, fact: Fact, label: set[str]) -> float:
    return sum(rarity(term) for term in set(terms(about)) & set(terms(fact.text)) - label if rarity(term) > 0.5)


def _corrected(text: str, new: str, old: str) -> str:
    """With the one value or name of the same kind replaced. Empty if there is none, or more than one."""
    text = without_pinned_dates(text)
    had, given = values(text), values(new)
    swaps = [(was, min(given[kind])) for kind in given for was in had.get(kind, ()) if was not in given[kind]]
    if not given:
        kinds = {topic for term in terms(new) for topic in topics(term)}
        swaps = [(word, new) for word in dict.fromkeys(words(text)) if kinds.intersection(topics(stem(word)))]
    if old and re.search(rf"(?i)\b{re.escape(old)}\b", text):
        swaps = [swap for swap in swaps if swap[0].lower() in old.lower()] or [(old, new)]
    if len(swaps) != 1:
        return ""
    was, now = swaps[0]
    spelled = re.search(f"(?i){re.escape(now)}", new)
    return re.sub(rf"(?i)(?<!\w){re.escape(was)}(?!\w)", lambda _: spelled[0] if spelled else now, text, count=1)
