"""An inverted index of the markdown files and the journal, in SQLite. It is derived, and can be deleted at any time."""

import json
import sqlite3
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path

from memory_skills.lean import Any, NamedTuple
from memory_skills.store.facts import (
    ACTIVE,
    FORGOTTEN,
    NOTED,
    PENDING,
    SUPERSEDED,
    Fact,
    Note,
    Question,
    Section,
    Tombstone,
)
from memory_skills.store.filenames import layer_of
from memory_skills.store.files import touch
from memory_skills.text.attributes import attributes
from memory_skills.text.dates import without_pinned_dates
from memory_skills.text.keywords import search_tags, subjects
from memory_skills.text.words import terms

# Postings are kept apart by shelf, so that thousands of one kind cannot crowd out a few of another.
RULES, FACTS, NOTES, PAST, PENDING_SHELF, FORGOTTEN_SHELF, EXCERPTS, SECTIONS = range(8)
SECTION = "section"  # the status under which a piece of an imported document is kept

# An excerpt's number holds its session, its turn in the session and its sentence in the turn.
SENTENCE_BITS = 8
TURN_BITS = 20

_SHELVES = {NOTED: NOTES, SUPERSEDED: PAST, PENDING: PENDING_SHELF, FORGOTTEN: FORGOTTEN_SHELF}
_K1, _B, _USUAL_LENGTH = 0.8, 0.4, 10
_OPENING_SENTENCES = 7
_TAG_WEIGHT = 0.6

_SCHEMA = """
CREATE TABLE IF NOT EXISTS facts(
    doc INTEGER PRIMARY KEY, shelf, id, category, status, moment, file, bullet, fields, attributes
);
CREATE INDEX IF NOT EXISTS facts_by_id ON facts(id);
CREATE INDEX IF NOT EXISTS facts_by_file ON facts(file);
CREATE INDEX IF NOT EXISTS facts_by_age ON facts(status, category, moment);
CREATE TABLE IF NOT EXISTS replacements(old, doc, PRIMARY KEY(old, doc)) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS excerpts(doc INTEGER PRIMARY KEY, session, time, role, name, text, substance, segment);
CREATE TABLE IF NOT EXISTS sessions(number INTEGER PRIMARY KEY, name UNIQUE, turns);
CREATE TABLE IF NOT EXISTS postings(term, shelf, doc, weight, PRIMARY KEY(term, shelf, doc)) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS counts(term, shelf, docs, PRIMARY KEY(term, shelf)) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS sightings(key, time, clocked, segment);
CREATE INDEX IF NOT EXISTS sightings_by_key ON sightings(key);
CREATE TABLE IF NOT EXISTS progress(source PRIMARY KEY, mark) WITHOUT ROWID;
PRAGMA user_version = 1;
"""
# Terms that no word can be.
SUBJECT, ATTRIBUTE, SPEAKER = "#", "#=", "@"
_DOUBT, _PINNED, _ALWAYS = "?", "!", "*"  # links that are no replacements
_KINDS = {kind.__name__: kind for kind in (Fact, Note, Tombstone, Question, Section)}
_BASICS = Fact.__match_args__[: Fact.__match_args__.index("until") + 1]
_END_TURNS = 10
_ALL = ""  # the term under which a shelf's size is counted


class Excerpt(NamedTuple):
    doc: int
    session: str
    time: str
    role: str
    name: str
    text: str
    substance: float  # how much its words tell, whatever the prompt


