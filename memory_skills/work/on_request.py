"""`memskills consolidate`: what the worker does, and what is done only when someone asks."""

from collections import Counter
from dataclasses import dataclass

from memory_skills.errors import MemskillsError
from memory_skills.learn.apply import Plan
from memory_skills.learn.choice import Engines
from memory_skills.learn.deep import plan_deep
from memory_skills.learn.known import with_known
from memory_skills.learn.progress import Progress
from memory_skills.recall.indexing import refresh_index
from memory_skills.store.layout import LEARN_LOCK
from memory_skills.store.lock import locked
from memory_skills.store.publishing import publish
from memory_skills.store.settings import read_settings
from memory_skills.store.status import summary
from memory_skills.store.store import LOCK_SECONDS, Store
from memory_skills.store.team_edits import check_team_files
from memory_skills.store.upkeep import fit_files
from memory_skills.work.consolidate import WAIT_FOR_WORKER_SECONDS, consolidate, preview, still_applies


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
