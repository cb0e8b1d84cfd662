"""Taking some wordings out of one store. Every step can be repeated, so a purge that was killed starts over."""

import shutil

from memory_skills.capture.purged import note_purge
from memory_skills.edit.scrubber import Scrubber
from memory_skills.recall.index import Index
from memory_skills.recall.indexing import delete_index, with_index
from memory_skills.recall.recaps import scrub_recaps
from memory_skills.recall.search import STATUSES
from memory_skills.store.change import Change
from memory_skills.store.facts import FORGOTTEN, NO_WORDS, NOTED, PURGED, Fact
from memory_skills.store.files import decode, read_bytes, read_rows, write_atomically, write_rows
from memory_skills.store.git import has_git
from memory_skills.store.history import HID_PURGED
from memory_skills.store.journal import USER, Journal
from memory_skills.store.layout import (
    FORGOTTEN_FILE,
    LEARN_LOCK,
    PENDING_FILE,
    SCRATCH_FILE,
    SOURCES,
    Layout,
    markdown_files,
)
from memory_skills.store.lock import locked
from memory_skills.store.store import Store
from memory_skills.store.upkeep import refresh_descriptions
from memory_skills.text.sentences import own_words, split_sentences


def erase(store: Store, wordings: list[Fact], timeout: float) -> None:
    layout, ids = store.layout, {fact.id for fact in wordings}
    with locked(layout.state / LEARN_LOCK, timeout), store.writing(timeout):
        if said := [fact for fact in wordings if fact.text != NO_WORDS]:
            _scrub(store, with_index(layout, lambda index: _scrubber(index, layout, said)), ids)
            note_purge(layout, said)
        # A line without words hides any copy: in a tracked file, on another machine, in an editor's old buffer.
        change = Change(subject=HID_PURGED)
        for fact_id in sorted(ids):
            change.erase(Fact(fact_id, NO_WORDS, "knowledge"), PURGED)
        store.apply(change)
        delete_index(layout)


def _scrubber(index: Index, layout: Layout, wordings: list[Fact]) -> Scrubber:
    ids = {fact.id for fact in wordings}
    facts = [fact.text for status in STATUSES for fact in index.facts(status) if fact.id not in ids]
    # What is yet to be learned, or may be restored, is spared as a fact is, unless it gives this one away.
    waiting = [fact.text for status in (NOTED, FORGOTTEN) for fact in index.facts(status) if fact.id not in ids]
    queued = (entry.message for entry in Journal(layout).queued())
    said = (own_words(message.content) for message in queued if message and message.role == USER)
    waiting += [sentence for text in said for line in text.splitlines() for sentence in split_sentences(line)]
    strict = Scrubber(wordings, facts)
    return Scrubber(wordings, facts + [text for text in waiting if not strict.reveals_more_than_a_name(text)])


def _scrub(store: Store, scrubber: Scrubber, ids: set[str]) -> None:
    layout = store.layout
    Journal(layout).scrub(lambda message: scrubber.prose(message.content))
    scrub_recaps(layout, scrubber.reveals)
    # Before the tombstone goes that hides the index's copies of those turns.
    delete_index(layout)
    _scrub_sources(layout, ids, scrubber)
    _scrub_files(layout, scrubber)
    refresh_descriptions(store, always=True)
    if has_git() and store.history.is_sound():
        store.history.rewrite(scrubber.document)
    elif has_git():
        store.history.restart()
    _remove_leftovers(layout, scrubber)


def _scrub_files(layout: Layout, scrubber: Scrubber) -> None:
    """The committed copies go first, or the next writer would take the missing line for a person's deletion."""
    committed = [layout.history / name for name in markdown_files(layout.history)]
    for path in [*committed, *map(layout.path, [SCRATCH_FILE, PENDING_FILE, *layout.skill_files(), FORGOTTEN_FILE])]:
        if (data := read_bytes(path)) != (scrubbed := scrubber.document(data)):
            write_atomically(path, scrubbed)


def _scrub_sources(layout: Layout, ids: set[str], scrubber: Scrubber) -> None:
    path = layout.state / SOURCES
    rows = [row for row, _ in read_rows(path) if "quote" in row and row.get("fact") not in ids]
    write_rows(path, [row | {"quote": scrubber.prose(row["quote"]) or "(purged)"} for row in rows])


def _remove_leftovers(layout: Layout, scrubber: Scrubber) -> None:
    for folder in layout.state.glob("damaged-history-*"):
        shutil.rmtree(folder, ignore_errors=True)
    reports = [*layout.state.glob("sessions/*"), *layout.state.glob("*-failure.json"), layout.state / "warnings.json"]
    drafts = [*layout.state.rglob(".*.tmp"), *layout.skills.glob("memory-*/**/.*.tmp")]
    for path in drafts + [path for path in reports if scrubber.reveals(decode(read_bytes(path)))]:
        path.unlink(missing_ok=True)
