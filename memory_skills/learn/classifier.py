"""Layer 2: each note meets the related facts, and is added, merged, supersedes one, or retracts one."""

import re
from collections import Counter
from contextlib import closing
from dataclasses import dataclass, field

from memory_skills.errors import MemskillsError
from memory_skills.learn.interface import Engine, Verdict
from memory_skills.learn.offline.engine import is_later
from memory_skills.learn.offline.plain_words import bare_correction, targets
from memory_skills.learn.offline.relations import statement
from memory_skills.learn.progress import Progress
from memory_skills.learn.scope import follows_the_user, in_scope, names_the_project
from memory_skills.learn.trust import credited, needs_approval
from memory_skills.recall.index import FACTS, FORGOTTEN_SHELF, PAST, PENDING_SHELF, RULES, Index
from memory_skills.recall.query import parse_query
from memory_skills.recall.ranking import rank_facts
from memory_skills.recall.retired import echoes
from memory_skills.store.change import Change, Verb, placed, public
from memory_skills.store.facts import ACTIVE, FORGOTTEN, NOTED, PENDING, SUPERSEDED, Fact, moment_of, new_id
from memory_skills.store.layout import Layout
from memory_skills.store.status import summary
from memory_skills.text.changes import names_a_change
from memory_skills.text.dates import MONTHS, WEEKDAYS
from memory_skills.text.end_dates import end_date
from memory_skills.text.keywords import keywords, rarity, topics
from memory_skills.text.words import stem

MAX_FACTS = 200_000

_RELATED = 8
_USUAL_TAGS = 8
_MAX_PROPOSALS = 5


@dataclass
class Plan:
    """What a set of notes does to the memory."""

    change: Change = field(default_factory=Change)
    counts: Counter[str] = field(default_factory=Counter)
    outcomes: dict[str, Fact] = field(default_factory=dict)  # by note id: the fact that now holds it
    touched: list[Fact] = field(default_factory=list)  # stored facts that the plan moves
    restated: list[tuple[str, str]] = field(default_factory=list)  # a fact's id, and the day


def classify(layout: Layout, index: Index, notes: list[Fact], engine: Engine, progress: Progress) -> Plan:
    with closing(Index()) as batch:
        sorter = _Sorter(layout, index, batch, engine)
        for done, note in enumerate(sorted(notes, key=lambda note: note.moment), 1):
            sorter.sort(note)
            progress("Classifying", done, len(notes))
    plan, sizes = sorter.plan, index.sizes()
    if plan.counts["learned"] and sizes.get(RULES, 0) + sizes.get(FACTS, 0) + plan.counts["learned"] > MAX_FACTS:
        raise MemskillsError(
            f"A memory holds at most {MAX_FACTS:,} facts. Forget some; nothing new was filed or dropped."
        )
    if len(plan.change.lines) > 1:
        plan.change.subject = summary(plan.counts).capitalize()
    return plan


