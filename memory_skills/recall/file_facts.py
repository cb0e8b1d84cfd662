"""What an agent is told about the code in its hands: the facts of a file it has opened, and those that have lapsed."""

from collections.abc import Iterable
from datetime import date

from memory_skills.recall.code.notes import FILE, FOLDER, is_checked, look_up
from memory_skills.recall.context import LEADING_FACTS, Context, Page, Session
from memory_skills.recall.index import Index
from memory_skills.recall.use import note_used
from memory_skills.recall.visibility import WITH_FILE, Visibility
from memory_skills.store.facts import ACTIVE, Fact
from memory_skills.store.filenames import CATEGORIES
from memory_skills.store.layout import Layout
from memory_skills.text.code_names import PATH, names_in

FILE_CHARS = 800

_NEWEST = 30  # of each category
_MAX_IDS = 100


def load_for_files(index: Index, layout: Layout, keys: list[str], session: Session) -> Context:
    """Its ids include those that the session has in another way, so that the next call can end early."""
    table = look_up(layout, keys)
    for key, fact_id in [] if is_checked(layout) else _unchecked(index):
        table.get(key, []).append(fact_id)
    ids = [each for each in dict.fromkeys(each for key in keys for each in table[key]) if each not in session.sent]
    facts = _visible(index, layout, ids[:_MAX_IDS])
    known = [fact.id for fact in facts if session.has(fact) or session.saw(fact)]
    context = _page_of(layout, [fact for fact in facts if fact.id not in known])
    note_used(layout, list(context.ids[:LEADING_FACTS]), date.today())
    return context._replace(ids=(*context.ids, *known))


def load_lapsed(index: Index, layout: Layout, ids: Iterable[str]) -> Context:
    """For facts that were sent before the check found their code gone."""
    return _page_of(layout, _visible(index, layout, ids))


def _unchecked(index: Index) -> list[tuple[str, str]]:
    """A fact that was just typed or added is found by the paths in it, before the worker has seen it."""
    facts = [fact for category in CATEGORIES for fact in index.facts(ACTIVE, category, _NEWEST)]
    paths = ((name, fact.id) for fact in facts for kind, name in names_in(fact.text) if kind == PATH)
    return [(kind + path, fact_id) for path, fact_id in paths for kind in (FILE, FOLDER)]


def _visible(index: Index, layout: Layout, ids: Iterable[str]) -> list[Fact]:
    """The lookup may be older than a correction."""
    visibility = Visibility(index, layout)
    return [fact for key in ids for fact in index.with_id(key)[:1] if visibility.is_visible(fact, WITH_FILE)]


def _page_of(layout: Layout, facts: list[Fact]) -> Context:
    page = Page(layout, FILE_CHARS)
    return page.context(left_out=sum(not page.add(fact) for fact in facts))
