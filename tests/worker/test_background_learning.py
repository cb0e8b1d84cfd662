"""When the worker learns, and when it tries again."""

import time
from types import SimpleNamespace

import pytest

from memory_skills.store.cache import BOUNDARY, TURN
from memory_skills.store.locating import locate
from memory_skills.store.store import Store
from memory_skills.worker import learning
from memory_skills.worker.__main__ import work
from tests.driver import ARKA, remember, texts

QUAY = "Quay runs on port 7100."


def test_a_session_that_never_ended_is_caught_up_at_the_next_start(project):
    project.prompt(ARKA)
    project.hook("SessionStart", "two", source="startup")
    project.wait_for_worker()
    assert any("Falcon" in text for text in texts(project.memory))


def test_notes_are_filed_after_an_idle_spell(project, monkeypatch):
    monkeypatch.setenv("MEMSKILLS_IDLE_SECONDS", "0.2")
    project.turn(ARKA)
    project.wait_for_worker()
    assert any("Falcon" in text for text in texts(project.memory))


@pytest.mark.parametrize("fault", [OSError(5, "Input/output error"), KeyError("a bug")])
@pytest.mark.parametrize("step", ["taking notes", "filing"])
def test_a_result_that_cannot_be_saved_is_tried_at_intervals_and_then_parked(project, monkeypatch, step, fault):
    layout, attempts, apply = locate(project.path), [], Store.apply

    def refuse(store, change):
        if step == "taking notes" or change.lines:
            attempts.append(seconds)
            raise fault
        apply(store, change)

    project.memory.record([remember(QUAY)])
    with monkeypatch.context() as patch:
        patch.setattr(Store, "apply", refuse)
        patch.setattr(learning, "wait_until_idle", lambda layout: None)
        # Each `work` starts from the files alone, as a new process does. Turns that go well reset nothing.
        for seconds in (0, 1, 20, 40, 200, 400, 1500, 2000, 5000, 50_000):
            patch.setattr(learning, "time", SimpleNamespace(time=lambda: time.time() + seconds))  # noqa: B023
            for call in (BOUNDARY, TURN):
                (layout.cache / call).touch()
                work(layout)
    assert attempts[2:] == [40, 400, 2000]
    assert "parked" in project.memory.status().problems[0]
    assert "parked" in project.hook("SessionStart")["systemMessage"]
    project.wait_for_worker()
    project.memory.consolidate()
    assert texts(project.memory) == [QUAY] and project.memory.status().problems == []
