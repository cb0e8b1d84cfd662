"""`forget --purge`: taking a fact, with its earlier versions, out of every file of ours."""

from collections.abc import Collection
from dataclasses import dataclass

from memory_skills.capture.purged import note_purge
from memory_skills.edit.forget import forget
from memory_skills.edit.lookup import find_any
from memory_skills.edit.scrubber import Scrubber
from memory_skills.errors import MemskillsError, NotFoundError
from memory_skills.hosts.install.procedure_links import link_procedures
from memory_skills.lean import replace
from memory_skills.learn.drafter import ASKED
from memory_skills.recall.index import Index
from memory_skills.recall.indexing import delete_index, with_index
from memory_skills.recall.recaps import scrub_recaps
from memory_skills.recall.search import STATUSES
from memory_skills.store.bullets import parse_bullet
from memory_skills.store.cache import gather_loose_files, take_entry
from memory_skills.store.change import Change
from memory_skills.store.facts import (
    ACTIVE,
    FORGOTTEN,
    NO_WORDS,
    NOTED,
    PENDING,
    PURGED,
    REJECTED,
    UNDONE,
    Fact,
    Section,
    Tombstone,
    ancestors,
    why_gone,
)
from memory_skills.store.filenames import (
    FORGOTTEN_FILE,
    PENDING_FILE,
    SCRATCH_FILE,
    markdown_files,
    procedure_files,
)
from memory_skills.store.files import (
    decode,
    move_into_place,
    read_bytes,
    read_json,
    read_rows,
    remove_tree,
    write_atomically,
    write_json,
    write_rows,
)
from memory_skills.store.git import has_git, project_git
from memory_skills.store.history import HID_PURGED, History
from memory_skills.store.journal import USER, Journal
from memory_skills.store.layout import Layout
from memory_skills.store.locating import note_project, projects_of
from memory_skills.store.lock import locked
from memory_skills.store.markdown import MarkdownFile
from memory_skills.store.procedures import APPROVED, is_at, name_of, obstacle, skill_path, write_skill
from memory_skills.store.reports import scrub_reports
from memory_skills.store.state import LEARN_LOCK, SOURCES
from memory_skills.store.store import LOCK_SECONDS, Store, refresh_descriptions
from memory_skills.store.team.overlay import copies_of
from memory_skills.store.team.remote import remote_of
from memory_skills.text.plain import one_line
from memory_skills.text.secrets import redact
from memory_skills.text.sentences import own_words, split_sentences
from memory_skills.text.words import terms

_UNFINISHED = "purge.json"
# Searching all of a large project's history would take minutes.
_PROSE_FILES = ("*.md", "*.mdc", "*.txt", "*.rst", "*.jsonl")


@dataclass(frozen=True)
class Purged:
    fact: Fact
    elsewhere: list[str]  # places that were left alone, and may still hold the text


def purge(store: Store, wanted: str | Fact) -> Purged:
    finish_purge(store)
    with store.writing() as layout:
        fact, versions, others = with_index(layout, lambda index: _with_versions(index, wanted))
        _begin(layout, versions)
    if fact.status != FORGOTTEN:
        forget(store, [fact.id])  # so that it stops loading at once
    finish_purge(store)
    copies = copies_of(layout, {version.id for version in versions}).values()
    tracked = dict.fromkeys(copy.file for some in copies for copy in some if copy.is_tracked)
    places = [
        f"{layout.path(name)}, which the repository tracks. `consolidate` takes the line out." for name in tracked
    ]
    places += [f"The fact {other.id}, a later version." for other in others if fact.id in other.replaces]
    places += [f"The fact {other.id}, which repeats it." for other in others if fact.text in other.text]
    home = layout.user if fact.scope == "user" and layout.user else layout
    if remote := remote_of(home):
        places.append(f"{redact(remote)} and your other machines, until each has run `memskills sync`.")
    return Purged(fact, [*places, *_outside_the_memory(layout, fact)])


def purge_others(store: Store, ids: Collection[str], facts: list[Fact]) -> None:
    """What another machine has purged, and what it still has of a purge here."""

    def known(index: Index) -> list[Fact]:
        held = (fact for key in ids for fact in index.with_id(key)[:1] if fact.text != NO_WORDS)
        return [version for fact in held for version in _with_versions(index, fact.id)[1]]

    finish_purge(store)
    with store.writing():
        _begin(
            store.layout, facts + with_index(store.layout, known) + [Fact(key, NO_WORDS, "knowledge") for key in ids]
        )
    finish_purge(store)


def finish_purge(store: Store, timeout: float = LOCK_SECONDS) -> None:
    """Carry out a purge that has been begun, perhaps by a process that was killed."""
    for home in filter(None, [store.layout, store.layout.user]):
        if job := read_json(home.state / _UNFINISHED):
            wordings = [Fact(key, text, "knowledge", tags=tuple(tags)) for key, text, tags in job["wordings"]]
            for project in projects_of(home):
                try:
                    erase(Store(project), wordings, timeout)
                except (MemskillsError, OSError) as error:
                    if project.state == store.layout.state:
                        raise
                    store.warnings.append(f"The purge could not reach the memory of {project.root}: {error}")
            erase(Store(home), wordings, timeout)
            (home.state / _UNFINISHED).unlink(missing_ok=True)


def _begin(layout: Layout, versions: list[Fact]) -> None:
    """A fact of the user's store has left traces in every project, so it is that store which takes the job."""
    user = layout.user
    is_users = user and any(fact.scope == "user" or History(user).mentions(fact.id) for fact in versions)
    wordings = _wordings(layout, versions) + (_wordings(user, versions) if user and is_users else [])
    note_project(layout)
    job = {"wordings": list(dict.fromkeys((fact.id, fact.text, fact.tags) for fact in wordings))}
    write_json((user if user and is_users else layout).state / _UNFINISHED, job)