class Index:
    def __init__(self, path: Path | None = None, timeout: float = 120) -> None:
        """Without a path, the index lives in memory."""
        if path and not path.exists():
            # Made here, because SQLite would make it readable by all. If that fails, SQLite says why.
            with suppress(OSError):
                touch(path)
        self.db = sqlite3.connect(path or ":memory:", timeout=timeout, isolation_level=None)
        self._counts: Counter[tuple[str, int]] = Counter()
        # By shelf, term and document.
        self._postings: dict[int, dict[str, dict[int, int]]] = defaultdict(lambda: defaultdict(dict))
        try:
            self.db.execute("PRAGMA synchronous = NORMAL")
            if not self.db.execute("PRAGMA user_version").fetchone()[0]:
                self._create(time.monotonic() + timeout)
        except sqlite3.Error:
            self.db.close()
            raise

    def _create(self, deadline: float) -> None:
        while True:
            try:
                self.db.executescript(f"PRAGMA journal_mode = WAL; BEGIN IMMEDIATE; {_SCHEMA} COMMIT;")
                return
            except sqlite3.OperationalError as error:
                # The switch to WAL ignores the busy timeout.
                if "BUSY" not in error.sqlite_errorname or time.monotonic() > deadline:
                    raise
                time.sleep(0.01)

    def close(self) -> None:
        self.db.close()

    @contextmanager
    def writing(self) -> Iterator[None]:
        self.db.execute("BEGIN IMMEDIATE")
        try:
            yield
            self._flush()
            self.db.execute("COMMIT")
        finally:
            self._counts.clear()
            self._postings.clear()
            if self.db.in_transaction:
                self.db.execute("ROLLBACK")

    def add_fact(self, fact: Fact) -> None:
        # A document's sections are searched, and not listed.
        shelf, status = shelf_of(fact), SECTION if isinstance(fact, Section) else fact.status
        row = (shelf, fact.id, fact.category, status, fact.moment, fact.file, fact.bullet, _encoded(fact))
        weights = weights_of(fact)
        given = json.dumps({term: weight for term, weight in weights.items() if term.startswith(ATTRIBUTE)})
        doc = self.db.execute("INSERT INTO facts VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?)", (*row, given)).lastrowid
        assert doc is not None
        for old in _links(fact):
            self.db.execute("INSERT OR IGNORE INTO replacements VALUES (?, ?)", (old, doc))
        self._post(shelf, doc, weights)

    def remove_fact(self, doc: int) -> None:
        fact = self.facts_at([doc])[doc]
        (shelf,) = self.db.execute("SELECT shelf FROM facts WHERE doc = ?", (doc,)).fetchone()
        self.db.execute("DELETE FROM facts WHERE doc = ?", (doc,))
        self.db.executemany("DELETE FROM replacements WHERE old = ? AND doc = ?", [(old, doc) for old in _links(fact)])
        self._unpost(shelf, doc, weights_of(fact))

    def move_fact(self, doc: int, file: str) -> None:
        self.db.execute("UPDATE facts SET file = ? WHERE doc = ?", (file, doc))

    def add_excerpt(self, excerpt: Excerpt, segment: str) -> None:
        self.db.execute("INSERT INTO excerpts VALUES (?, ?, ?, ?, ?, ?, ?, ?)", (*excerpt, segment))
        self._post(EXCERPTS, excerpt.doc, _weights(excerpt.text))
        self._counts.update((SPEAKER + term, EXCERPTS) for term in terms(excerpt.name))

    def remove_segment(self, segment: str) -> None:
        for doc, text in self.db.execute("SELECT doc, text FROM excerpts WHERE segment = ?", (segment,)).fetchall():
            self._unpost(EXCERPTS, doc, _weights(text))
        self.db.execute("DELETE FROM excerpts WHERE segment = ?", (segment,))
        self.db.execute("DELETE FROM sightings WHERE segment = ?", (segment,))

    def facts(
        self, status: str = ACTIVE, category: str | None = None, limit: int = -1, *, oldest_first: bool = False
    ) -> list[Fact]:
        order = "moment, doc" if oldest_first else "moment DESC, doc DESC"
        where, values = ("status = ? AND category = ?", [status, category]) if category else ("status = ?", [status])
        return list(self._facts(f"{where} ORDER BY {order} LIMIT ?", [*values, limit]).values())

    def notes(self, limit: int) -> list[Note]:
        """The newest in scratch."""
        return [note for note in self.facts(NOTED, limit=limit) if isinstance(note, Note)]

    def outlines(self, statuses: Sequence[str]) -> dict[int, Fact]:
        """Newest first, with only the id, text, category, tags and file: several times quicker than whole facts."""
        text, tags = (_stored(name) for name in ("text", "tags"))
        query = f"SELECT doc, id, {text}, category, {tags}, file FROM facts"
        where = f"status IN ({','.join('?' * len(statuses))})"
        rows = self.db.execute(f"{query} WHERE {where} ORDER BY moment DESC, doc DESC", statuses)
        return {
            doc: Fact(fact_id, text, category, tags=_tags(tags), layer=layer_of(file), file=file)
            for doc, fact_id, text, category, tags, file in rows
        }

    def with_id(self, fact_id: str) -> list[Fact]:
        """A note shares its id with the fact that it becomes, so there may be several."""
        return list(self._facts("id = ? ORDER BY shelf", [fact_id]).values())

    def replacing(self, fact_id: str) -> list[Fact]:
        docs = [doc for (doc,) in self.db.execute("SELECT doc FROM replacements WHERE old = ?", (fact_id,))]
        return list(self.facts_at(docs).values()) if docs else []

    def doubting(self, fact_id: str) -> list[Fact]:
        return [fact for fact in self.replacing(_DOUBT + fact_id) if fact.status == ACTIVE]

    def attributes_of(self, fact_id: str) -> dict[str, int]:
        """The square roots of their odds, in hundredths. Working them out anew takes a hook a millisecond each."""
        row = self.db.execute("SELECT attributes FROM facts WHERE id = ? ORDER BY shelf", (fact_id,)).fetchone()
        return dict(json.loads(row[0])) if row else {}

    def newest_attributes(self, category: str, limit: int) -> dict[int, dict[str, int]]:
        """The same for each of the newest active facts, by document."""
        where = "status = ? AND category = ? ORDER BY moment DESC, doc DESC LIMIT ?"
        rows = self.db.execute(f"SELECT doc, attributes FROM facts WHERE {where}", (ACTIVE, category, limit))
        return {doc: json.loads(found) for doc, found in rows}

    def count(self, status: str) -> dict[str, int]:
        """By category."""
        return dict(self.db.execute("SELECT category, count(*) FROM facts WHERE status = ? GROUP BY 1", (status,)))

    def said_between(self, first_day: str, last_day: str, limit: int) -> list[Fact]:
        day = f"substr({_stored('time')}, 1, 10)"
        where = f"shelf <= {PAST} AND {day} BETWEEN ? AND ? ORDER BY moment DESC LIMIT ?"
        return list(self._facts(where, [first_day, last_day, limit]).values())

    def said_in(self, session: str) -> list[Excerpt]:
        """The sentences of the session's first and last turns."""
        row = self.db.execute("SELECT number, turns FROM sessions WHERE name = ?", (session,)).fetchone()
        number, turns = row or (0, 0)
        ends = {*range(1, min(turns, _END_TURNS) + 1), *range(max(turns - _END_TURNS, 0) + 1, turns + 1)}
        query = "SELECT doc, session, time, role, name, text, substance FROM excerpts WHERE doc BETWEEN ? AND ?"
        firsts = ((number << TURN_BITS | turn) << SENTENCE_BITS for turn in sorted(ends))
        return [
            Excerpt._make(row)
            for doc in firsts
            for row in self.db.execute(query, (doc, doc + (1 << SENTENCE_BITS) - 1))
        ]

    def said_at(self, session: str, time: str) -> list[Excerpt]:
        """The sentences of one message."""
        row = self.db.execute("SELECT number FROM sessions WHERE name = ?", (session,)).fetchone()
        first, end = ((row[0] + step) << TURN_BITS << SENTENCE_BITS for step in (0, 1)) if row else (0, 0)
        query = "SELECT doc, session, time, role, name, text, substance FROM excerpts WHERE doc >= ? AND doc < ?"
        return list(map(Excerpt._make, self.db.execute(f"{query} AND time = ?", (first, end, time))))

    def pinned(self) -> list[Fact]:
        return self._marked(_PINNED, -1)

    def marked_always(self, limit: int) -> list[Fact]:
        return self._marked(_ALWAYS, limit)

    def _marked(self, mark: str, limit: int) -> list[Fact]:
        # The plus keeps SQLite from walking all the facts of that status in search of the few with the mark.
        where = "+status IN (?, ?) AND doc IN (SELECT doc FROM replacements WHERE old = ?)"
        return list(self._facts(f"{where} ORDER BY moment DESC, doc LIMIT ?", [ACTIVE, SECTION, mark, limit]).values())

    def facts_at(self, docs: Collection[int]) -> dict[int, Fact]:
        return self._facts(f"doc IN ({_listed(docs)})", [])

    def excerpts_of(self, turns: Iterable[int], also: Iterable[int] = ()) -> list[Excerpt]:
        """The opening sentences of these turns, and the sentences named in `also`."""
        docs = {*also, *((turn << SENTENCE_BITS) + place for turn in turns for place in range(_OPENING_SENTENCES))}
        query = f"SELECT doc, session, time, role, name, text, substance FROM excerpts WHERE doc IN ({_listed(docs)})"
        return list(map(Excerpt._make, self.db.execute(query)))

    def counts(self, wanted: Collection[str]) -> list[tuple[str, int, int]]:
        """(term, shelf, documents) for those of the terms that occur."""
        query = "SELECT term, shelf, docs FROM counts WHERE term IN (SELECT value FROM json_each(?)) AND docs > 0"
        return self.db.execute(query, (json.dumps(list(wanted)),)).fetchall()

    def sizes(self) -> dict[int, int]:
        return {shelf: docs for _, shelf, docs in self.counts([_ALL])}

    def terms_starting(self, prefix: str, limit: int) -> list[str]:
        query = "SELECT DISTINCT term FROM counts WHERE term >= ? AND term < ? AND docs > 0 LIMIT ?"
        return [term for (term,) in self.db.execute(query, (prefix, prefix + "\uffff", limit))]

    def postings(self, term: str, shelf: int, limit: int) -> dict[int, int]:
        """Each document's weight in hundredths, for the newest ones."""
        query = "SELECT doc, weight FROM postings WHERE term = ? AND shelf = ? ORDER BY doc DESC LIMIT ?"
        return dict(self.db.execute(query, (term, shelf, limit)))

    def postings_among(self, term: str, shelf: int, docs: Collection[int]) -> dict[int, int]:
        query = f"SELECT doc, weight FROM postings WHERE term = ? AND shelf = ? AND doc IN ({_listed(docs)})"
        return dict(self.db.execute(query, (term, shelf)))

    def sightings(self, key: str) -> list[tuple[str, bool]]:
        return self.db.execute("SELECT time, clocked FROM sightings WHERE key = ?", (key,)).fetchall()

    def _facts(self, where: str, values: list[object]) -> dict[int, Fact]:
        rows = self.db.execute(f"SELECT doc, fields, file, bullet FROM facts WHERE {where}", values)
        return {doc: _decoded(fields, file, bullet) for doc, fields, file, bullet in rows}

    def _post(self, shelf: int, doc: int, weights: dict[str, int]) -> None:
        postings = self._postings[shelf]
        for term, weight in weights.items():
            postings[term][doc] = weight
        self._counts[_ALL, shelf] += 1

    def _unpost(self, shelf: int, doc: int, weights: dict[str, int]) -> None:
        keys = [(term, shelf, doc) for term in weights]
        self.db.executemany("DELETE FROM postings WHERE term = ? AND shelf = ? AND doc = ?", keys)
        self._counts.subtract((term, shelf) for term in (*weights, _ALL))

    def _flush(self) -> None:
        lists = {(term, shelf): docs for shelf, some in self._postings.items() for term, docs in some.items()}
        self._counts.update({key: len(docs) for key, docs in lists.items()})
        # In key order and a list at a time, SQLite inserts several times faster.
        self.db.executemany(
            "INSERT OR REPLACE INTO postings SELECT ?, ?, CAST(key AS INTEGER), value FROM json_each(?)",
            ((*key, json.dumps(lists[key])) for key in sorted(lists)),
        )
        self.db.executemany(
            "INSERT INTO counts VALUES (?, ?, ?) ON CONFLICT(term, shelf) DO UPDATE SET docs = docs + excluded.docs",
            [(term, shelf, change) for (term, shelf), change in sorted(self._counts.items()) if change],
        )


