"""Running both layers: summarize what is queued, classify what is in scratch, and commit."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager

from memory_skills.capture.journal import Journal
from memory_skills.errors import EngineError, MemskillsError
from memory_skills.imports.importer import refresh_imports
from memory_skills.learn.apply import Plan, apply
from memory_skills.learn.choice import Engines
from memory_skills.learn.classifier import classify
from memory_skills.learn.known import Known, with_known
from memory_skills.learn.notes import scratch_notes
from memory_skills.learn.offline.reconcile import operations_for
from memory_skills.learn.progress import Progress, silent
from memory_skills.learn.summarizer import summaries, summarize
from memory_skills.recall.index import Index
from memory_skills.recall.indexing import refresh_index, with_index
from memory_skills.recall.recaps import save_recaps
from memory_skills.recall.retired import echoes
from memory_skills.store import status
from memory_skills.store.change import Change
from memory_skills.store.facts import ACTIVE, NOTED, Fact
from memory_skills.store.housekeeping import keep_house
from memory_skills.store.layout import LEARN_LOCK, Layout
from memory_skills.store.lock import locked
from memory_skills.store.restated import note_restated
from memory_skills.store.settings import Settings, read_settings
from memory_skills.store.store import Store
from memory_skills.store.upkeep import fit_files, refresh_descriptions
from memory_skills.work.code_check import check_while_learning

WAIT_FOR_WORKER_SECONDS = 3600
_MAX_PREVIEWED_NOTES = 200
_PLANS = 3
_NEWEST_FACTS = 200


def consolidate(store: Store, progress: Progress = silent, resting: Collection[str] = ()) -> Plan:
    layout = store.layout
    with _learning(store, resting) as engines:
        summarize(store, engines, progress)
        plan = _file_notes(store, engines, progress)
        note_restated(layout, plan.restated)
        save_recaps(layout, plan.recaps)
        refresh_imports(store)
        counts = {what: count for what, count in plan.counts.items() if what != "already known"}
        status.add_news(layout, counts, _learned(plan))
        with store.writing():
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
        notes = [note for note in scratch_notes(store.layout)[-_MAX_PREVIEWED_NOTES:] if not note.extra("worded")]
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


def _marked(note: Fact, outcome: Fact) -> Fact:
    # An agent's note hides nothing: it may never be approved.
    if note.origin != "user":
        return note
    return note._replace(replaces=outcome.replaces, text=outcome.text).with_extra("about", "")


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
            status.record_failure(layout, "learning", cause, model=model, engines=failed, filing=is_whole)
            raise
        # Taking notes says nothing about whether they can be filed, so it must not reset that count.
        if not engines.has_passed_over and (is_whole or not status.last_failure(layout, "learning").get("filing")):
            status.record_success(layout)
