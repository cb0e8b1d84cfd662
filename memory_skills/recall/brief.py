"""What an agent is told at the start of a session."""

from itertools import zip_longest

from memory_skills.recall.index import Index
from memory_skills.recall.loader import Session
from memory_skills.recall.page import Context, Page
from memory_skills.recall.retired import Retired, is_statement
from memory_skills.store.description import listed_keywords
from memory_skills.store.facts import ACTIVE, Fact
from memory_skills.store.layout import CATEGORIES, Layout, skill_file
from memory_skills.text.changes import names_a_change
from memory_skills.text.keywords import rarity
from memory_skills.text.words import stem

BRIEF_CHARS = 2500

_MORE = 'more in .agents/skills/ (or run `memskills load "topic"`):'
_FIRST_IDENTITY_FACTS = 3
_DIRECTORY_SHARE = 0.15
_EVERY_TIME = (
    "always",
    "never",
    "every",
    "all ",
    "any ",
    "всегда",
    "никогда",
    "必ず",
    "絶対",
    "immer",
    "toujours",
    "siempre",
)


def brief(index: Index, layout: Layout, max_chars: int, session: Session) -> Context:
    """Identity and standing rules, then what else fits, then which file covers what."""
    retired, page = Retired(index), Page(max_chars)
    limit = max_chars // 30 + 1
    facts = {category: _current(index, retired, category, limit) for category in CATEGORIES}
    # People introduce themselves first, so the oldest identity facts are the ones to keep.
    introduction = [
        fact for fact in index.facts(ACTIVE, "identity", 2, oldest_first=True) if fact.id not in retired.hidden
    ]
    facts["identity"] = list(dict.fromkeys(introduction + facts["identity"]))
    facts["preferences"].sort(key=lambda fact: not _is_standing(fact.text))
    # What may be passing talk, or may have been corrected, comes last.
    weak = [fact for some in facts.values() for fact in some if _is_weak(index, fact) and fact not in introduction[:1]]
    facts = {category: [fact for fact in some if fact not in weak] for category, some in facts.items()}
    who, rest = facts["identity"][:_FIRST_IDENTITY_FACTS], facts["identity"][_FIRST_IDENTITY_FACTS:]
    ordered = who + facts["preferences"][:6] + _alternating(facts["preferences"][6:], rest)
    ordered += _alternating(facts["lessons"], facts["knowledge"]) + weak
    ordered = [fact for fact in ordered if not session.has(fact)]
    fits = sum(len(fact.text) + 16 for fact in ordered) + 80 <= page.room
    reserved = 0 if fits or max_chars < 1000 else int(max_chars * _DIRECTORY_SHARE)
    page.room -= reserved
    incomplete = dict.fromkeys(fact.category for fact in ordered if not page.add(fact))
    page.room += reserved
    share = (page.room - len(_MORE) - 1) // max(len(incomplete), 1) - 1
    for category in incomplete:
        if line := _directory_line(layout, category, share):
            page.add_line(_MORE, line)
    return page.context()


def _current(index: Index, retired: Retired, category: str, limit: int) -> list[Fact]:
    notes = [note for note in retired.notes if note.category == category and is_statement(note)]
    distinct = {
        fact.text: fact for fact in notes + index.facts(ACTIVE, category, limit) if fact.id not in retired.hidden
    }
    return list(distinct.values())


def _is_weak(index: Index, fact: Fact) -> bool:
    return bool(fact.extra("unsure")) or any(names_a_change(later.text) for later in index.doubting(fact.id))


def _is_standing(text: str) -> bool:
    """A rule for every task comes before a liking that applies to some."""
    return any(word in text.lower() for word in _EVERY_TIME)


def _alternating(first: list[Fact], second: list[Fact]) -> list[Fact]:
    return [fact for pair in zip_longest(first, second) for fact in pair if fact]


def _directory_line(layout: Layout, category: str, room: int) -> str:
    words = sorted(listed_keywords(layout.path(skill_file(category))), key=lambda word: -rarity(stem(word)))
    lines = (f"- memory-{category}: {', '.join(words[:count])}" for count in range(min(len(words), 20), 0, -1))
    return next((line for line in lines if len(line) <= room), "")
