"""`forget --purge`: taking a fact's text out of every file of ours."""

import shutil
from dataclasses import dataclass

from memory_skills.capture.journal import Journal
from memory_skills.capture.purged import note_purge
from memory_skills.edit.lookup import find
from memory_skills.edit.scrubber import Scrubber
from memory_skills.errors import NotFoundError
from memory_skills.recall.index import Index
from memory_skills.recall.indexing import delete_index, with_index
from memory_skills.recall.recaps import RECAPS
from memory_skills.recall.search import STATUSES
from memory_skills.store.change import Change
from memory_skills.store.facts import FORGOTTEN, Fact, ancestors, parse_bullet
from memory_skills.store.files import read_bytes, read_rows, write_atomically, write_rows
from memory_skills.store.git import has_git, project_git
from memory_skills.store.history import History
from memory_skills.store.layout import (
    FORGOTTEN_FILE,
    LEARN_LOCK,
    PENDING_FILE,
    SCRATCH_FILE,
    SOURCES,
    Layout,
    is_document,
    markdown_files,
)
from memory_skills.store.lock import locked
from memory_skills.store.markdown import MarkdownFile
from memory_skills.store.settings import saved_settings
from memory_skills.store.store import LOCK_SECONDS, Store
from memory_skills.store.upkeep import refresh_descriptions
from memory_skills.text.plain import one_line
from memory_skills.text.secrets import redact
from memory_skills.text.words import terms

# Searching all of a large project's history would take minutes.
_PROSE_FILES = ("*.md", "*.mdc", "*.txt", "*.rst", "*.jsonl")


@dataclass(frozen=True)
class Purged:
    fact: Fact
    elsewhere: list[str]  # places that were left alone, and may still hold the text


def purge(store: Store, wanted: str | Fact) -> Purged:
    layout = store.layout
    with locked(layout.state / LEARN_LOCK, LOCK_SECONDS), store.writing():
        fact = with_index(layout, lambda index: _find(index, wanted))
        elsewhere = []
        # It may have been moved here from the user's store, whose history then has it too.
        if layout.user and (fact.scope == "user" or History(layout.user).mentions(fact.id)):
            user = Store(layout.user)
            with locked(user.layout.state / LEARN_LOCK, LOCK_SECONDS), user.writing():
                elsewhere = _erase(user, fact)
        places = _erase(store, fact) + elsewhere
    return Purged(fact, [*dict.fromkeys(places), *_outside_the_memory(layout, fact)])


def _erase(store: Store, fact: Fact) -> list[str]:
    """From one store, whose locks the caller holds. Returns the places in it that may still have the text."""
    layout = store.layout
    facts = with_index(layout, lambda index: [f for status in STATUSES for f in index.facts(status)])
    others = [other for other in facts if other.text != fact.text]
    # A shared fact gets a new id when it is pinned or moved.
    ids = {fact.id, *(other.id for other in facts if other.text == fact.text)}
    wordings = _wordings(store, fact)
    scrubber = Scrubber(wordings, others)
    note_purge(layout, wordings)
    Journal(layout).scrub(lambda message: scrubber.prose(message.content))
    _scrub_sources(layout, fact, scrubber)
    _remove_leftovers(layout)
    if has_git():
        store.history.rewrite(scrubber.document)
    # The fact's own line goes last: until then, a purge that was interrupted can be run again.
    _scrub_files(layout, scrubber)
    refresh_descriptions(store, always=True)
    remote = saved_settings(layout).get("remote")
    if (tracked := _tracked_files_with(layout, ids)) or remote:
        _hide_copies(store, ids, fact.category)
    delete_index(layout)
    earlier = ancestors(fact, {other.id: other.replaces for other in facts})
    places = [
        f"{layout.path(name)}, which the repository tracks. `consolidate` takes the line out." for name in tracked
    ]
    places += [f"The fact {other.id}, an earlier version. Purge that too." for other in others if other.id in earlier]
    places += [f"The fact {other.id}, which repeats it." for other in others if fact.text in other.text]
    places += [f"The history at {redact(remote)}, and on the machines that sync with it."] if remote else []
    return places


