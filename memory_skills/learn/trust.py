"""Which of an agent's notes wait for the user's approval."""

import re

from memory_skills.lean import replace
from memory_skills.learn.known import Known
from memory_skills.learn.offline.corrections import compare
from memory_skills.recall.index import Excerpt, Index
from memory_skills.recall.query import parse_query
from memory_skills.recall.ranking import rank_excerpts
from memory_skills.recall.retired import Retired
from memory_skills.store.facts import ACTIVE, PENDING, SUPERSEDED, Fact, Note
from memory_skills.store.journal import USER
from memory_skills.text.sentences import is_rule, is_standing
from memory_skills.text.statements import statement
from memory_skills.text.words import terms

# How an agent words what the user said: "The user prefers ...".
_REPORTING = frozenset(statement("user prefers wants likes asked said").terms)
_CONDITION = r"(?i)\b(?:if|when|unless|only|except|until|while|for|(?<!now )on|in)\b([^,;.]*)"
_PASSING = r"(?i)\b(?:this (?:time|once)|just once|for now|today|right now)\b"
_COMPARISON = r"(?i)\b(?:over|instead|than|to|before|after)\b"


def needs_approval(index: Index, note: Fact, replaced: list[Fact]) -> bool:
    if note.status in (PENDING, SUPERSEDED) or note.origin == "user" or is_vouched_for(note):
        return note.status == PENDING
    sets_rule = note.category == "preferences" or is_rule(note.text)
    overrules_user = any(fact.origin == "user" for fact in replaced)
    return (sets_rule or overrules_user) and not _user_said(index, note.text)


def contradicted(proposal: Fact, known: Known) -> list[Fact]:
    """The facts that could not hold beside it, whenever either was said."""
    others = (fact for fact in known.closest(proposal.text) if fact.status == ACTIVE and fact.text != proposal.text)
    return [fact for fact in others if compare(proposal, replace(fact, time="")).is_plain]


def is_vouched_for(note: Fact) -> bool:
    """A mended command was seen to work, and what the user imports by hand counts as approved."""
    return isinstance(note, Note) and (note.is_command or note.is_imported)


def credited(fact: Fact, replaced: list[Fact]) -> Fact:
    """What replaces the user's word without approval was said by the user, so an agent gains no right to it."""
    return replace(fact, origin="user") if any(old.origin == "user" for old in replaced) else fact


def _user_said(index: Index, text: str) -> bool:
    retired = Retired(index)
    excerpts = (hit.item for hit in rank_excerpts(index, parse_query(index, text, expanded=False), 10, None))
    return any(
        isinstance(said, Excerpt) and said.role == USER and _restates(text, said.text) and not retired.behind(said)
        for said in excerpts
    )


def _restates(claim: str, said: str) -> bool:
    """Whether the claim says no more than the user did: it adds no word, drops no condition and swaps nothing."""
    if said.endswith(("?", "？")) or (is_rule(claim) and not is_rule(said)):
        return False
    ours, theirs = statement(claim), statement(said)
    claimed = [term for term in ours.terms if term not in _REPORTING]
    conditions = set(terms(" ".join(re.findall(_CONDITION, said)))) - _REPORTING
    if not conditions <= set(claimed) <= set(theirs.terms) or ours.is_negative != theirs.is_negative:
        return False
    if re.search(_PASSING, said) or (is_standing(claim) and not is_standing(said)):
        return False
    has_sides = theirs.is_negative or re.search(_COMPARISON, said)
    return not has_sides or claimed == [term for term in theirs.terms if term in claimed]
