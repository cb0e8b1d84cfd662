"""A change that crashes has happened wholly, or not at all."""

import tempfile
from itertools import count
from pathlib import Path

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from tests.crashing import crashes
from tests.driver import Project, message, tell, texts, unrelated

QUAY = "Quay runs on port 7100."
LEDGER = "Oona owns the ledger."
ASK = "Which port does Quay run on?"
CRASHES = st.none() | st.integers(0, 14)


class MemoryAgainstASet(RuleBasedStateMachine):
    """The model: a set of facts, a set that is queued, and the facts before the last change."""

    def __init__(self):
        super().__init__()
        self.folder = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        self.project = Project.create(Path(self.folder.name) / "project")
        self.memory = self.project.init()
        self.fresh = map(unrelated, count())
        self.facts, self.queued, self.before = set(), set(), None

    def teardown(self):
        try:
            self.memory.consolidate()
            assert sorted(texts(self.memory)) == sorted(self.facts | self.queued)
        finally:
            self.folder.cleanup()

    def change(self, act, after, crash=None):
        """A change that crashed has happened wholly, or not at all."""
        if crash is None:
            act()
        elif crashes(act, crash) and set(texts(self.memory)) == self.facts:
            return
        if after != self.facts:
            self.before, self.facts = self.facts, after

    def pick(self, place):
        return sorted(self.memory.facts(), key=lambda fact: fact.text)[place % len(self.facts)]

    @rule()
    def record(self):
        self.queued.add(text := next(self.fresh))
        assert self.memory.record([message(f"Remember that {text}")] * 2).added == 1

    @rule(crash=CRASHES)
    def consolidate(self, crash):
        self.change(self.memory.consolidate, self.facts | self.queued, crash)
        self.queued -= self.facts

    @rule(crash=CRASHES)
    def add(self, crash):
        text = next(self.fresh)
        self.change(lambda: self.memory.add(text), self.facts | {text}, crash)

    @rule(category=st.sampled_from(["knowledge", "lessons"]))
    def type_a_line(self, category):
        text, path = next(self.fresh), self.project.skill(category)
        self.change(lambda: path.write_bytes(path.read_bytes() + f"* {text}\n".encode()), self.facts | {text})

    @precondition(lambda self: self.facts)
    @rule(place=st.integers(0, 9))
    def delete_a_line(self, place):
        fact = self.pick(place)
        path = self.project.skill(fact.category)
        rest = path.read_bytes().replace(f"{fact.bullet}\n".encode(), b"")
        self.change(lambda: path.write_bytes(rest), self.facts - {fact.text})

    @precondition(lambda self: self.facts)
    @rule(place=st.integers(0, 9), crash=CRASHES)
    def forget(self, place, crash):
        fact = self.pick(place)
        self.change(lambda: self.memory.forget(fact.id), self.facts - {fact.text}, crash)

    @precondition(lambda self: self.before is not None)
    @rule(crash=CRASHES)
    def undo(self, crash):
        self.change(self.memory.undo, self.before, crash)

    @invariant()
    def holds_each_fact_once(self):
        assert sorted(texts(self.memory)) == sorted(self.facts)


TestMemoryAgainstASet = MemoryAgainstASet.TestCase
TestMemoryAgainstASet.settings = settings(max_examples=6, stateful_step_count=15)


@pytest.mark.parametrize("action", ["consolidate", "forget", "undo", "restore"])
def test_a_crash_at_any_step_leaves_the_change_whole_or_not_begun(project, action):
    memory, fresh = project.memory, map(unrelated, count())
    for step in count():
        fact = memory.add(next(fresh))
        before = set(texts(memory))
        after, act = before - {fact.text}, memory.undo
        if action == "forget":
            act = lambda: memory.forget(fact.id)  # noqa: B023, E731
        elif action == "restore":
            memory.forget(fact.id)
            before, after, act = after, before, lambda: memory.restore(fact.id)  # noqa: B023
        elif action == "consolidate":
            memory.record([message(f"Remember that {(text := next(fresh))}")])
            after, act = before | {text}, memory.consolidate
        has_crashed = crashes(act, step)
        assert sorted(texts(memory)) in (sorted(before), sorted(after))
        if action == "consolidate":
            memory.consolidate()
        if action == "consolidate" or not has_crashed:
            assert sorted(texts(memory)) == sorted(after)
        if not has_crashed:
            break
    assert step > 4 and memory.status().problems == []


def test_a_line_deleted_after_a_crash_is_forgotten_like_any_other(project):
    tell(project.memory, f"Remember that {QUAY}")
    (fact,) = project.memory.facts()
    assert crashes(lambda: project.memory.add(LEDGER), step=2)
    path = project.skill(fact.category)
    path.write_text(path.read_text().replace(fact.bullet, ""))
    assert texts(project.memory) == [LEDGER] and "7100" not in project.memory.load(ASK).text
