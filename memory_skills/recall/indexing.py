"""Keeping the index equal to the files that it is derived from."""

import json
import sqlite3
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from contextlib import closing, suppress
from datetime import datetime
from pathlib import Path

from memory_skills.lean import replace
from memory_skills.recall.index import SENTENCE_BITS, TURN_BITS, Excerpt, Index
from memory_skills.store.cache import make_cache
from memory_skills.store.facts import ACTIVE, FORGOTTEN, MAX_FACT_CHARS, PENDING, Fact, Section, new_id
from memory_skills.store.filenames import (
    FORGOTTEN_FILE,
    OF_USER,
    PENDING_FILE,
    SCRATCH_FILE,
    holds_superseded,
    is_document,
)
from memory_skills.store.files import read_rows, signature
from memory_skills.store.journal import AGENT, USER, Journal, Message
from memory_skills.store.layout import Layout
from memory_skills.text.keywords import rarity
from memory_skills.text.plain import digest, shorten
from memory_skills.text.secrets import redact
from memory_skills.text.words import terms

# Raise it when the schema, a bullet's fields, the tokenizer or a word list changes. A new index is then built.
INDEX_VERSION = 4

_HOOK_BULLETS = 3000
_HOOK_BULLET_CHARS = 600_000
_HOOK_LAYERED_BYTES = 300_000
_HOOK_SHARE = 100  # of an update that is too large
_HOOK_JOURNAL_BYTES = 2000
_MAX_EXCERPT_CHARS = 600
_PARTIAL = "partial"
# SQLite keeps no checksums, so damage inside a value shows only when that is decoded.
_FAULTS = (sqlite3.DatabaseError, json.JSONDecodeError, UnicodeDecodeError)
_UNWRITABLE = ("BUSY", "LOCKED", "READONLY", "CANTOPEN", "FULL", "IOERR", "PERM")

_Line = tuple[str, str, Fact | None]  # the file, the bullet, and the fact if it has been parsed

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TypeVar

    Result = TypeVar("Result")


def index_path(layout: Layout) -> Path:
    return layout.cache / f"index-{INDEX_VERSION}.sqlite"


def delete_index(layout: Layout) -> None:
    for path in layout.cache.glob("index-*"):
        path.unlink(missing_ok=True)


def with_index(layout: Layout, use: "Callable[[Index], Result]", *, hurried: bool = False) -> "Result":
    """Run `use` on a current index. A damaged one is rebuilt; one that cannot be written is copied to memory."""
    layout = layout.reread()  # other processes use the index too, and must not be given files of the past
    make_cache(layout)
    path, timeout = index_path(layout), 1 if hurried else 120

    def run(index: Index) -> "Result":
        with closing(index):
            _update(index, layout, hurried=hurried)
            return use(index)

    try:
        return run(Index(path, timeout))
    except _FAULTS as error:
        if not any(kind in getattr(error, "sqlite_errorname", "") for kind in _UNWRITABLE):
            with suppress(OSError, *_FAULTS):
                delete_index(layout)
                return run(Index(path, timeout))
    with suppress(*_FAULTS):
        return run(_copy_in_memory(path))
    return run(Index())


def refresh_index(layout: Layout) -> None:
    """After a large write, since a hook indexes only a little at a time."""
    with_index(layout, lambda index: None)


def _copy_in_memory(path: Path) -> Index:
    index = Index()
    with suppress(sqlite3.Error), closing(sqlite3.connect(f"{path.as_uri()}?immutable=1", uri=True)) as source:
        if source.execute("PRAGMA user_version").fetchone()[0]:
            source.backup(index.db)
    return index


def _update(index: Index, layout: Layout, *, hurried: bool = False) -> None:
    """A hurried caller does a small update itself, and leaves most of a large one to the worker."""
    for update, is_stale in ((_sync_files, files_are_stale), (_sync_journal, _journal_is_stale)):
        if is_stale(index, layout):
            try:
                with index.writing():
                    # Without all the files, there is no telling which turns were forgotten.
                    if not update(index, layout, hurried):
                        return
            except sqlite3.OperationalError as error:
                if not (hurried and "BUSY" in getattr(error, "sqlite_errorname", "")):
                    raise
                return