def _find(index: Index, wanted: str | Fact) -> Fact:
    """Even if it was forgotten."""
    if isinstance(wanted, Fact) and wanted.status != FORGOTTEN:
        find(index, wanted)  # refuses one that has changed
    fact_id = wanted.id if isinstance(wanted, Fact) else wanted
    found = index.with_id(fact_id)
    if not found:
        raise NotFoundError(
            f"No fact has the id {fact_id!r}. `memskills list` and `memskills log --patch` show the ids."
        )
    return found[0]


def _wordings(store: Store, fact: Fact) -> list[Fact]:
    """The fact, and what its line said before each hand edit."""
    if is_document(fact.file):
        # A section is made of whole lines of its document.
        own = map(one_line, MarkdownFile.read(store.layout.path(fact.file)).text.splitlines())
        return [fact, *(fact._replace(text=line) for line in own if len(terms(line)) > 1 and line in fact.text)]
    commits = store.history.log(patch=True) if has_git() else []
    lines = (line for commit in commits for line in commit.patch.splitlines() if f"<!-- {fact.id}" in line)
    earlier = [parse_bullet(line[1:], "") for line in lines if line.startswith("+")]
    return list({(old.text, old.tags): old for old in [fact, *earlier] if old.id == fact.id and old.text}.values())


def _scrub_files(layout: Layout, scrubber: Scrubber) -> None:
    committed = [layout.history / name for name in markdown_files(layout.history)]
    for path in [*committed, *map(layout.path, [SCRATCH_FILE, PENDING_FILE, FORGOTTEN_FILE, *layout.skill_files()])]:
        if (data := read_bytes(path)) != (scrubbed := scrubber.document(data)):
            write_atomically(path, scrubbed)


def _scrub_sources(layout: Layout, fact: Fact, scrubber: Scrubber) -> None:
    path = layout.state / SOURCES
    rows = [row for row, _ in read_rows(path) if "quote" in row and row.get("fact") != fact.id]
    rows = [row | {"quote": scrubber.prose(row["quote"]) or "(purged)"} for row in rows]
    write_rows(path, rows)


def _remove_leftovers(layout: Layout) -> None:
    for folder in [layout.state / "sessions", *layout.state.glob("damaged-history-*")]:
        shutil.rmtree(folder, ignore_errors=True)
    drafts = [*layout.state.rglob(".*.tmp"), *layout.skills.glob("memory-*/**/.*.tmp")]
    for path in [*layout.state.glob("*-failure.json"), layout.state / RECAPS, *drafts]:
        path.unlink(missing_ok=True)


def _tracked_files_with(layout: Layout, ids: set[str]) -> list[str]:
    return [
        name
        for name in layout.trusted_tracked_files()
        if any(other.id in ids for other in MarkdownFile.read(layout.path(name)).facts(name))
    ]


def _hide_copies(store: Store, ids: set[str], category: str) -> None:
    """A tombstone without words hides its line in a tracked file, and on other machines."""
    change = Change(subject="Hide a purged fact")
    for fact_id in sorted(ids):
        change.erase(Fact(fact_id, "…", category))
    store.apply(change)


def _outside_the_memory(layout: Layout, fact: Fact) -> list[str]:
    root, places = layout.root, []
    if files := project_git(root, "grep", "-lIF", "-e", fact.text).splitlines():
        places.append(f"The project's files: {', '.join(files[:10])}.")
    if commits := project_git(root, "log", "--all", "--format=%h", f"-S{fact.text}", "--", *_PROSE_FILES).split():
        places.append(f"The project's git history: {', '.join(commits[:10])}.")
    if files or commits:
        places += [f"The remote {name}, if that was pushed." for name in project_git(root, "remote").split()]
    return [*places, "Your agent's own transcripts, backups, and the provider of any model that was sent the text."]