def _with_versions(index: Index, wanted: str | Fact) -> tuple[Fact, list[Fact], list[Fact]]:
    """The fact; it with its earlier versions; and the facts that stay."""
    fact = find_any(index, wanted)
    if fact.text == NO_WORDS:
        raise NotFoundError(f"{fact.id} has been purged already.")
    every = [each for status in (*STATUSES, FORGOTTEN) for each in index.facts(status)]
    # What never came to hold has replaced nothing.
    held = [each for each in every if each.status != PENDING and why_gone(each) not in (REJECTED, UNDONE)]
    replaced = {each.id: each.replaces for each in held}
    earlier = set(ancestors(fact, replaced) if fact in held else ()) - {e.id for e in every if e.status == ACTIVE}
    ids = {fact.id, *earlier}
    ids |= {each.id for each in every if each.text == fact.text or (isinstance(each, Tombstone) and each.was in ids)}
    others = [each for each in every if each.id not in ids and each.status != FORGOTTEN]
    return fact, [fact, *(each for each in every if each.id in ids)], others


def _wordings(layout: Layout, versions: list[Fact]) -> list[Fact]:
    """With what each line said before it was edited by hand."""
    found, ids = list(versions), {fact.id for fact in versions}
    for fact in (fact for fact in versions if isinstance(fact, Section)):
        # A section is made of whole lines of its document.
        own = map(one_line, MarkdownFile.read(layout.path(fact.file)).text.splitlines())
        found += [replace(fact, text=line) for line in own if len(terms(line)) > 1 and line in fact.text]
    commits = History(layout).log(patch=True) if has_git() and History(layout).is_sound() else []
    lines = (line for commit in commits for line in commit.patch.splitlines() if line.startswith("+"))
    earlier = (parse_bullet(line[1:], "") for line in lines if any(f"<!-- {key}" in line for key in ids))
    return found + [old for old in earlier if old.id in ids and old.text]


def _outside_the_memory(layout: Layout, fact: Fact) -> list[str]:
    root, source = layout.root, fact.source if isinstance(fact, Section) else ""
    places = [f"{source}, from which it was imported."] if source else []
    if files := project_git(root, "grep", "-lIF", "-e", fact.text).splitlines():
        places.append(f"The project's files: {', '.join(files[:10])}.")
    if commits := project_git(root, "log", "--all", "--format=%h", f"-S{fact.text}", "--", *_PROSE_FILES).split():
        places.append(f"The project's git history: {', '.join(commits[:10])}.")
    if files or commits:
        places += [f"The remote {name}, if that was pushed." for name in project_git(root, "remote").split()]
    return [*places, "Your agent's own transcripts, backups, and the provider of any model that was sent the text."]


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
    gather_loose_files(layout)  # which a process of an earlier release may have written since
    Journal(layout).scrub(lambda message: scrubber.prose(message.content))
    scrub_recaps(layout, scrubber.reveals)
    # Before the tombstone goes that hides the index's copies of those turns.
    delete_index(layout)
    _scrub_sources(layout, ids, scrubber)
    _scrub_files(layout, scrubber)
    refresh_descriptions(store, always=True)
    _scrub_procedures(layout, scrubber)
    if has_git() and store.history.is_sound():
        store.history.rewrite(scrubber.document, scrubber.path_in)
    elif has_git():
        store.history.restart()
    _remove_leftovers(layout, scrubber)


def _scrub_files(layout: Layout, scrubber: Scrubber) -> None:
    """The committed copies go first, or the next writer would take the missing line for a person's deletion."""
    committed = [layout.history / name for name in markdown_files(layout.history)]
    for path in [*committed, *map(layout.path, [SCRATCH_FILE, PENDING_FILE, *layout.skill_files(), FORGOTTEN_FILE])]:
        if (data := read_bytes(path)) != (scrubbed := scrubber.document(data)):
            write_atomically(path, scrubbed)


def _scrub_procedures(layout: Layout, scrubber: Scrubber) -> None:
    """Each skill goes before its copy, or the next writer would take the old text for a person's edit."""
    for file in procedure_files(layout.history):
        name, path = name_of(file), layout.path(file)
        new_name, skill = scrubber.skill_name(name), skill_path(layout, name)
        if is_at(APPROVED, file) and not obstacle(layout, name):
            if (data := read_bytes(skill)) != (scrubbed := scrubber.document(data)):
                write_skill(layout, name, scrubbed)
            if new_name != name and skill.exists():
                move_into_place(skill.parent, skill.parent.with_name(new_name))
                write_skill(layout, name, b"")
                write_skill(layout, new_name, scrubbed)
        write_atomically(path, scrubber.document(read_bytes(path)))
        move_into_place(path, path.with_stem(new_name))
    take_entry(layout, ASKED)
    link_procedures(layout)


def _scrub_sources(layout: Layout, ids: set[str], scrubber: Scrubber) -> None:
    path = layout.state / SOURCES
    rows = [row for row, _ in read_rows(path) if "quote" in row and row.get("fact") not in ids]
    write_rows(path, [row | {"quote": scrubber.prose(row["quote"]) or "(purged)"} for row in rows])


def _remove_leftovers(layout: Layout, scrubber: Scrubber) -> None:
    for folder in layout.state.glob("damaged-history-*"):
        remove_tree(folder, ignore_errors=True)
    scrub_reports(layout, scrubber.reveals)
    drafts = [*layout.state.rglob(".*.tmp"), *layout.skills.glob("memory-*/**/.*.tmp")]
    for path in drafts + [
        path for path in layout.cache.glob("sessions/*") if scrubber.reveals(decode(read_bytes(path)))
    ]:
        path.unlink(missing_ok=True)