def files_are_stale(index: Index, layout: Layout) -> bool:
    return _progress(index, "file") != _signatures(layout)


def is_unfinished(index: Index) -> bool:
    """Whether a hurried update left part of a file for the worker."""
    query = "SELECT 1 FROM progress WHERE source GLOB 'file:*' AND mark GLOB ?"
    return index.db.execute(query, (f"*{_PARTIAL}",)).fetchone() is not None


def unindexed_bytes(index: Index, layout: Layout) -> int:
    return sum(Journal(layout).sizes().values()) - sum(map(int, _progress(index, "journal").values()))


def _journal_is_stale(index: Index, layout: Layout) -> bool:
    journal, cursor = Journal(layout), _progress(index, "journal")
    sizes = journal.sizes()
    if cursor.keys() - sizes.keys() or signature(journal.evicted) != _progress(index, "evicted").get("signature", ""):
        return True
    return any(size != int(cursor.get(segment, 0)) for segment, size in sizes.items())


def _signatures(layout: Layout) -> dict[str, str]:
    # Scratch first: a note that is being filed is then seen twice, rather than not at all.
    marks = {
        name: signature(layout.path(name)) for name in (SCRATCH_FILE, PENDING_FILE, FORGOTTEN_FILE)
    } | layout.signatures()
    marks |= layout.tracked_signatures()
    if user := layout.user:
        theirs = {FORGOTTEN_FILE: signature(user.path(FORGOTTEN_FILE))} | user.signatures()
        marks |= {OF_USER + name: mark for name, mark in theirs.items()}
    # What a layered file contributes depends on the others too.
    layered = _layered(layout, marks)
    together = digest(*layered, *map(marks.__getitem__, layered))
    return marks | {name: f"{marks[name] or '0:0'}:{together}" for name in layered}


def _layered(layout: Layout, names: Collection[str]) -> list[str]:
    """The files that may hold a fact which another one retires. In most stores there are none."""
    if layout.is_merged:
        return [name for name in names if name not in (SCRATCH_FILE, PENDING_FILE)]
    held = [name for name in names if name.startswith(OF_USER) or is_document(name)]
    retiring = (name for name in names if name == FORGOTTEN_FILE or holds_superseded(name))
    return list(dict.fromkeys([*held, *retiring])) if held else []


def _entries(
    layout: Layout, names: Collection[str], changed: list[str]
) -> Iterator[tuple[str, dict[str, Fact | None]]]:
    """For each changed file its bullets, parsed only where they had to be."""
    from memory_skills.store.markdown import MarkdownFile

    layered, standing = _layered(layout, names), {}
    if not set(changed).isdisjoint(layered):
        from memory_skills.store.team.overlay import standing_facts

        standing = standing_facts(layout, layered)
    for name in changed:
        file = MarkdownFile.read(layout.path(name)) if name in names and not is_document(name) else MarkdownFile(b"")
        led_in = file.led_in(name)
        if name in standing:
            served = (
                replace(fact, under=led_in[fact.bullet].under) if fact.bullet in led_in else fact
                for fact in standing[name]
            )
            yield name, {_key(name, fact.bullet, fact.status): fact for fact in served}
        else:
            yield name, {bullet: led_in.get(bullet) for bullet in file.bullets()}


def _key(name: str, bullet: str, status: str) -> str:
    """In a skill file, a bullet can come to be contested or deleted by a teammate without changing."""
    return f"{bullet} {status}" if status in (PENDING, FORGOTTEN) and "memory-" in name else bullet


def _progress(index: Index, kind: str) -> dict[str, str]:
    query = "SELECT substr(source, ?), mark FROM progress WHERE source GLOB ?"
    return dict(index.db.execute(query, (len(kind) + 2, f"{kind}:*")))


def _save_progress(index: Index, kind: str, marks: dict[str, str]) -> None:
    index.db.execute("DELETE FROM progress WHERE source GLOB ?", (f"{kind}:*",))
    index.db.executemany(
        "INSERT INTO progress VALUES (?, ?)", [(f"{kind}:{name}", mark) for name, mark in marks.items()]
    )


