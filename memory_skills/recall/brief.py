"""What an agent is told at the start of a session."""

import re
from datetime import date
from itertools import zip_longest

from memory_skills.recall.context import Context, Page
from memory_skills.recall.index import Index
from memory_skills.recall.loader import Session
from memory_skills.recall.recaps import lines_of, read_recaps
from memory_skills.recall.retired import Retired, is_statement
from memory_skills.store.description import listed_keywords
from memory_skills.store.facts import ACTIVE, Fact
from memory_skills.store.layout import CATEGORIES, TRACKED, Layout, skill_file
from memory_skills.store.restated import most_restated
from memory_skills.text.changes import names_a_change
from memory_skills.text.end_dates import end_date
from memory_skills.text.keywords import rarity
from memory_skills.text.words import stem

BRIEF_CHARS = 2500

_MORE = 'more in .agents/skills/ (or run `memskills load "topic"`):'
_SAVING = "no model takes notes here, so save lasting facts yourself:"
_HOW_TO_SAVE = "When a decision is made, or you find a trap or its cause, run: memskills add --agent 'one sentence'"
_FIRST_IDENTITY_FACTS = 3
_RULES = 120
_RESTATED = 4
_ALWAYS = 12
_DIRECTORY_SHARE = 0.15
_EVERY_TIME = r"always|never|every|\ball |\bany |всегда|никогда|必ず|絶対|\bimmer|toujours|siempre"


def brief(
    index: Index, layout: Layout, max_chars: int, today: date, session: Session, *, asks_to_save: bool = False
) -> Context:
    """Pinned facts, identity and standing rules, then what else fits, which file covers what, and the last session."""
    retired, page = Retired(index), Page(max_chars)
    if asks_to_save and _SAVING not in session.sent:
        page.add_line(_SAVING, _HOW_TO_SAVE, key=_SAVING)
    ordered = _ordered(index, layout, retired, max_chars // 30 + 1, today)
    ordered = [fact for fact in ordered if not (session.has(fact) or _has_ended(fact, today))]
    recap = _recap(layout, retired, session)
    # Without a branch to go by, the recap only takes what the facts leave.
    for_recap = min(sum(len(line) + 3 for line in recap), max_chars // 4) if layout.branch else 0
    fits = sum(len(fact.text) + 16 for fact in ordered) + 80 <= page.room - for_recap
    for_directory = 0 if fits or max_chars < 1000 else int(max_chars * _DIRECTORY_SHARE)
    page.room -= for_directory + for_recap
    incomplete = dict.fromkeys(
        fact.category for fact in ordered if page.room < 30 or not (retired.is_overruled(fact) or page.add(fact))
    )
    page.room += for_directory
    share = (page.room - len(_MORE) - 1) // max(len(incomplete), 1) - 1
    for category in incomplete:
        if line := _directory_line(layout, category, share):
            page.add_line(_MORE, line)
    page.room += for_recap
    page.add_recap(recap)
    return page.context()


def _ordered(index: Index, layout: Layout, retired: Retired, limit: int, today: date) -> list[Fact]:
    restated = [
        fact for key in most_restated(layout, today, _RESTATED) for fact in index.with_id(key) if fact.status == ACTIVE
    ]
    # An old rule still holds, however many have been added since.
    limits = dict.fromkeys(CATEGORIES, limit) | {"preferences": max(limit, _RULES)}
    facts = {category: _current(index, retired, category, most) for category, most in limits.items()}
    # People introduce themselves first, so the oldest identity facts are the ones to keep.
    introduction = index.facts(ACTIVE, "identity", 2, oldest_first=True)
    facts["identity"] = list(dict.fromkeys(introduction + facts["identity"]))
    facts["preferences"].sort(key=lambda fact: not _is_for_every_task(fact.text))
    # What may be passing talk, or may have been corrected, comes last.
    weak = [fact for some in facts.values() for fact in some if _is_weak(index, fact) and fact not in introduction[:1]]
    facts = {category: [fact for fact in some if fact not in weak] for category, some in facts.items()}
    who, rest = facts["identity"][:_FIRST_IDENTITY_FACTS], facts["identity"][_FIRST_IDENTITY_FACTS:]
    always = [fact for fact in index.marked_always(_ALWAYS) if fact not in weak]
    ordered = index.pinned() + who + always + facts["preferences"][:4] + restated + facts["preferences"][4:6]
    ordered += _alternating(facts["preferences"][6:], rest)
    ordered += _alternating(facts["lessons"], facts["knowledge"]) + weak
    return [fact for fact in dict.fromkeys(ordered) if fact.id not in retired.hidden]


def _has_ended(fact: Fact, today: date) -> bool:
    end = fact.extra("ends") or end_date(fact.text, fact.date)
    return end < today.isoformat() if end else False


def _recap(layout: Layout, retired: Retired, session: Session) -> list[str]:
    """A heading and its lines. A resumed session has its own past before it."""
    branch = layout.branch
    last = next((recap for recap in read_recaps(layout) if recap.branch == branch), None)
    if not last or (last.session == session.name and not session.cleared):
        return []
    lines = lines_of(last, retired)
    return [f"last session{' on this branch' * bool(last.branch)} ({last.time[:10]}):", *lines] if lines else []


def _current(index: Index, retired: Retired, category: str, limit: int) -> list[Fact]:
    notes = [note for note in retired.notes if note.category == category and is_statement(note)]
    distinct = {
        fact.text: fact for fact in notes + index.facts(ACTIVE, category, limit) if fact.id not in retired.hidden
    }
    return list(distinct.values())


def _is_weak(index: Index, fact: Fact) -> bool:
    is_talk = bool(fact.extra("unsure")) or fact.text.endswith("?")
    return is_talk or any(names_a_change(later.text) for later in index.doubting(fact.id))


def _is_for_every_task(text: str) -> bool:
    """A rule for every task comes before a liking that applies to some."""
    return re.search(_EVERY_TIME, text.lower()) is not None


def _alternating(first: list[Fact], second: list[Fact]) -> list[Fact]:
    return [fact for pair in zip_longest(first, second) for fact in pair if fact]


def _directory_line(layout: Layout, category: str, room: int) -> str:
    names = [prefix + skill_file(category) for prefix in (("", TRACKED) if layout.trusted_tracked_files() else ("",))]
    words = sorted(
        {word: None for name in names for word in listed_keywords(layout.path(name))},
        key=lambda word: -rarity(stem(word)),
    )
    lines = (f"- memory-{category}: {', '.join(words[:count])}" for count in range(min(len(words), 20), 0, -1))
    return next((line for line in lines if len(line) <= room), "")
