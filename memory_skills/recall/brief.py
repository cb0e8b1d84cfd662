"""What an agent is told at the start of a session."""

import re
from datetime import date

from memory_skills.recall.context import Context, Page, Session
from memory_skills.recall.index import FACTS, RULES, Index
from memory_skills.recall.recaps import lines_of, read_recaps
from memory_skills.recall.retired import Retired
from memory_skills.recall.use import last_used, most_restated
from memory_skills.recall.visibility import IN_BRIEF, WITH_FILE, Visibility
from memory_skills.store.facts import ACTIVE, Fact, Section
from memory_skills.store.filenames import CATEGORIES
from memory_skills.store.layout import Layout
from memory_skills.text.changes import names_a_change

BRIEF_CHARS = 2500

_SAVING = "no model takes notes here, so save lasting facts yourself:"
_HOW_TO_SAVE = "When a decision is made, or you find a trap or its cause, run: memskills add --agent 'one sentence'"
_WHO = 2
# Where neither a model nor the user has said what every session needs, rules and identity are the best guess.
_UNJUDGED_SPACING, _FEW_MARKS = {"preferences": 1, "identity": 1.5, "lessons": 8, "knowledge": 8}, 3
_SPACING = {"preferences": 1, "knowledge": 0.6, "lessons": 1.5, "identity": 3}
_RULES = 120
_RESTATED = 4
_ALWAYS = 12
_STANDING_RULES = 3
_EVERY_TIME = r"always|never|every|\ball |\bany |всегда|никогда|必ず|絶対|\bimmer|toujours|siempre"


def brief(
    index: Index, layout: Layout, max_chars: int, today: date, session: Session, *, asks_to_save: bool = False
) -> Context:
    """What is pinned, what every session needs and what had to be repeated; the freshest of the rest; the recap."""
    visibility, page = Visibility(index, layout, today), Page(layout, max_chars)
    if asks_to_save and _SAVING not in session.sent:
        page.add_line(_SAVING, _HOW_TO_SAVE, key=_SAVING)
    ordered = _ordered(index, layout, visibility, max_chars // 30 + 1, today)
    recap = recap_for(layout, visibility.retired, session)
    # Without a branch to go by, the recap only takes what the facts leave.
    for_recap = min(sum(len(line) + 3 for line in recap), max_chars // 4) if layout.read_branch() else 0
    page.room -= for_recap
    left_out = [
        fact
        for fact in ordered
        if not session.has(fact)
        and (page.room < 30 or page.room < len(fact.text) < max_chars // 2 or not page.add(fact))
    ]
    page.room += for_recap
    page.add_recap(recap)
    sizes = index.sizes()
    unread = max(sizes.get(RULES, 0) + sizes.get(FACTS, 0) - len(ordered), 0)
    return page.context(left_out=len(left_out) + unread if left_out else 0)


def _ordered(index: Index, layout: Layout, visibility: Visibility, limit: int, today: date) -> list[Fact]:
    used, pinned, always = last_used(layout), index.pinned(), index.marked_always(_ALWAYS)
    restated = _active(index, most_restated(layout, today, _RESTATED))
    # An old rule still holds, however many have been added since.
    limits = dict.fromkeys(CATEGORIES, limit) | {"preferences": max(limit, _RULES)}
    facts = {category: _current(index, visibility, category, most) for category, most in limits.items()}
    # People introduce themselves first, so the oldest identity facts are the ones to keep.
    who = [*dict.fromkeys(index.facts(ACTIVE, "identity", 2, oldest_first=True) + facts["identity"])][:_WHO]
    rules = [fact for fact in facts["preferences"] if _is_for_every_task(fact.text)][:_STANDING_RULES]
    rest = [fact for some in facts.values() for fact in some] + _active(index, list(used)[-limit:])
    rest.sort(key=lambda fact: (max(fact.date, used.get(fact.id, "")), fact.moment), reverse=True)
    # Each category takes its turns, so that a flood of one does not wash the others out.
    places = {
        fact: (place + 1) * spacing
        for category, spacing in (_SPACING if len(pinned + always) >= _FEW_MARKS else _UNJUDGED_SPACING).items()
        for place, fact in enumerate(fact for fact in dict.fromkeys(rest) if fact.category == category)
    }
    needed = who[:1] + always + who[1:] + rules + restated
    ordered = list(dict.fromkeys(needed + sorted(places, key=places.__getitem__)))[:limit]
    # What may be passing talk, or may have been corrected, comes last.
    ordered.sort(key=lambda fact: fact not in who[:1] and _is_weak(index, fact))
    return [fact for fact in dict.fromkeys(pinned + ordered) if visibility.is_visible(fact, IN_BRIEF)]


def _active(index: Index, ids: list[str]) -> list[Fact]:
    return [
        fact for key in ids for fact in index.with_id(key) if fact.status == ACTIVE and not isinstance(fact, Section)
    ]


def recap_for(layout: Layout, retired: Retired, session: Session) -> list[str]:
    """A heading and its lines. A resumed session has its own past before it."""
    branch = layout.read_branch()
    last = next((recap for recap in read_recaps(layout) if recap.branch == branch), None)
    if not last or (last.session == session.name and not session.cleared):
        return []
    lines = lines_of(last, retired)
    return [f"an earlier session{' on this branch' * bool(last.branch)} ({last.time[:10]}):", *lines] if lines else []


def _current(index: Index, visibility: Visibility, category: str, limit: int) -> list[Fact]:
    """With the notes that are not filed yet, in the place of what they correct."""
    notes = [note for note in visibility.retired.notes if note.category == category]
    notes = [note for note in notes if visibility.is_visible(note, WITH_FILE)]
    facts = [fact for fact in index.facts(ACTIVE, category, limit) if fact.id not in visibility.retired.hidden]
    return list({fact.text: fact for fact in notes + facts}.values())


def _is_weak(index: Index, fact: Fact) -> bool:
    is_talk = fact.is_unsure or fact.text.endswith("?")
    return is_talk or any(names_a_change(later.text) for later in index.doubting(fact.id))


def _is_for_every_task(text: str) -> bool:
    """A rule for every task comes before a liking that applies to some."""
    return re.search(_EVERY_TIME, text.lower()) is not None
