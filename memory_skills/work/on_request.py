"""`memskills consolidate`: what the worker does, and what is done only when someone asks."""

from collections import Counter
from dataclasses import dataclass

from memory_skills.learn.classifier import Plan
from memory_skills.learn.deep import plan_deep
from memory_skills.learn.progress import Progress
from memory_skills.recall.indexing import refresh_index, with_index
from memory_skills.store.publishing import publish
from memory_skills.store.status import summary
from memory_skills.store.store import Store
from memory_skills.store.upkeep import fit_files
from memory_skills.work.consolidate import consolidate, preview


@dataclass(frozen=True)
class Consolidated:
    counts: dict[str, int]
    changes: list[str]

    @property
    def summary(self) -> str:
        return summary(self.counts) or "nothing new"


def consolidate_now(store: Store, progress: Progress, *, deep: bool, share: bool) -> Consolidated:
    plans = [consolidate(store, progress)]
    if deep:
        plans.append(_tidy(store, progress))
    if share and store.layout.shared:
        with store.writing():
            plans.append(Plan(counts=Counter(shared=publish(store))))
        refresh_index(store.layout)
    return _account(plans)


def rehearse(store: Store, progress: Progress, *, deep: bool) -> Consolidated:
    plans = [preview(store, progress)]
    if deep:
        store.commit_hand_edits()
        plans.append(with_index(store.layout, lambda index: plan_deep(index, progress)))
    return _account(plans)


def _tidy(store: Store, progress: Progress) -> Plan:
    with store.writing():
        plan = with_index(store.layout, lambda index: plan_deep(index, progress))
        plan.change.subject = f"Tidy the whole memory: {summary(plan.counts)}"
        store.apply(plan.change)
        fit_files(store)
    return plan


def _account(plans: list[Plan]) -> Consolidated:
    counts = sum((plan.counts for plan in plans), Counter[str]())
    return Consolidated(dict(counts), [line for plan in plans for line in plan.change.lines])