class _Sorter:
    def __init__(self, layout: Layout, index: Index, batch: Index, engine: Engine) -> None:
        self.plan = Plan()
        self._layout, self._index = layout, index
        self._has_user_store = layout.user is not None
        self._batch = batch  # what this plan has added, which later notes must meet too
        self._engine = engine
        self._current: dict[str, Fact] = {}  # facts as this plan has left them

    def sort(self, note: Fact) -> None:
        if note.status == NOTED:
            self.plan.change.take(note)
        if note.id in self._current or any(fact.status != NOTED for fact in self._index.with_id(note.id)):
            return
        related = self._related(note)
        if note.extra("retracts"):
            self._retract(note, [fact for fact in related if fact.status == ACTIVE])
        elif correction := bare_correction(note.text):
            self._correct(note, correction)
        elif twin := next((fact for fact in related if _repeats(note, fact)), None):
            self._merge(note, twin)
        else:
            rivals = [fact for fact in related if _may_conflict(note, fact)][:_RELATED]
            verdict = self._engine.classify(note, rivals) if rivals else Verdict("add")
            if verdict.action == "same":
                self._merge(note, verdict.facts[0])
            elif verdict.facts or not note.extra("tentative"):
                doubted = ",".join(fact.id for fact in verdict.doubted if note.origin == "user")
                self._add(note.with_extra("doubts", doubted), verdict.facts)

    def _related(self, note: Fact) -> list[Fact]:
        hits = []
        # A change may name only the new thing. What it replaces is another of its kind.
        kinds = (
            [topic for term in statement(note.text).terms for topic in topics(term)]
            if names_a_change(note.text)
            else []
        )
        wording = " ".join([note.text, *kinds[:4]])
        for index in (self._index, self._batch):
            query = parse_query(index, wording, expanded=False)
            for shelves in ((RULES, FACTS), (PAST, PENDING_SHELF, FORGOTTEN_SHELF)):
                whole = sum(concept.weight for concept in query.concepts)
                hits += [
                    (hit.score / whole, hit.item) for hit in rank_facts(index, query, shelves, _RELATED)[:_RELATED]
                ]
        hits.sort(key=lambda pair: -pair[0])
        return [self._current.get(fact.id, fact) for _, fact in hits if isinstance(fact, Fact)]

    def _merge(self, note: Fact, fact: Fact) -> None:
        self.plan.outcomes[note.id] = fact
        if fact.status != FORGOTTEN:
            if note.origin == "user" and note.moment != fact.moment:
                self.plan.restated.append((fact.id, note.date))
            self._cite(fact, note)
            self.plan.counts["already known"] += 1

    def _add(self, note: Fact, conflicts: tuple[Fact, ...]) -> None:
        newer = [fact for fact in conflicts if is_later(fact, note)]
        older = [fact for fact in conflicts if fact not in newer and fact.status == ACTIVE]
        # A correction seldom repeats the words by which its subject was known, so it inherits them.
        inherited = [
            word
            for old in older
            for word in (*keywords(old.text)[:5], *old.tags)
            if stem(word) not in statement(note.text).terms
        ]
        tags = tuple(dict.fromkeys([*note.tags, *(word for word in inherited if not _is_value(word, older))]))
        tags = tags[: max(len(note.tags), _USUAL_TAGS)]
        fact = public(note)._replace(replaces=tuple(old.id for old in older), tags=tags)
        fact = self._scoped(fact.with_extra("ends", end_date(fact.text, fact.date)), note)
        fact = fact.with_extra("pin", "yes" if note.is_pinned or any(old.is_pinned for old in older) else "")
        if needs_approval(self._index, note, older):
            fact = self._put(fact, PENDING, "Hold for review", "pending")
        else:
            if not note.extra("command"):
                fact = credited(fact, older)
            if newer:
                # It arrived late: something said since has already replaced it.
                fact = self._put(fact._replace(until=min(new.date for new in newer)), SUPERSEDED, "File as past", "")
            else:
                fact = self._put(fact, ACTIVE, "Learn", "" if older else "learned")
            for old in older:
                self._replace(old, fact)
        self._cite(fact, note)
        self.plan.outcomes[note.id] = fact

    def _retract(self, note: Fact, related: list[Fact]) -> None:
        """Only a request that fits one fact alone deletes anything."""
        topic = set(statement(note.text).terms)
        fitting = [fact for fact in related if len(topic & set(statement(fact.text).terms)) >= 0.75 * len(topic)]
        if len(fitting) == 1 and not is_later(fitting[0], note):
            if fitting[0].id not in self._current:
                self.plan.touched.append(fitting[0])
            self.plan.change.take(fitting[0])
            erased = fitting[0]._replace(extras=(("gone", note.time),))
            self.plan.outcomes[note.id] = self._record(erased, FORGOTTEN, "Forget", "forgot")
        else:
            for fact in fitting[:_MAX_PROPOSALS]:
                self._propose(
                    note, fact._replace(text=f"Forget: {fact.text}", replaces=()).with_extra("forgets", fact.id)
                )

    def _correct(self, note: Fact, correction: str) -> None:
        about = note.extra("about")
        meant = targets(correction, about, self._related(note._replace(text=f"{correction} {about}")))
        for old, wording in list(meant.items())[:_MAX_PROPOSALS]:
            corrected = note._replace(text=wording, category=old.category, tags=old.tags, file=old.file)
            if len(meant) == 1:
                self._add(corrected, (old,))
            else:
                self._propose(note, corrected._replace(replaces=(old.id,)).with_extra("offer", note.id))
        if not meant:
            self._propose(note, note._replace(text=f"{about} {note.text}".strip()))

    def _propose(self, note: Fact, fact: Fact) -> None:
        """What the user meant is unclear, so nothing changes until they choose."""
        kept = tuple(pair for pair in fact.extras if pair[0] in ("forgets", "offer"))
        fact = fact._replace(id=new_id(note.id, fact.text), time=note.time, origin=note.origin, extras=kept)
        if not self._index.with_id(fact.id):
            self._cite(fact := self._put(fact, PENDING, "Hold for review", "pending"), note)
        self.plan.outcomes[note.id] = placed(fact, PENDING)

    def _scoped(self, fact: Fact, note: Fact) -> Fact:
        is_general = self._has_user_store and follows_the_user(note, self._layout, self._index)
        return in_scope(
            fact.with_extra("scope", ""),
            fact.extra("scope") or ("user" if is_general else "project" if names_the_project(note) else fact.scope),
        )

    def _replace(self, old: Fact, new: Fact) -> None:
        if old.id not in self._current:
            self.plan.touched.append(old)
        self.plan.change.supersede(old, new)
        self._current[old.id] = old._replace(status=SUPERSEDED, until=new.date)
        self.plan.counts["replaced"] += 1

    def _put(self, fact: Fact, status: str, verb: Verb, count: str) -> Fact:
        fact = self._record(fact, status, verb, count)
        with self._batch.writing():
            self._batch.add_fact(fact)
        return fact

    def _record(self, fact: Fact, status: str, verb: Verb, count: str) -> Fact:
        self._current[fact.id] = fact = self.plan.change.put(fact, status)
        self.plan.change.tell(verb, fact)
        self.plan.counts.update([count] if count else [])
        return fact

    def _cite(self, fact: Fact, note: Fact) -> None:
        where = {"session": note.extra("session"), "turn": note.extra("turn"), "time": note.time}
        self.plan.change.sources.append({"fact": fact.id, "quote": note.extra("quote") or note.text, **where})


