"""Which facts are about the person, and follow them into every project. In doubt, a fact stays where it was said."""

import re

from memory_skills.lean import replace
from memory_skills.recall.index import FACTS, Index
from memory_skills.store.facts import Fact, Note, in_scope
from memory_skills.store.layout import Layout
from memory_skills.text.keywords import rarity
from memory_skills.text.words import stem, terms, words

SCOPES = ("project", "user")

_ABOUT_THE_PROJECT = (
    r"(?i)\b(?:(?:this|the|that) (?:\w+ )?(?:project|repo|repository|codebase|service|app|package|module|client|team)"
    r"|here|our|we|us|ours)\b|[\w.-]+/[\w.-]+|\w_\w|\w\.[a-z]{2,4}\b|(?-i:[A-Z]{2,}-\d)"
    r"|проект|репо|здесь|\bу нас|\bнаш|\bмы\b"
    r"|プロジェクト|リポジトリ|うち|项目|我们|프로젝트|projekt|projet|proyecto|\bhier\b"
)
_FIRST_PERSON = (
    r"(?i)\b(?:i|i'm|im|my|me|user|я|меня|мне|мо[йяиё]|ich|mein\w*|je|mon|ma|soy|mi|sou|sono)\b|[\u3005-\ud7a3]"
)
# A rule is the person's own if it says so, is a taste, or is about how to talk to them.
_EVERYWHERE = (
    r"(?i)\b(?:(?:all|every|any)(?: of)?(?: my)? (?:project|repo)\w*)\b|во всех проектах"
    r"|すべてのプロジェクト|所有项目"
)
_PERSONAL = (
    r"(?i)\b(?:i|user)(?:'d| \w+)? (?:prefer|like|love|hate|dislike|switched to)s?\b|\b(?:call|address|talk to) me\b"
    r"|\b(?:answers?|repl(?:y|ies)|respond|explanations?|emojis?|apologi[sz]e)\b"
    r"|предпочита|люблю|отвеча|ответ|好き|嫌い|回答|返事|喜欢|回复|antwort|bevorzug|répond|préfère|respon[dp]|prefi[er]"
)
_OWN_NAME = 0.95


def scoped(note: Fact, layout: Layout, index: Index) -> Fact:
    """In the scope that was asked for, or else in the one that it belongs to."""
    is_general = not note.wanted_scope and layout.user is not None and follows_the_user(note, layout, index)
    scope = note.wanted_scope or ("user" if is_general else "project" if names_the_project(note) else note.scope)
    return in_scope(replace(note, wanted_scope=""), scope)


def follows_the_user(fact: Fact, layout: Layout, index: Index) -> bool:
    if fact.category not in ("identity", "preferences") or f"memory-{fact.category}" in layout.shared:
        return False
    if fact.origin != "user" or fact.speaker or fact.is_unsure:
        return False
    if re.search(_EVERYWHERE, fact.text):
        return True
    own_names = {term for term in terms(layout.root.name) if rarity(term) > 0.7}
    if names_the_project(fact) or not own_names.isdisjoint(terms(fact.text)):
        return False
    if fact.category == "identity":
        return re.search(_FIRST_PERSON, fact.text) is not None
    if not re.search(_PERSONAL, fact.text) or "`" in fact.text:
        return False
    # A name that no word list has, or that the project's facts use, is one of the project's.
    names = [
        word for word in words(fact.text) if rarity(stem(word)) > _OWN_NAME and word.isascii() and word[0].isalpha()
    ]
    known = {term for term, shelf, _ in index.counts(set(map(stem, names))) if shelf == FACTS}
    return not known and not any(word.istitle() and not fact.text.startswith(word) for word in names)


def names_the_project(fact: Fact) -> bool:
    return (
        re.search(_ABOUT_THE_PROJECT, f"{fact.text} {fact.quote}" if isinstance(fact, Note) else fact.text) is not None
    )