def shelf_of(fact: Fact) -> int:
    if isinstance(fact, Section):
        return SECTIONS
    return _SHELVES.get(fact.status, FACTS if fact.category == "knowledge" else RULES)


def weights_of(fact: Fact) -> dict[str, int]:
    return _fact_weights(fact.text, fact.tags, fact.under)


@lru_cache(maxsize=8192)  # a note is indexed in scratch, while it is filed, and in its skill file
def _fact_weights(text: str, tags: tuple[str, ...], under: str) -> dict[str, int]:
    return _weights(text, (*search_tags(text, tags), under))


def _weights(text: str, tags: tuple[str, ...] = ()) -> dict[str, int]:
    """BM25's term weights, against a fixed usual length so that they never need recomputing."""
    own = terms(said := without_pinned_dates(text))
    damping = _K1 * (1 - _B + _B * len(own) / _USUAL_LENGTH)
    weights = dict.fromkeys(terms(" ".join(tags)), round(100 * _TAG_WEIGHT * (_K1 + 1) / (1 + damping)))
    weights |= {SUBJECT + name: round(100 * share) for name, share in subjects(own).items()}
    weights |= {ATTRIBUTE + name: round(100 * odds**0.5) for name, odds in attributes(said).items()}
    return weights | {term: round(100 * count * (_K1 + 1) / (count + damping)) for term, count in Counter(own).items()}


