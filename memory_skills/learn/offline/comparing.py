"""How a note bears on a fact. A wrong correction hides a true fact, so only a plain one counts."""

import re

from memory_skills.learn.known import is_later
from memory_skills.learn.offline import frames
from memory_skills.learn.offline.relations import announces_change, relation, says_nothing_new, statement
from memory_skills.store.facts import Fact
from memory_skills.text.changes import names_a_change
from memory_skills.text.keywords import rarity
from memory_skills.text.words import stem

SAME, CORRECTS, MAY_CORRECT, APART = "same", "corrects", "may correct", "apart"

_PLAIN, _DOUBTED, _SAME = 0.5, 0.05, 0.6
# "This package" is whichever one was open at the time.
_POINTING = re.compile(r"(?i)\b(?:this|that|these) (?!project|repo|is|was)\w|\bhere\b")


def compare(note: Fact, fact: Fact) -> str:
    old, new = (_said(note), _said(fact)) if is_later(fact, note) else (_said(fact), _said(note))
    if frames.is_reversal(old, new) and not _POINTING.match(new):
        return CORRECTS
    # Its tags hold the words by which the subject was known before the last correction.
    known_as = [tag for tag in fact.tags if fact.replaces and stem(tag) in statement(note.text).terms]
    odds = max((relation(text, new) for text in {old, " ".join([*known_as, old])}), key=lambda odds: odds["replaces"])
    if odds["same"] > _SAME and _adds_nothing(fact.text, note.text):
        return SAME
    is_announced = names_a_change(new) or announces_change(new) > 0.7
    by_frames = frames.replaces(old, new, names_a_change=names_a_change(new))
    if by_frames is False:
        return APART
    if (by_frames and (is_announced or not _POINTING.search(new))) or (is_announced and odds["replaces"] > _PLAIN):
        return CORRECTS
    return MAY_CORRECT if by_frames or odds["replaces"] > _DOUBTED else APART


def _said(fact: Fact) -> str:
    return fact.text.removeprefix(f"{fact.extra('speaker')}: ")


def _adds_nothing(old: str, new: str) -> bool:
    """A wrong merge loses the note, while a missed one only repeats it."""
    before, after = set(statement(old).terms), set(statement(new).terms)
    is_swap = bool(before - after and after - before) and (names_a_change(new) or max(map(rarity, after - before)) > 0.5)
    return says_nothing_new(old, new) and not is_swap and len(before & after) >= 0.75 * len(after)
