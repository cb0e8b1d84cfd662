"""An agent counts as working only while its turns reach the journal."""

import json
import os
import time
from datetime import UTC, datetime

import pytest

from memory_skills.hosts._common import slug
from memory_skills.hosts.install.agents import install
from memory_skills.store.journal import Journal, Message
from memory_skills.store.locating import locate
from tests.driver import ARKA

HOUR = 3600


def ago(seconds):
    return datetime.fromtimestamp(time.time() - seconds, UTC).isoformat(timespec="seconds")


@pytest.fixture
def hooked(project):
    install("claude", locate(project.path))
    os.utime(project.path / ".claude/settings.local.json", (0, time.time() - 5 * HOUR))
    return project


def hold_session(project, home, seconds_ago, **fields):
    """In Claude Code's own records alone."""
    row = {"type": "user", "cwd": str(project.path), "timestamp": ago(seconds_ago), "message": {"content": ARKA}}
    path = home / ".claude/projects" / slug(project.path) / "a.jsonl"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(row | fields) + "\n")


def record_by_hook(project, seconds_ago):
    Journal(locate(project.path)).append(
        [Message("s", ago(seconds_ago), "user", "Go on.", clocked=True, host="claude")]
    )


def test_neither_a_call_nor_an_ingested_or_an_old_turn_shows_that_an_agent_records(hooked, temporary_home):
    record_by_hook(hooked, 8 * 24 * HOUR)
    hold_session(hooked, temporary_home, 6 * HOUR)
    assert hooked.json("ingest", "--past")["added"] == 1
    hooked.hook("UserPromptSubmit", text="under a name that a later version gave it")
    status = hooked.memory.status()
    assert "though it called its hooks" in status.silent["claude"] and status.problems == []
    hooked.prompt("Is it ready?")
    assert hooked.memory.status().silent == {}


@pytest.mark.parametrize(("is_called", "cause"), [(False, "called no hook"), (True, "though it called its hooks")])
def test_a_session_that_left_no_turn_is_a_problem_until_one_does(hooked, temporary_home, is_called, cause):
    record_by_hook(hooked, 2 * HOUR)
    hold_session(hooked, temporary_home, HOUR)
    if is_called:
        hooked.hook("UserPromptSubmit", text=ARKA)
    (problem,) = hooked.memory.status().problems
    assert cause in problem and hooked.memory.doctor().problems["hooks"] == [problem]
    hooked.prompt("Is it ready?")
    assert hooked.memory.status().problems == []


@pytest.mark.parametrize("why", ["before init", "a program's", "paused"])
def test_a_session_that_was_not_to_be_recorded_is_no_problem(hooked, temporary_home, why):
    hold_session(hooked, temporary_home, HOUR)
    assert hooked.memory.status().problems
    if why == "paused":
        hooked.run("pause")
        hold_session(hooked, temporary_home, 0)
        hooked.run("resume")
    elif why == "before init":
        hold_session(hooked, temporary_home, 6 * HOUR)
    else:
        hold_session(hooked, temporary_home, HOUR, entrypoint="sdk-py")
    assert hooked.memory.status().problems == []
