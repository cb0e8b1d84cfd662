"""Running both layers: summarize what is queued, classify what is in scratch, and commit."""

from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from memory_skills.edit.imports.importer import refresh_imports
from memory_skills.errors import EngineError, MemskillsError
from memory_skills.hosts.install.procedure_links import link_procedures
from memory_skills.lean import replace
from memory_skills.learn.apply import Plan, apply
from memory_skills.learn.classifier import classify
from memory_skills.learn.deep import plan_deep
from memory_skills.learn.drafter import propose_skills
from memory_skills.learn.engine import Progress, silent
from memory_skills.learn.engine_choice import Engines
from memory_skills.learn.known import Known, with_known
from memory_skills.learn.notes import scratch_notes
from memory_skills.learn.offline.reconcile import operations_for
from memory_skills.learn.summarizer import summaries, summarize
from memory_skills.recall.code.check import check_while_learning
from memory_skills.recall.index import Index
from memory_skills.recall.indexing import refresh_index, with_index
from memory_skills.recall.recaps import save_recaps
from memory_skills.recall.retired import echoes
from memory_skills.recall.use import note_restated
from memory_skills.store import reports
from memory_skills.store.change import Change
from memory_skills.store.facts import ACTIVE, NOTED, Fact, Note
from memory_skills.store.journal import Journal
from memory_skills.store.layout import Layout
from memory_skills.store.lock import locked
from memory_skills.store.reports import summary
from memory_skills.store.settings import Settings, read_settings
from memory_skills.store.state import LEARN_LOCK, keep_house
from memory_skills.store.store import LOCK_SECONDS, Store, refresh_descriptions
from memory_skills.store.team.publishing import publish
from memory_skills.store.team.stale_edits import check_team_files
from memory_skills.store.topics import fit_files

WAIT_FOR_WORKER_SECONDS = 3600
_MAX_PREVIEWED_NOTES = 200
_PLANS = 3
_NEWEST_FACTS = 200


def consolidate(store: Store, progress: Progress = silent, resting: Collection[str] = ()) -> Plan:
    layout = store.layout
    with _learning(store, resting) as engines:
        summarize(store, engines, progress)
        drafted = propose_skills(store, engines)
        plan = _file_notes(store, engines, progress)
        note_restated(layout, plan.restated)
        save_recaps(layout, plan.recaps)
        refresh_imports(store)
        counts = {what: count for what, count in plan.counts.items() if what != "already known"}
        reports.add_news(layout, counts, _learned(plan))
        if drafted:
            plan.counts["pending"] += len(drafted)
            plan.change.lines += drafted
        with store.writing() as layout:
            link_procedures(layout)
            fit_files(store)
            refresh_descriptions(store)
            keep_house(layout)
            store.history.pack()
        if layout.user:
            with (user := Store(layout.user)).writing():
                fit_files(user)
                refresh_descriptions(user)
        Journal(layout).evict(read_settings(layout).journal_mb * 1_000_000)
        refresh_index(layout)
        check_while_learning(layout)
    return plan


def _learned(plan: Plan) -> list[str]:
    """Newest first, and without those that were only said again."""
    written = "\n".join(bullet for bullets in plan.change.add.values() for bullet in bullets)
    facts = sorted(plan.outcomes.values(), key=lambda fact: -fact.moment)[:_NEWEST_FACTS]
    return list(dict.fromkeys(fact.id for fact in facts if fact.status == ACTIVE and f"<!-- {fact.id}" in written))


def take_notes(store: Store, resting: Collection[str] = ()) -> None:
    """The work after a turn: summarize it, and mark what it corrects so that the old fact is hidden at once."""
    with _learning(store, resting, is_whole=False) as engines:
        summarize(store, engines, silent)
        # A model has marked its own notes.
        notes = [note for note in scratch_notes(store.layout)[-_MAX_PREVIEWED_NOTES:] if not note.worded]
        plan = with_known(store.layout, lambda known: apply(operations_for(notes, known), known))
        change = Change()
        for note in notes:
            outcome = plan.outcomes.get(note.id, note)
            if outcome.status == ACTIVE and outcome.id == note.id and (marked := _marked(note, outcome)) != note:
                change.take(note)
                change.put(marked, NOTED)
        if change.add:
            with store.writing():
                # A note that was forgotten meanwhile must not be written back.
                if set(notes) <= set(scratch_notes(store.layout)):
                    store.apply(change)
        refresh_index(store.layout)


def _marked(note: Note, outcome: Fact) -> Note:
    # An agent's note hides nothing: it may never be approved.
    if note.origin != "user":
        return note
    return replace(note, replaces=outcome.replaces, text=outcome.text, about="")


def preview(store: Store, progress: Progress = silent) -> Plan:
    """What `consolidate` would do. The engine is asked, and nothing is stored."""
    layout = store.layout
    engines = Engines(layout, read_settings(layout))
    notes = scratch_notes(layout) + [note for *_, notes in summaries(layout, engines, progress) for note in notes]
    plan = with_known(layout, lambda known: classify(known, notes, engines, progress))
    engines.raise_failure()
    return plan


