"""Private state does not grow without end."""

import json
import os
import time

from memory_skills.store import journal, state
from tests.driver import message, remember

QUAY = "Quay runs on port 7100."
ASK = "Which port does Quay run on?"


def test_old_sessions_and_drafts_are_dropped_and_sources_are_capped(project):
    project.memory.add(QUAY)
    project.prompt(ASK, "old")
    (draft := project.skill("lessons").with_name(".SKILL.md.0a1b2c3d.tmp")).touch()
    for path in (draft, *project.cache.glob("sessions/*")):
        os.utime(path, (0, time.time() - (state.SESSION_DAYS + 1) * 86_400))
    project.prompt(ASK, "recent")
    project.memory.record([remember(QUAY, day) for day in range(30)])
    project.memory.consolidate()
    assert len(list(project.cache.glob("sessions/*.json"))) == 1 and not draft.exists()
    assert len(project.memory.why(project.memory.search("Quay")[0].id).sources) == state.MAX_SOURCES


def test_what_is_kept_of_evicted_turns_is_capped_too(project, monkeypatch):
    monkeypatch.setenv("MEMSKILLS_JOURNAL_MB", "0")
    monkeypatch.setattr(journal, "MAX_EVICTED_BYTES", 2000)
    memory = project.memory
    for day in range(12):
        said = [message(f"Is it ready, {number}?", day) for number in range(5)]
        memory.record(said)
        memory.consolidate()
        assert memory.record(said).added == 0
    assert (project.state / "evicted.jsonl").stat().st_size <= 2000
    assert len(json.loads((project.state / "summarized.json").read_bytes())) == 1
