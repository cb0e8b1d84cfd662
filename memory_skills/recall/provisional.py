"""What a hook indexes of large layered files. Which copy of each fact counts takes them all, and so the worker."""

from memory_skills.recall.index import Index
from memory_skills.store.facts import FORGOTTEN, SUPERSEDED, Fact
from memory_skills.store.filenames import PENDING_FILE, SCRATCH_FILE, TRACKED, is_document
from memory_skills.store.layout import Layout
from memory_skills.store.markdown import MarkdownFile
from memory_skills.store.team.overlay import facts_in

_STAGES = {SUPERSEDED: 1, FORGOTTEN: 2}


def plain_changes(index: Index, layout: Layout, names: list[str], existing: set[str]) -> tuple[set[int], list[Fact]]:
    """The documents to remove and the facts to add: lines that went, that are new, or that retire a fact."""
    gone: set[int] = set()
    unindexed: list[Fact] = []
    for name in names:
        lines = _lines(layout, name) if name in existing else {}
        indexed = dict(index.db.execute("SELECT bullet, doc FROM facts WHERE file = ?", (name,)))
        gone.update(doc for bullet, doc in indexed.items() if bullet not in lines)
        unindexed += [fact for bullet, fact in lines.items() if bullet not in indexed]
    new: dict[str, Fact] = {}
    for fact in sorted(unindexed, key=lambda fact: -_STAGES.get(fact.status, 0)):
        # A line that left the repository's files does not let its private copy in: a teammate may have deleted it.
        copies = {
            doc: _STAGES.get(status, 0)
            for doc, status, file in index.db.execute("SELECT doc, status, file FROM facts WHERE id = ?", (fact.id,))
            if file not in (SCRATCH_FILE, PENDING_FILE)
            and (doc not in gone or (file.startswith(TRACKED) and not fact.is_tracked))
        }
        if fact.id not in new and _STAGES.get(fact.status, 0) > max(copies.values(), default=-1):
            gone.update(copies)
            new[fact.id] = fact
    return gone, list(new.values())


def _lines(layout: Layout, name: str) -> dict[str, Fact]:
    led_in = {} if is_document(name) else MarkdownFile.read(layout.path(name)).led_in(name)
    return {fact.bullet: fact for fact in facts_in(layout, name)} | led_in
