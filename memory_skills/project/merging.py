"""Making one memory of two that served the same project."""

from memory_skills.store.change import Change
from memory_skills.store.files import append_rows, read_bytes, read_rows
from memory_skills.store.journal import Journal
from memory_skills.store.layout import FORGOTTEN_FILE, PENDING_FILE, SCRATCH_FILE, SOURCES, Layout
from memory_skills.store.markdown import MarkdownFile
from memory_skills.store.moving import remove_state, undisturbed
from memory_skills.store.store import Store
from memory_skills.store.team.merging import merged_files


def take_in(layout: Layout, other: Layout, timeout: float) -> None:
    """Its facts, notes, quotes and turns, as one commit. It is removed, since no purge would reach it."""
    store = Store(layout)
    other.check_format()
    with undisturbed(other, timeout), store.writing(timeout):
        ours, theirs = _files(layout), _files(other)
        change = Change(subject="Take in another memory of this project")
        change.sources = [row for row, _ in read_rows(other.state / SOURCES) if row]
        change.rewrites = {
            name: [ours.get(name, b"").decode("latin-1"), data.decode("latin-1")]
            for name, data in merged_files({}, ours, theirs).items()
            if data != ours.get(name, b"")
        }
        if notes := MarkdownFile.read(other.path(SCRATCH_FILE)).bullets():
            change.add[SCRATCH_FILE] = notes
        store.apply(change)
        append_rows(layout.state / "purged.jsonl", [row for row, _ in read_rows(other.state / "purged.jsonl") if row])
        _add_turns(Journal(layout), Journal(other), timeout)
        (other.state / "format").unlink()
    remove_state(other.state)


def _files(layout: Layout) -> dict[str, bytes]:
    return {name: read_bytes(layout.path(name)) for name in (*layout.skill_files(), PENDING_FILE, FORGOTTEN_FILE)}


def _add_turns(journal: Journal, other: Journal, timeout: float) -> None:
    queued = {entry.message for entry in other.queued()}
    turns = [entry.message for entry in other.read({}) if entry.message]
    with journal.locked(timeout):
        known = {entry.message for entry in journal.read({})}
        journal.append([turn for turn in turns if turn not in known])
        learned = set(turns) - queued
        journal.mark_summarized([entry for entry in journal.queued() if entry.message in learned])
