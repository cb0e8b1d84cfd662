"""Layer 2: each session's notes meet the stored facts, and leave scratch."""

from collections.abc import Iterator

from memory_skills.learn.apply import Plan, apply
from memory_skills.learn.engine import Progress
from memory_skills.learn.engine_choice import Engines
from memory_skills.learn.known import Known
from memory_skills.learn.operations import Operation
from memory_skills.recall.recaps import Sitting, recaps_due
from memory_skills.store.facts import NOTED, Note


def classify(known: Known, notes: list[Note], engines: Engines, progress: Progress) -> Plan:
    """The notes of a session whose engine fails stay in scratch."""
    sittings: dict[Sitting, list[Note]] = {}
    for note in sorted(notes, key=lambda note: note.moment):
        sittings.setdefault(Sitting(note.session, note.host, note.model), []).append(note)
    sittings |= {sitting: [] for sitting in recaps_due(known.layout) if sitting not in sittings}
    filed: list[Note] = []
    agents: list[str] = []

    def operations() -> Iterator[Operation]:
        for sitting, some in sittings.items():
            if engines.is_ready(engine := engines.serving(sitting)):
                with engines.trying(engine):
                    # After a crash, a note may be back in scratch that has been filed already.
                    fresh = {note.id: note for note in some if not known.get(note.id)}
                    before = len(known.changed)
                    yield from engine.reconcile(sitting.session, list(fresh.values()), known)
                    agents.extend([sitting.host] if sitting.host and len(known.changed) > before else [])
                    filed.extend(some)
            progress("Classifying", len(filed), len(notes))

    plan = apply(operations(), known)
    plan.change.agents = agents
    for note in (note for note in filed if note.status == NOTED):
        plan.change.take(note)
    return plan
