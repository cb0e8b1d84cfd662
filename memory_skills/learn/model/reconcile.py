"""Layer 2 with a model: notes beside the stored facts, and the operations that its verdicts on them come to."""

from collections.abc import Collection, Iterable, Iterator
from typing import Generic, TypeVar

from memory_skills.learn.known import Known, repeats
from memory_skills.learn.model.evidence import inventions, tags_from
from memory_skills.learn.model.replies import Reconciled, Verdicts, Written
from memory_skills.learn.notes import as_add
from memory_skills.learn.operations import Add, Ask, Confirm, Operation, Retract, Revise
from memory_skills.store.facts import ACTIVE, MAX_FACT_CHARS, NOTED, Fact, Note, new_id
from memory_skills.store.filenames import OWN, USERS
from memory_skills.store.files import Json
from memory_skills.store.sources import Source, sources_of
from memory_skills.text.dates import without_pinned_dates
from memory_skills.text.plain import one_line, shorten
from memory_skills.text.secrets import redact
from memory_skills.text.sentences import is_rule

_FACT_CHARS, _QUOTE_CHARS = 400, 200


Judged = TypeVar("Judged", bound=Fact)


class Table(Generic[Judged]):
    """The notes and facts of one request, under the short ids by which the model names them."""

    def __init__(self, notes: list[Judged], facts: list[Fact], known: Known, worded: str, context: str = "") -> None:
        self.notes = {f"n{number}": note for number, note in enumerate(notes, 1)}
        self.facts = {f"f{number}": fact for number, fact in enumerate(facts, 1)}
        self._all: dict[str, Fact] = {**self.notes, **self.facts}
        self._known, self._worded = known, worded
        self._context = context  # what else the model is shown
        self._settled: set[str] = set()
        self._made_from: dict[str, list[str]] = {}

    def shown_facts(self) -> Json:
        return {
            key: shorten(fact.text, _FACT_CHARS) + " (by the agent)" * (fact.origin != "user")
            for key, fact in self.facts.items()
        }

    def _open(self, keys: Iterable[str]) -> list[str]:
        """Those that are notes, and not dealt with yet."""
        return [key for key in dict.fromkeys(keys) if key in self.notes and key not in self._settled]

    def _twins(self, reply: Verdicts) -> dict[str, Fact]:
        """Values that differ never merge."""
        pairs = [(pair.note, self._all.get(pair.fact)) for pair in reply.repeats if pair.note != pair.fact]
        return {
            key: twin
            for key, twin in pairs
            if twin and self._open([key]) and not _states_another_value(self.notes[key], twin)
        }

    def _holder(self, fact: Fact) -> Fact | None:
        """What holds its content now, which may be a fact that it has just been merged into."""
        if (current := self._known.get(fact.id)) and current.status == ACTIVE:
            return current
        heirs = (each for each in self._known.changed.values() if each.status == ACTIVE)
        return next((each for each in heirs if fact.id in self._made_from.get(each.id, ())), None)

    def _rewritten(self, reply: Verdicts, changeable: Collection[str]) -> Iterator[Revise]:
        mentioned = {*reply.drop, *(pair.note for pair in reply.repeats), *(k for w in reply.write for k in _named(w))}
        for group in _connected(reply.write):
            keys = [key for key in dict.fromkeys(key for each in group for key in _named(each)) if key in self._all]
            named = [self._all[key] for key in keys]
            # A note may stand as it is, while the reply only writes what is left of the fact that it replaces.
            standing = [k for k, n in self.notes.items() if k not in mentioned and set(self._hinted(n)) & set(named)]
            is_allowed = all(key in changeable for key in keys if key in self.facts)
            if not is_allowed or self.notes.keys().isdisjoint(keys + standing):
                continue
            hinted = [old for key in keys + standing for old in self._hinted(self._all[key])]
            old = [fact for fact in dict.fromkeys(named + hinted) if fact.status == ACTIVE]
            sources = sources_of(self._known.layout, [fact.id for fact in old]) if old else {}
            new = [self._written(each, sources) for each in group]
            if all(new):
                self._settled |= {*keys, *standing}
                mentioned |= set(standing)
                left = [note for key in standing if isinstance(note := self.notes[key], Note)]
                new += [as_add(note) for note in left if not note.is_retraction]
                is_merge = not hinted and not any(each.replaces for each in group)
                yield Revise(tuple(old), tuple(filter(None, new)), is_merge)

    def _hinted(self, note: Fact) -> list[Fact]:
        return list(filter(None, map(self._known.get, note.replaces))) if isinstance(note, Note) else []

    def _written(self, written: Written, sources: dict[str, list[Source]]) -> Add | None:
        """None if it invents something, or would pass an agent's words off as the user's."""
        parts = [self._all[key] for key in dict.fromkeys(written.made_from) if key in self._all]
        text = redact(one_line(written.fact))
        evidence = [
            s for part in parts for s in (as_add(part).evidence if isinstance(part, Note) else sources[part.id])
        ]
        said = " ".join([*(fact.text for fact in self._all.values()), *(each.quote for each in evidence)])
        if not parts or not 0 < len(text) <= MAX_FACT_CHARS or inventions(text, f"{said} {self._context}"):
            return None
        origins = {part.origin for part in parts}
        guards_user = written.category == "preferences" or is_rule(text)
        if len(origins) > 1 and (guards_user or any(p.origin == "user" and p.status != NOTED for p in parts)):
            return None
        last = max(parts, key=lambda part: part.moment)
        evidence = [source._replace(worded=self._worded) for source in evidence]
        fact = Note(
            id=new_id(evidence[0].turn if evidence else last.id, text),
            text=text,
            category=written.category,
            time=last.time,
            tags=tags_from(written.keywords, text) or last.tags,
            origin="user" if origins == {"user"} else "agent",
            speaker=last.speaker,
            is_always=written.always,
            quote=" ".join(each.quote for each in evidence),
            layer=USERS if all(part.scope == "user" for part in parts) else OWN,
        )
        self._made_from[fact.id] = [part.id for part in parts]
        return Add(fact, tuple(evidence))


