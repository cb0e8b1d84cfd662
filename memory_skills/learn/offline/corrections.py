"""How a note bears on a fact. A wrong correction hides a true fact, so only a plain one counts."""

import re
from dataclasses import dataclass

from memory_skills.learn.known import is_later
from memory_skills.learn.offline import frames
from memory_skills.learn.offline.relations import announces_change, relation
from memory_skills.store.facts import Fact
from memory_skills.text.attributes import same_attribute
from memory_skills.text.changes import names_a_change
from memory_skills.text.keywords import rarity
from memory_skills.text.statements import says_nothing_new, statement
from memory_skills.text.words import stem


@dataclass(frozen=True)
class Bearing:
    is_same: bool = False
    corrects: float = 0  # the odds; 1 where it is plain from the sentences' form
    is_plain: bool = False  # also: a change is announced, on the same matter, and the odds are fair

    @property
    def is_doubted(self) -> bool:
        return self.corrects > _POSSIBLE


_FAIR, _POSSIBLE, _SAME = 0.3, 0.1, 0.6
# "This package" is whichever one was open at the time.
_POINTING = re.compile(r"(?i)\b(?:this|that|these) (?!project|repo|is|was)\w|\bhere\b")


def compare(note: Fact, fact: Fact) -> Bearing:
    old, new = (_said(note), _said(fact)) if is_later(fact, note) else (_said(fact), _said(note))
    is_named = names_a_change(new)
    is_announced = is_named or announces_change(new) > 0.8
    if (
        statement(old).numbers
        and statement(new).numbers
        and frames.is_of_another_kind(f"{old} {' '.join(fact.tags)}", new)
    ):
        return Bearing(corrects=min(relation(old, new)["replaces"], _FAIR))
    if frames.denies_something_else(old, new) and not frames.is_reversal(old, new):
        return Bearing()
    by_frames = frames.is_reversal(old, new) or frames.replaces(old, new, names_a_change=is_named)
    if by_frames:
        return Bearing(corrects=1, is_plain=is_named or not _POINTING.search(new))
    # Its tags hold the words by which the subject was known before the last correction.
    known_as = " ".join([*(tag for tag in fact.tags if fact.replaces and stem(tag) in statement(new).terms), old])
    odds = max((relation(text, new) for text in {old, known_as}), key=lambda odds: odds["replaces"])
    if odds["same"] > _SAME and _adds_nothing(fact.text, note.text):
        return Bearing(is_same=True)
    corrects = 0 if by_frames is False or _are_twins(old, new) else odds["replaces"]
    return Bearing(False, corrects, is_announced and corrects > _FAIR and _is_on_one_matter(known_as, new))


def _are_twins(old: str, new: str) -> bool:
    """Each gives a number for something with a name of its own: two queues, not one that has changed."""
    before, after = statement(old), statement(new)
    was, now = ({term for term in each.terms if _is_name(term)} for each in (before, after))
    is_alike = len(set(before.terms) & set(after.terms)) > 1
    return bool(before.numbers and after.numbers and was and now) and was.isdisjoint(now) and is_alike


def _is_name(term: str) -> bool:
    """Word frequencies are English, so a word in another script always looks rare."""
    return term.isascii() and term.isalpha() and rarity(term) == 1


def _is_on_one_matter(old: str, new: str) -> bool:
    """More than a name in common: much is true of one person."""
    shared = set(statement(old).terms) & set(statement(new).terms) - statement(old).names - statement(new).names
    return any(rarity(term) > 0.45 for term in shared) or same_attribute(old, new) > 0.3


def _said(fact: Fact) -> str:
    return fact.text.removeprefix(f"{fact.extra('speaker')}: ")


def _adds_nothing(old: str, new: str) -> bool:
    """A wrong merge loses the note, while a missed one only repeats it."""
    before, after = set(statement(old).terms), set(statement(new).terms)
    is_swap = bool(before - after and after - before) and (
        names_a_change(new) or max(map(rarity, after - before)) > 0.5
    )
    return says_nothing_new(old, new) and not is_swap and len(before & after) >= 0.75 * len(after)