def _sync_files(index: Index, layout: Layout, hurried: bool) -> bool:
    """Returns whether the update is complete."""
    from memory_skills.store.bullets import parse_bullet

    before, now = _progress(index, "file"), _signatures(layout)
    left: list[tuple[str, str, int]] = []
    fresh: list[_Line] = []
    changed = [name for name in {**now, **before} if before.get(name) != now.get(name)]
    layered = {name: now[name] for name in _layered(layout, now)}
    put_off: dict[str, str] = {}
    if hurried and sum(map(_size, layered.values())) > _HOOK_LAYERED_BYTES:
        waiting = [name for name in changed if name in layered or name not in now]
        changed = [name for name in changed if name in now and name not in layered]
        put_off = _sync_provisionally(index, layout, waiting, before, now) if waiting else {}
    for name, present in _entries(layout, now, changed):
        rows = index.db.execute("SELECT bullet, status, doc FROM facts WHERE file = ?", (name,))
        indexed = {_key(name, bullet, status): doc for bullet, status, doc in rows}
        left += [(name, bullet, doc) for bullet, doc in indexed.items() if bullet not in present]
        fresh += [(name, bullet, fact) for bullet, fact in present.items() if bullet not in indexed]
    gone, fresh = _after_moves(index, left, fresh)
    is_partial = hurried and (
        len(gone) + len(fresh) > _HOOK_BULLETS or sum(len(bullet) for _, bullet, _ in fresh) > _HOOK_BULLET_CHARS
    )
    if is_partial:
        # Small changes go first, so that a paste into one file does not hold up a fact added or forgotten in another.
        sizes = Counter(name for name, *_ in fresh)
        short = (pair for pair in fresh if len(pair[1]) < 2 * MAX_FACT_CHARS)
        gone, fresh = gone[:_HOOK_SHARE], sorted(short, key=lambda pair: sizes[pair[0]])[:_HOOK_SHARE]
    for doc in gone:
        index.remove_fact(doc)
    for name, bullet, parsed in fresh:
        fact = parsed or parse_bullet(bullet, name)
        if fact.text:
            index.add_fact(_as_served(index, fact, now[name]))
    unfinished = dict.fromkeys(changed if is_partial else [], _PARTIAL)
    _save_progress(index, "file", now | put_off | unfinished)
    return not (is_partial or put_off)


def _sync_provisionally(
    index: Index, layout: Layout, names: list[str], before: dict[str, str], now: dict[str, str]
) -> dict[str, str]:
    """Returns their marks, which call the worker and tell the next hook which of the files it need not read."""
    from memory_skills.recall.provisional import plain_changes

    own = {name: now.get(name, "0:0:").rpartition(":")[0] for name in names}
    edited = [name for name in names if before.get(name, "").rpartition(":")[0] != own[name]]
    if sum(_size(own[name]) for name in edited) > _HOOK_LAYERED_BYTES:
        # Also for a new index: some of the files alone could bring back what another one retires.
        return {name: before.get(name, _PARTIAL) for name in names} | dict.fromkeys(edited, _PARTIAL)
    gone, new = plain_changes(index, layout, edited, set(now))
    for doc in gone:
        index.remove_fact(doc)
    for fact in (fact for fact in new if fact.text):
        index.add_fact(_as_served(index, fact, now[fact.file]))
    return {name: f"{mark}:{_PARTIAL}" for name, mark in own.items()}


def _size(mark: str) -> int:
    return int(mark.partition(":")[0])


def _after_moves(index: Index, left: list[tuple[str, str, int]], fresh: list[_Line]) -> tuple[list[int], list[_Line]]:
    """A bullet that went to a topic file keeps its postings. Returns what is still to be removed, and to be added."""

    def is_movable(name: str, bullet: str) -> bool:
        # What a sub-bullet says depends on the one above it.
        return name.startswith("memory-") and not (bullet[0].isspace() or holds_superseded(name) or is_document(name))

    places = {(name.partition("/")[0], bullet): doc for name, bullet, doc in left if is_movable(name, bullet)}
    moved, new = set(), []
    for name, bullet, fact in fresh:
        if places and is_movable(name, bullet) and (doc := places.pop((name.partition("/")[0], bullet), None)):
            index.move_fact(doc, name)
            moved.add(doc)
        else:
            new.append((name, bullet, fact))
    return [doc for *_, doc in left if doc not in moved], new


