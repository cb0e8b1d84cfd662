"""`forget --purge`: taking a fact's text out of every file of ours."""

import json
import shutil
from typing import NamedTuple

from memory_skills.capture.journal import Journal
from memory_skills.capture.messages import Message
from memory_skills.errors import MemskillsError
from memory_skills.learn.scrubber import Scrubber
from memory_skills.recall.index import Index
from memory_skills.recall.recaps import RECAPS
from memory_skills.recall.sync import delete_index, with_index
from memory_skills.store.change import Change
from memory_skills.store.facts import ACTIVE, SUPERSEDED, UNCONFIRMED, Fact, moment_of, parse_bullet
from memory_skills.store.files import append_rows, read_bytes, read_rows, write_atomically
from memory_skills.store.git import has_git, project_git
from memory_skills.store.layout import FORGOTTEN, PENDING, SCRATCH, Layout, is_document, markdown_files
from memory_skills.store.lock import locked
from memory_skills.store.markdown import MarkdownFile
from memory_skills.store.settings import saved_settings
from memory_skills.store.status import now
from memory_skills.store.store import LOCK_SECONDS, Store
from memory_skills.text.dates import without_pinned_dates
from memory_skills.text.plain import digest, one_line
from memory_skills.text.secrets import redact
from memory_skills.text.sentences import own_words, split_sentences
from memory_skills.text.words import terms

_PURGED = "purged.jsonl"
# Searching all of a large project's history would take minutes.
_PROSE_FILES = ("*.md", "*.mdc", "*.txt", "*.rst", "*.jsonl")


class Purged(NamedTuple):
    fact: Fact
    elsewhere: list[str]  # places that were left alone, and may still hold the text


def purge(store: Store, fact_id: str) -> Purged:
    layout = store.layout
    with locked(layout.state / "learn.lock", LOCK_SECONDS), store.writing():
        fact, others = with_index(layout, lambda index: _find(index, fact_id))
        elsewhere = purge(Store(layout.user), fact_id).elsewhere[:-1] if layout.user and fact.scope == "user" else []
        wordings = _wordings(store, fact)
        scrubber = Scrubber(wordings, others)
        _note_purge(layout, wordings)
        Journal(layout).scrub(lambda message: scrubber.prose(message.content))
        _scrub_sources(layout, fact, scrubber)
        _remove_leftovers(layout)
        if has_git():
            store.history.rewrite(scrubber.document)
        # The fact's own line goes last: until then, a purge that was interrupted can be run again.
        _scrub_files(layout, scrubber)
        store.refresh_descriptions(always=True)
        remote = saved_settings(layout).get("remote")
        if (tracked := _tracked_files_with(layout, fact)) or remote:
            _hide_copies(store, fact)
        delete_index(layout)
    places = [
        f"{layout.path(name)}, which the repository tracks. `consolidate` takes the line out." for name in tracked
    ]
    places += [f"The fact {other.id}, which repeats it." for other in others if fact.text in other.text]
    places += [f"The history at {redact(remote)}, and on the machines that sync with it."] if remote else []
    return Purged(fact, places + elsewhere + _outside_the_memory(layout, fact))


def without_purged(layout: Layout, messages: list[Message]) -> list[Message]:
    """An old transcript that is ingested later must not bring a purged fact back."""
    purged = _purged(layout)

    def cleaned(message: Message) -> Message:
        # Times are whole seconds, so what is said in the second of the purge counts as new.
        wanted = [marks for gone, marks in purged if moment_of(message.time) < gone]
        if not any(_states(part, wanted) for part in (split_sentences(message.content) if wanted else [])):
            return message
        kept = [part for part in split_sentences(own_words(message.content)) if not _states(part, wanted)]
        return message._replace(content=" ".join(kept))

    return [message for message in map(cleaned, messages) if message.content]


def without_purged_lines(layout: Layout, text: str) -> str:
    """Nor must a file that is imported again."""
    wanted = [marks for _, marks in _purged(layout)]
    return "".join(line for line in text.splitlines(keepends=True) if not _states(line, wanted)) if wanted else text


def without_purged_bullets(layout: Layout, data: bytes) -> bytes:
    file, wanted = MarkdownFile(data), [marks for _, marks in _purged(layout)]
    file.edit({fact.bullet for fact in file.facts("") if _marks(fact.text) in wanted} if wanted else ())
    return file.to_bytes()


def _purged(layout: Layout) -> list[tuple[float, set[str]]]:
    rows = [row for row, _ in read_rows(layout.state / _PURGED) if row.get("marks")]
    return [(moment_of(row.get("gone", "")), set(row["marks"])) for row in rows]


def _states(sentence: str, purged: list[set[str]]) -> bool:
    said = _marks(sentence)
    return any(len(marks & said) >= 0.6 * len(marks) for marks in purged)


def _marks(text: str) -> set[str]:
    """Short enough that each fits many words."""
    return {digest(term)[:3] for term in terms(without_pinned_dates(text))}


def _note_purge(layout: Layout, wordings: list[Fact]) -> None:
    sentences = [_marks(sentence) for fact in wordings for sentence in split_sentences(fact.text)]
    marked = [_marks(fact.text) for fact in wordings] + [marks for marks in sentences if len(marks) > 2]
    distinct = sorted({tuple(sorted(marks)) for marks in marked})
    append_rows(layout.state / _PURGED, [{"gone": now(), "marks": marks} for marks in distinct])


def _find(index: Index, fact_id: str) -> tuple[Fact, list[Fact]]:
    """The fact, even if it was forgotten, and all the others."""
    found = index.with_id(fact_id)
    if not found:
        raise MemskillsError(
            f"No fact has the id {fact_id!r}. `memskills list` and `memskills log --patch` show the ids."
        )
    facts = [fact for status in (ACTIVE, UNCONFIRMED, SUPERSEDED) for fact in index.facts(status)]
    return found[0], [fact for fact in facts if fact.text != found[0].text]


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
    for path in [*committed, *map(layout.path, [SCRATCH, PENDING, FORGOTTEN, *layout.skill_files()])]:
        if (data := read_bytes(path)) != (scrubbed := scrubber.document(data)):
            write_atomically(path, scrubbed)


def _scrub_sources(layout: Layout, fact: Fact, scrubber: Scrubber) -> None:
    path = layout.state / "sources.jsonl"
    rows = [row for row, _ in read_rows(path) if "quote" in row and row.get("fact") != fact.id]
    rows = [row | {"quote": scrubber.prose(row["quote"]) or "(purged)"} for row in rows]
    write_atomically(path, "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows).encode())


def _remove_leftovers(layout: Layout) -> None:
    for folder in [layout.state / "sessions", *layout.state.glob("damaged-history-*")]:
        shutil.rmtree(folder, ignore_errors=True)
    drafts = [*layout.state.rglob(".*.tmp"), *layout.skills.glob("memory-*/**/.*.tmp")]
    for path in [*layout.state.glob("*-failure.json"), layout.state / RECAPS, *drafts]:
        path.unlink(missing_ok=True)


def _tracked_files_with(layout: Layout, fact: Fact) -> list[str]:
    return [
        name
        for name in layout.trusted_tracked_files()
        if any(other.id == fact.id for other in MarkdownFile.read(layout.path(name)).facts(name))
    ]


def _hide_copies(store: Store, fact: Fact) -> None:
    """A tombstone without words hides its line in a tracked file, and on other machines."""
    change = Change(subject="Hide a purged fact")
    change.erase(Fact(fact.id, "…", fact.category))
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
