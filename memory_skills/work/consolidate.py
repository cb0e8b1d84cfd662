"""Running both layers: summarize what is queued, classify what is in scratch, and commit."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from memory_skills.capture.journal import Journal
from memory_skills.errors import MemskillsError
from memory_skills.imports.importer import refresh_imports
from memory_skills.learn.choice import choose_engine
from memory_skills.learn.classifier import Plan, classify
from memory_skills.learn.interface import Engine
from memory_skills.learn.offline.engine import OfflineEngine
from memory_skills.learn.offline.recapper import recap_sessions
from memory_skills.learn.progress import Progress, silent
from memory_skills.learn.summarizer import scratch_notes, summaries, summarize
from memory_skills.recall.index import Index
from memory_skills.recall.indexing import refresh_index, with_index
from memory_skills.recall.retired import echoes
from memory_skills.store import status
from memory_skills.store.change import Change
from memory_skills.store.facts import ACTIVE, NOTED, Fact
from memory_skills.store.housekeeping import keep_house
from memory_skills.store.layout import LEARN_LOCK, Layout
from memory_skills.store.lock import locked
from memory_skills.store.restated import note_restated
from memory_skills.store.settings import read_settings
from memory_skills.store.store import Store
from memory_skills.store.upkeep import fit_files, refresh_descriptions

_WAIT_FOR_WORKER_SECONDS = 3600
_MAX_PREVIEWED_NOTES = 200
_PLANS = 3
_RECAPPED = 5
_NEWEST_FACTS = 200


def consolidate(store: Store, progress: Progress = silent) -> Plan:
    layout = store.layout
    with _learning(store) as engine:
        summarize(store, engine, progress)
        plan = _file_notes(store, engine, progress)
        note_restated(layout, plan.restated)
        refresh_imports(store)
        status.add_news(layout, {what: count for what, count in plan.counts.items() if what != "already known"})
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
        with_index(layout, partial(_recap, layout))
    return plan


def _recap(layout: Layout, index: Index) -> None:
    """Of the newest sessions, and of older ones that have gone on."""
    ongoing = [message.session for message in Journal(layout).just_summarized()[-1:]]
    recap_sessions(layout, index, list(dict.fromkeys(index.latest_sessions(_RECAPPED) + ongoing)))


def take_notes(store: Store) -> None:
    """The work after a turn: summarize it, and mark what it corrects so that the old fact is hidden at once."""
    with _learning(store, is_whole=False) as engine:
        summarize(store, engine, silent)
        notes = scratch_notes(store.layout)[-_MAX_PREVIEWED_NOTES:]
        plan = with_index(store.layout, lambda index: classify(store.layout, index, notes, OfflineEngine(), silent))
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
    engine = choose_engine(layout, read_settings(layout))
    notes = scratch_notes(layout) + [note for _, notes in summaries(layout, engine, progress) for note in notes]
    return with_index(layout, lambda index: classify(store.layout, index, notes, engine, progress))


def _file_notes(store: Store, engine: Engine, progress: Progress) -> Plan:
    for _ in range(_PLANS):
        if (plan := _try_to_file(store, engine, progress)) is not None:
            return plan
    # The facts keep changing under the engine, and asking it again and again would have no end.
    with store.writing():
        notes = scratch_notes(store.layout)
        plan = with_index(store.layout, lambda index: classify(store.layout, index, notes, OfflineEngine(), progress))
        store.apply(plan.change)
    return plan


def _try_to_file(store: Store, engine: Engine, progress: Progress) -> Plan | None:
    """Classify without the write lock, since a model is slow. None if the plan is out of date by then."""
    layout = store.layout
    with store.writing():  # finishes an interrupted change, which the plan has to see
        notes = scratch_notes(layout)
    if not notes:
        return Plan()
    newest = with_index(layout, _newest)
    plan = with_index(layout, lambda index: classify(store.layout, index, notes, engine, progress))
    with store.writing():
        newcomers = with_index(layout, _newest) - newest
        if (
            scratch_notes(layout) != notes
            or any(echoes(note.text, fact) for fact in newcomers for note in notes)
            or not with_index(layout, lambda index: _still_applies(index, plan))
        ):
            return None
        store.apply(plan.change)
    return plan


def _newest(index: Index) -> set[Fact]:
    return set(index.facts(ACTIVE, limit=_NEWEST_FACTS))


def _still_applies(index: Index, plan: Plan) -> bool:
    return all(any(now.bullet == fact.bullet for now in index.with_id(fact.id)) for fact in plan.touched)


@contextmanager
def _learning(store: Store, *, is_whole: bool = True) -> Iterator[Engine]:
    """One learner at a time. How it went is kept for `status` and the next session start."""
    layout, model = store.layout, ""
    with locked(layout.state / LEARN_LOCK, _WAIT_FOR_WORKER_SECONDS):
        try:
            settings = read_settings(layout)
            model = settings.model
            yield choose_engine(layout, settings)
        except Exception as error:
            cause = str(error) if isinstance(error, MemskillsError) else f"{type(error).__name__}: {error}."
            status.record_failure(layout, "learning", cause, model=model, filing=is_whole)
            raise
        # Taking notes says nothing about whether they can be filed, so it must not reset that count.
        if is_whole or not status.last_failure(layout, "learning").get("filing"):
            status.record_success(layout)