def _is_value(word: str, facts: list[Fact]) -> bool:
    """A name or a month may be the very thing that was corrected."""
    if names_a_change(word):
        return True
    return (
        word in MONTHS
        or word in WEEKDAYS
        or rarity(stem(word)) > 0.95
        or any(stem(word) in statement(fact.text).names for fact in facts)
    )


def _repeats(note: Fact, fact: Fact) -> bool:
    """The same words again. Said anew after it was replaced or forgotten, a fact is news."""
    if fact.status == PENDING and note.origin == "user":
        return False
    if fact.status in (SUPERSEDED, FORGOTTEN) and not note.extra("turn"):
        return False  # added by hand, just now
    if fact.status == FORGOTTEN:
        is_old = note.moment < moment_of(fact.extra("gone")) or note.moment == fact.moment
        return is_old and echoes(note.text, fact)
    if fact.status == SUPERSEDED and note.moment >= fact.moment and note.date >= fact.until:
        return False
    return re.findall(r"[\w+#]+", note.text.casefold()) == re.findall(r"[\w+#]+", fact.text.casefold())


def _may_conflict(note: Fact, fact: Fact) -> bool:
    if fact.status != ACTIVE and not (fact.status == SUPERSEDED and is_later(fact, note)):
        return False
    if note.extra("turn") and note.time == fact.time and not names_a_change(note.text):
        return False  # said in one breath
    # Two people's "I" are two subjects, and a mended command contradicts nothing.
    speakers = {note.extra("speaker"), fact.extra("speaker")}
    return (len(speakers) == 1 or not re.search(r"(?i)\b(?:i|my|me)\b", fact.text)) and not note.extra("command")