class SessionTable(Table[Note]):
    """A session's notes."""

    def shown_notes(self) -> Json:
        keys = {fact.id: key for key, fact in self._all.items()}
        shown = {}
        for key, note in self.notes.items():
            is_retraction = note.is_retraction
            fields = {
                "takes_back" if is_retraction else "note": note.text,
                "by": note.origin,
                "said": shorten(note.quote, _QUOTE_CHARS) if is_retraction or note.origin == "user" else "",
                "asked": note.is_asked,
                "replaces": [keys[old] for old in note.replaces if old in keys],
            }
            shown[key] = {name: value for name, value in fields.items() if value}
        return shown

    def operations(self, reply: Reconciled) -> Iterator[Operation]:
        """A note that the reply leaves alone, or of which it says something unusable, is stored as it is."""
        yield from self._rewritten(reply, self.facts.keys())
        yield from self._retracted(reply)
        yield from self._asked(reply)
        may_drop_any = any(note.is_retraction for note in self.notes.values())
        self._settled |= {key for key in self._open(reply.drop) if may_drop_any or not self.notes[key].is_asked}
        twins = self._twins(reply)
        for key in (key for key in self._open(self.notes) if key not in twins):
            yield from self._as_it_is(self.notes[key])
        for key, twin in twins.items():
            held = self._holder(twin)
            yield from [Confirm(held, as_add(self.notes[key]))] if held else self._as_it_is(self.notes[key])

    def _retracted(self, reply: Reconciled) -> Iterator[Retract]:
        for pair in reply.retract:
            if pair.note in self.notes and pair.fact in self.facts and pair.fact not in self._settled:
                note = self.notes[pair.note]
                # A note that states something of its own is still stored.
                self._settled |= {pair.note} if note.is_retraction else set()
                yield Retract(self.facts[pair.fact], as_add(note))

    def _asked(self, reply: Reconciled) -> Iterator[Ask]:
        for unclear in (each for each in reply.ask if self._open([each.note])):
            said = as_add(self.notes[unclear.note])
            meant = [self.facts[key] for key in unclear.facts if key in self.facts]
            if meant and said.fact.origin == "user":
                self._settled.add(unclear.note)
                is_retraction = self.notes[unclear.note].is_retraction
                yield Ask(tuple(Retract(fact) if is_retraction else Revise((fact,), (said,)) for fact in meant), said)

    def _as_it_is(self, note: Note) -> Iterator[Operation]:
        old = [fact for fact in map(self._known.get, note.replaces) if fact and fact.status == ACTIVE]
        if note.is_retraction:
            yield from (Retract(fact, as_add(note)) for fact in old)
        elif twin := next((fact for fact in self._known.related(note.text) if repeats(note, fact)), None):
            yield Confirm(twin, as_add(note))
        else:
            yield Revise(tuple(old), (as_add(note),))


class ReviewTable(Table[Fact]):
    """Stored facts that are judged again, in the place of notes."""

    def operations(self, reply: Verdicts, changeable: Collection[str]) -> Iterator[Operation]:
        """Of the other facts, only those with an id in `changeable` may go."""
        yield from self._rewritten(reply, [key for key, fact in self.facts.items() if fact.id in changeable])
        for key in self._open(reply.drop):
            self._settled.add(key)
            yield Retract(self.notes[key])
        for key, twin in self._twins(reply).items():
            if (held := self._holder(twin)) and (held.origin == "user" or self.notes[key].origin != "user"):
                yield Revise((self.notes[key], held), (Add(held),), is_merge=True)


def _named(written: Written) -> list[str]:
    return [*written.made_from, *written.replaces]


def _connected(writes: list[Written]) -> list[list[Written]]:
    """Those that name the same note or fact stand or fall together, as the halves of a split do."""
    groups: list[list[Written]] = []
    for written in writes:
        linked = [group for group in groups if any(set(_named(written)) & set(_named(other)) for other in group)]
        groups = [group for group in groups if group not in linked]
        groups.append([*(other for group in linked for other in group), written])
    return groups


def _states_another_value(note: Fact, fact: Fact) -> bool:
    one, other = without_pinned_dates(note.text), without_pinned_dates(fact.text)
    return bool(inventions(one, other) and inventions(other, one))