def _links(fact: Fact) -> list[str]:
    marks = [_PINNED] * fact.is_pinned + [_ALWAYS] * fact.is_always
    return [*fact.replaces, *(_DOUBT + old for old in fact.doubts), *marks]


def _listed(docs: Collection[int]) -> str:
    return ",".join(map(str, docs))


def _encoded(fact: Fact) -> str:
    """What every fact has, by position. Then its kind, and whatever else is set."""
    rest = {name: value for name in fact.__match_args__[len(_BASICS) :] if (value := getattr(fact, name))}
    for name in ("layer", "file", "bullet"):
        rest.pop(name, None)
    return json.dumps([*(getattr(fact, name) for name in _BASICS), type(fact).__name__, rest])


def _decoded(fields: str, file: str, bullet: str) -> Fact:
    *plain, tags, origin, replaces, until, kind, rest = json.loads(fields)
    named = {name: _frozen(value) for name, value in rest.items()} if rest else rest
    named.update(layer=layer_of(file), file=file, bullet=bullet)
    make: Callable[..., Fact] = _KINDS[kind]
    return make(*plain, tuple(tags), origin, tuple(replaces), until, **named)


def _frozen(value: Any) -> Any:
    return tuple(map(_frozen, value)) if isinstance(value, list) else value


def _stored(name: str) -> str:
    return f"json_extract(fields, '$[{_BASICS.index(name)}]')"


def _tags(stored: str) -> tuple[str, ...]:
    return () if stored == "[]" else tuple(json.loads(stored))
