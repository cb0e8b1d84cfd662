"""Comparing two plain statements by subject and predicate. Where this is sure, it overrules the classifier."""

import re
from functools import lru_cache
from typing import NamedTuple

from memory_skills.learn.offline.clauses import VERBS
from memory_skills.learn.offline.values import values
from memory_skills.text.dates import without_pinned_dates
from memory_skills.text.keywords import topics
from memory_skills.text.words import stem, terms

_SPLIT = re.compile(
    rf"(?i)(?:(?:actually|correction|update|sorry|no)[,:]? )*(.{{1,60}}?)"
    rf"(?: (?:now |still |no longer |also )?(?=(?:{VERBS}|use"
    r"|run|deploy|prefer|live|changed|switched)\b)|は| [—–] )(.+)"
)
# Words that announce a change or link a subject to its value, and say nothing of either.
_LIGHT = frozenset(
    terms(
        "actually correction update longer anymore instead move change switch slip push bump raise lower postpone set"
    )
    + terms("use run listen live go take start ship happen schedule due held back new called named")
)
_ONE_HOLDER = frozenset(terms("owns leads maintains manages handles owner lead maintainer manager"))
_NEGATION = re.compile(r"(?i)\b(?:not|never|no longer|stopped)\b|n['’]t\b")
_ADDING = re.compile(r"(?i)\b(?:also|too|as well|another|second)\b|にも")
_MAX_TERMS = 8


class _Frame(NamedTuple):
    subject: frozenset[str]
    predicate: frozenset[str]  # without its values
    values: dict[str, frozenset[str]]
    is_copula: bool


@lru_cache(maxsize=4096)
def _frame(text: str) -> _Frame | None:
    text = without_pinned_dates(text).rstrip(".。")
    found = _SPLIT.fullmatch(text)
    if not found or len(terms(text)) > _MAX_TERMS or re.search(r"[,;.?] ", found[1]):
        return None
    # A lone capital tells "Service A" from "Service B".
    subject = frozenset([*terms(found[1]), *re.findall(r"(?<= )[A-Z]\b", found[1])])
    stated = values(found[2])
    in_values = set(terms(" ".join(value for some in stated.values() for value in some)))
    predicate = frozenset(term for term in terms(found[2]) if not term[0].isdigit()) - in_values - _LIGHT
    return _Frame(subject, predicate, stated, re.match(r"(?:is|are) ", found[2]) is not None)


def replaces(old: str, new: str, *, names_a_change: bool) -> bool | None:
    """None where the frames do not settle it."""
    if _is_reversal(old, new):
        return True
    before, after = _frame(old), _frame(new)
    if not before or not after or _ADDING.search(new):
        return None
    if before.subject - after.subject and after.subject - before.subject:
        return _of_different_subjects(before, after)
    is_same_subject = before.subject == after.subject or (names_a_change and len(before.subject & after.subject) > 1)
    if not is_same_subject:
        return None
    lost, gained = before.predicate - after.predicate, after.predicate - before.predicate
    if any(kind in after.values and after.values[kind] - was for kind, was in before.values.items()):
        is_same_attribute = not gained and (not lost or names_a_change)
        return True if is_same_attribute and (before.subject or before.predicate) else None
    is_swap = len(lost) == 1 and 0 < len(gained) <= 2 and not before.values and not after.values
    is_copula = before.is_copula and after.is_copula and bool(before.subject)
    if is_swap and (
        (_are_of_a_kind(lost, gained) and (names_a_change or is_copula))
        or (is_copula and names_a_change and _ends_in_name(old, new))
    ):
        return True
    return None


def _of_different_subjects(before: _Frame, after: _Frame) -> bool | None:
    is_same_claim = before.predicate == after.predicate and before.values == after.values
    if is_same_claim and before.predicate & _ONE_HOLDER and not before.subject & after.subject:
        return True  # the job has changed hands
    # "The billing service" and "the search service" are two things, however alike the rest is.
    is_twin = len(before.subject ^ after.subject) == 2 and 1 < len(before.subject) <= 5
    return False if is_twin else None


def _is_reversal(old: str, new: str) -> bool:
    """One denies just what the other says."""
    if bool(_NEGATION.search(old)) == bool(_NEGATION.search(new)):
        return False
    said, denied = (set(terms(without_pinned_dates(text))) - _LIGHT - {stem("stopped")} for text in (old, new))
    is_lifted = re.search(r"(?i)no longer|any ?more|stopped", new) is not None
    return bool(denied) and (said == denied or (is_lifted and denied <= said and len(said) <= len(denied) + 2))


def _are_of_a_kind(lost: frozenset[str], gained: frozenset[str]) -> bool:
    was, now = ({topic for term in some for topic in topics(term)} for some in (lost, gained))
    return bool(was & now)


def _ends_in_name(*texts: str) -> bool:
    return all(text.rpartition(" ")[2][:1].isupper() for text in texts)
