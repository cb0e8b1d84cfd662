"""Which of an agent's notes wait for the user's approval."""

from memory_skills.capture.messages import USER
from memory_skills.learn.relations import statement
from memory_skills.recall.index import Excerpt, Index
from memory_skills.recall.query import parse_query
from memory_skills.recall.ranking import rank_excerpts
from memory_skills.store.facts import Fact
from memory_skills.text.sentences import is_rule

# How an agent words what the user said: "The user prefers ...".
_REPORTING = frozenset(statement("user prefers wants likes asked said").terms)


def needs_approval(index: Index, note: Fact, replaced: list[Fact]) -> bool:
    if note.origin == "user" or note.extra("command"):
        return False
    sets_rule = note.category == "preferences" or is_rule(note.text)
    overrules_user = any(fact.origin == "user" for fact in replaced)
    return (sets_rule or overrules_user) and not _user_said(index, note.text)


def _user_said(index: Index, text: str) -> bool:
    claim = statement(text)
    for hit in rank_excerpts(index, parse_query(index, text, expanded=False), 10, None):
        if isinstance(hit.item, Excerpt) and hit.item.role == USER and not hit.item.text.endswith("?"):
            said = statement(hit.item.text)
            is_as_general = is_rule(hit.item.text) or not is_rule(text)
            if (
                set(claim.terms) - _REPORTING <= set(said.terms)
                and claim.is_negative == said.is_negative
                and is_as_general
            ):
                return True
    return False