def _as_served(index: Index, fact: Fact, file_signature: str) -> Fact:
    """A hand-typed bullet may hold a secret, lack a date, or have been copied together with another's id."""
    if (
        fact.status == ACTIVE
        and not isinstance(fact, Section)
        and any(other.status == ACTIVE for other in index.with_id(fact.id))
    ):
        fact = replace(fact, id=new_id(fact.file, fact.bullet))
    if not fact.time and file_signature:
        saved = datetime.fromtimestamp(int(file_signature.split(":")[1]) // 10**9).astimezone()
        fact = replace(fact, time=saved.isoformat(), is_undated=True)
    if all(redact(form) == form for form in (fact.bullet, fact.text)):
        return fact
    return replace(fact, text=redact(fact.text), tags=tuple(map(redact, fact.tags)), bullet=redact(fact.bullet))


def _sync_journal(index: Index, layout: Layout, hurried: bool) -> bool:
    journal = Journal(layout)
    sizes, cursor = journal.sizes(), {name: int(mark) for name, mark in _progress(index, "journal").items()}
    dropped = [segment for segment, offset in cursor.items() if sizes.get(segment, -1) < offset]
    if hurried and (dropped or unindexed_bytes(index, layout) > _HOOK_JOURNAL_BYTES):
        return False
    for segment in dropped:
        index.remove_segment(segment)
        del cursor[segment]
    if dropped:
        index.db.execute("DELETE FROM sessions WHERE name NOT IN (SELECT session FROM excerpts)")
    if not hurried:
        _sync_evicted(index, journal.evicted)
    for message, segment, offset in journal.read(dict(cursor)):
        cursor[segment] = offset
        if message:
            _add_message(index, message, segment)
    _save_progress(index, "journal", {segment: str(offset) for segment, offset in cursor.items()})
    return True


def _sync_evicted(index: Index, path: Path) -> None:
    marks, now = _progress(index, "evicted"), signature(path)
    first = repr(next(read_rows(path), None))
    # Another first line means that the file was trimmed, and the old offset is worth nothing.
    end = int(marks["end"]) if marks.get("first") == first else 0
    if marks and not end:
        index.db.execute("DELETE FROM sightings WHERE segment = ''")
    for row, offset in read_rows(path, end):
        index.db.execute("INSERT INTO sightings VALUES (?, ?, ?, '')", [row.get(k) for k in ("key", "time", "clocked")])
        end = offset
    _save_progress(index, "evicted", {"end": str(end), "first": first, "signature": now} if now else {})


def _add_message(index: Index, message: Message, segment: str) -> None:
    from memory_skills.text.sentences import is_rule, own_words, split_sentences

    index.db.execute("INSERT INTO sightings VALUES (?, ?, ?, ?)", (message.key, message.time, message.clocked, segment))
    if message.role not in (USER, AGENT):
        return
    index.db.execute("INSERT OR IGNORE INTO sessions VALUES (NULL, ?, 0)", (message.session,))
    index.db.execute("UPDATE sessions SET turns = turns + 1 WHERE name = ?", (message.session,))
    number, turn = index.db.execute("SELECT number, turns FROM sessions WHERE name = ?", (message.session,)).fetchone()
    first = (number << TURN_BITS | turn) << SENTENCE_BITS
    for place, sentence in enumerate(split_sentences(own_words(message.content))[: 1 << SENTENCE_BITS]):
        # An agent's rule has to be approved, and an excerpt would be a way around that.
        if (message.role == USER or not is_rule(sentence)) and (said := set(terms(sentence))):
            text, substance = shorten(sentence, _MAX_EXCERPT_CHARS), round(sum(map(rarity, said)), 2)
            excerpt = Excerpt(first + place, message.session, message.time, message.role, message.name, text, substance)
            index.add_excerpt(excerpt, segment)