def _file_notes(store: Store, engines: Engines, progress: Progress) -> Plan:
    for _ in range(_PLANS):
        if (plan := _try_to_file(store, engines, progress)) is not None:
            return plan
    # The facts keep changing under the engine, and asking it again and again would have no end.
    with store.writing():
        notes, offline = scratch_notes(store.layout), Engines(store.layout, Settings())
        plan = with_known(store.layout, lambda known: classify(known, notes, offline, progress))
        store.apply(plan.change)
    return plan


def _try_to_file(store: Store, engines: Engines, progress: Progress) -> Plan | None:
    """Classify without the write lock, since a model is slow. None if the plan is out of date by then."""
    layout = store.layout
    with store.writing():  # finishes an interrupted change, which the plan has to see
        notes = scratch_notes(layout)

    def classified(known: Known) -> tuple[set[Fact], Plan]:
        return _newest(known.index), classify(known, notes, engines, progress)

    newest, plan = with_known(layout, classified)
    if not notes:
        return plan
    with store.writing():
        newcomers = with_index(layout, _newest) - newest
        if (
            scratch_notes(layout) != notes
            or any(echoes(note.text, fact) for fact in newcomers for note in notes)
            or not still_applies(layout, plan)
        ):
            return None
        store.apply(plan.change)
    return plan


def _newest(index: Index) -> set[Fact]:
    return set(index.facts(ACTIVE, limit=_NEWEST_FACTS))


def still_applies(layout: Layout, plan: Plan) -> bool:
    def is_untouched(index: Index) -> bool:
        return all(any(now.bullet == fact.bullet for now in index.with_id(fact.id)) for fact in plan.touched)

    return with_index(layout, is_untouched)


@contextmanager
def _learning(store: Store, resting: Collection[str], *, is_whole: bool = True) -> Iterator[Engines]:
    """One learner at a time. How it went is kept for `status`, the next session start and the worker's pauses."""
    layout, model, failed = store.layout, "", list[str]()
    with locked(layout.state / LEARN_LOCK, WAIT_FOR_WORKER_SECONDS):
        try:
            settings = read_settings(layout)
            model = settings.model
            yield (engines := Engines(layout, settings, resting))
            failed = [*resting, *engines.failures]
            engines.raise_failure()
        except Exception as error:
            cause = str(error) if isinstance(error, MemskillsError) else f"{type(error).__name__}: {error}."
            failed = failed if isinstance(error, EngineError) else []
            reports.record_failure(layout, "learning", cause, model=model, engines=failed, filing=is_whole)
            raise
        # Taking notes says nothing about whether they can be filed, so it must not reset that count.
        if not engines.has_passed_over and (is_whole or not reports.last_failure(layout, "learning").get("filing")):
            reports.record_success(layout)


@dataclass(frozen=True)
class Consolidated:
    counts: dict[str, int]
    changes: list[str]

    @property
    def summary(self) -> str:
        return summary(self.counts) or "nothing new"

    def __add__(self, other: "Consolidated") -> "Consolidated":
        return Consolidated(dict(Counter(self.counts) + Counter(other.counts)), self.changes + other.changes)


def consolidate_now(store: Store, progress: Progress, *, deep: bool, share: bool) -> Consolidated:
    plans = [consolidate(store, progress)]
    if deep:
        plans.append(_tidy(store, progress))
    return _account(plans) + publish_now(store) if share and store.layout.shared else _account(plans)


def publish_now(store: Store) -> Consolidated:
    check_team_files(store, LOCK_SECONDS)
    with store.writing():
        lines = publish(store)
    refresh_index(store.layout)
    return Consolidated(dict(Counter("shared" if line.startswith("Share") else "unshared" for line in lines)), lines)


def rehearse(store: Store, progress: Progress, *, deep: bool) -> Consolidated:
    return _account([preview(store, progress), *([_judged(store, progress)] if deep else [])])


def _judged(store: Store, progress: Progress) -> Plan:
    store.commit_hand_edits()
    engines = Engines(store.layout, read_settings(store.layout))
    return with_known(store.layout, lambda known: plan_deep(known, engines, progress))


def _tidy(store: Store, progress: Progress) -> Plan:
    """Judged without the write lock, since a model is slow."""
    with locked(store.layout.state / LEARN_LOCK, WAIT_FOR_WORKER_SECONDS):
        plan = _judged(store, progress)
        with store.writing():
            if not still_applies(store.layout, plan):
                raise MemskillsError(
                    "A fact was edited while it was being judged, so nothing was tidied. Run it again."
                )
            store.apply(plan.change)
            fit_files(store)
    refresh_index(store.layout)
    return plan


def _account(plans: list[Plan]) -> Consolidated:
    counts = sum((plan.counts for plan in plans), Counter[str]())
    return Consolidated(dict(counts), [line for plan in plans for line in plan.change.lines])
