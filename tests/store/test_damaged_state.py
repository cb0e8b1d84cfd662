"""Torn journals, stale locks, a damaged index and `git clean` lose no fact."""

import os

import pytest

from memory_skills.recall.indexing import index_path
from memory_skills.store.locating import locate
from tests.crashing import crashes
from tests.driver import remember, tell, texts

QUAY = "Quay runs on port 7100."
LEDGER = "Oona owns the ledger."
KOTLIN = "Billing is written in Kotlin."
ASK = "Which port does Quay run on?"


@pytest.mark.parametrize(
    "torn", [b'{"session": "s1", "ti', b"\0" * 50, b'{"time": "2026-0?-02", "role": "user", "content": "Remember x"}\n']
)
def test_a_torn_journal_line_costs_no_other_turn(project, torn):
    memory = project.memory
    memory.record([remember(QUAY)])
    with next(project.state.glob("journal/*")).open("ab") as file:
        file.write(torn)
    memory.consolidate()
    tell(memory, f"Remember that {LEDGER}")
    assert sorted(texts(memory)) == [LEDGER, QUAY] and memory.status().queued_turns == 0


@pytest.mark.parametrize("clear", [os.unlink, lambda path: os.truncate(path, 0)])
def test_turns_are_still_learned_after_someone_clears_the_journal(project, clear):
    tell(project.memory, f"Remember that {KOTLIN}")
    clear(next(project.state.glob("journal/*")))
    tell(project.memory, f"Remember that {LEDGER}")
    assert sorted(texts(project.memory)) == [KOTLIN, LEDGER]


def test_stale_git_locks_stop_no_commit(project):
    for name in ("index.lock", "HEAD.lock", "refs/heads/main.lock"):
        (project.state / "history" / ".git" / name).touch()
    (project.path / ".git" / "index.lock").touch()
    project.memory.add(QUAY)
    assert QUAY in project.memory.log()[0].subject and (project.path / ".git" / "index.lock").exists()


INDEX_DAMAGE = {
    "deleted": None,
    "emptied": lambda data: b"",
    "overwritten": lambda data: b"junk" * 5000,
    "cut short": lambda data: data[:6000],
    "zeroed pages": lambda data: data[:4096] + bytes(len(data) - 4096),
    "a changed value": lambda data: data.replace(b'"active"', b"'active'"),
    "a value that is not text": lambda data: data.replace(b"7100", b"\xff\xfe\xff\xfe"),
}


@pytest.mark.parametrize("damage", INDEX_DAMAGE)
def test_a_damaged_or_deleted_index_rebuilds_itself(project, damage):
    tell(project.memory, f"Remember that {QUAY}")
    path = index_path(locate(project.path))
    sound = path.read_bytes()
    path.write_bytes(INDEX_DAMAGE[damage](sound)) if INDEX_DAMAGE[damage] else path.unlink()
    assert not path.exists() or path.read_bytes() != sound
    assert "7100" in project.prompt(ASK)
    assert project.memory.record([remember(QUAY)]).added == 0 and project.memory.status().problems == []


def test_git_clean_takes_no_fact_and_the_next_command_says_what_happened(bare_project):
    project = bare_project
    project.run("init", "--host", "claude")
    project.memory.add(QUAY, "knowledge")
    (project.skill("lessons").parent / "references").mkdir()
    (project.skill("lessons").parent / "references" / "mine.md").write_text(f"My notes.\n\n- {LEDGER}\n")
    project.memory.facts()
    before = {path: path.read_bytes() for path in project.path.glob(".agents/**/*.md")}
    project.git("clean", "-fdxq")

    result = project.run("list")

    assert (
        QUAY in result.stdout and "Restored" in result.stderr and "hooks for Claude Code are missing" in result.stderr
    )
    assert {path: path.read_bytes() for path in project.path.glob(".agents/**/*.md")} == before


def test_git_clean_after_a_crash_takes_no_fact_and_a_worker_that_restores_leaves_word(project):
    project.memory.add(QUAY, "knowledge")
    assert crashes(lambda: project.memory.add(LEDGER, "knowledge"), step=2)
    project.git("clean", "-fdxq")
    project.end_session()
    assert sorted(texts(project.memory)) == [LEDGER, QUAY]
    assert "Restored" in project.hook("SessionStart")["systemMessage"]
