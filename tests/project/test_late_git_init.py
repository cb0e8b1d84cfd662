"""A memory that is older than its project's repository moves into it, whole and unstaged."""

import json
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from pathlib import Path

import pytest

from memory_skills import Memory
from memory_skills.hosts.install.agents import install
from memory_skills.project.opening import init_project
from memory_skills.store.locating import locate, place_of, without_init
from memory_skills.store.lock import is_locked, locked
from memory_skills.store.settings import save_settings, saved_settings
from memory_skills.store.state import LEARN_LOCK
from memory_skills.store.store import Store
from tests.crashing import crashes
from tests.driver import Project, message, texts, unrelated, wait_until
from tests.project.folders import ASK, KOTLIN, LEDGER, QUAY, folder, know, known, posix_only, staged

DIES_AT = """
import itertools, os, sys
from memory_skills.hook.run import run_hook
seen = itertools.count(1)
sys.addaudithook(lambda name, _: name == sys.argv[1] and next(seen) == int(sys.argv[2]) and os.kill(os.getpid(), 9))
run_hook("claude")
"""


def with_state_inside(project):
    """Set up for an agent, with `.memskills/` among its files and nothing that tells git to ignore them."""
    Memory.init(project.path).add(QUAY, "knowledge")
    save_settings(locate(project.path), hosts=["claude"], model="auto")
    install("claude", locate(project.path))
    for path in project.path.glob(".[ac]*/**/.gitignore"):
        path.unlink()


@pytest.mark.parametrize("cleans", [False, True])
@pytest.mark.parametrize("is_above", [False, True])
def test_a_late_git_init_stages_nothing_and_loses_nothing(plain, is_above, cleans):
    plain.run("init", "--host", "claude", "--host", "gemini", "--host", "opencode", "--model", "offline")
    know(plain, QUAY)
    plain.prompt(f"Remember that {LEDGER}")
    before, repository = plain.state, Project(plain.path.parent if is_above else plain.path)
    repository.git("init", "-q")
    assert staged(repository) == ["app/main.py" if is_above else "main.py"]
    if cleans:
        repository.git("clean", "-ffdxq")

    assert "7100" in plain.prompt(ASK, "two")
    assert repository.path / ".git" in plain.state.parents and not before.exists()
    plain.run("consolidate")
    assert known(plain) == [LEDGER, QUAY] and saved_settings(locate(plain.path))["model"] == "offline"
    assert len(staged(repository)) == 1
    # A subfolder can be moved out from under the repository's exclude file, so it keeps its own.
    assert is_above or not list(plain.path.glob(".[aco]*/**/.gitignore"))
    assert cleans or QUAY in (plain.path / ".claude/skills/memory-knowledge/SKILL.md").read_text()


def test_copies_in_place_of_links_are_not_staged_either(plain, monkeypatch):
    def refuse(*arguments, **options):
        raise OSError

    monkeypatch.setattr(Path, "symlink_to", refuse)
    layout = init_project(plain.path).layout
    save_settings(layout, hosts=["claude"])
    install("claude", layout)
    plain.git("init", "-q")
    assert staged(plain) == ["main.py"]
    know(plain, QUAY)
    assert staged(plain) == ["main.py"]
    assert QUAY in (plain.path / ".claude/skills/memory-knowledge/SKILL.md").read_text()


def test_the_users_own_ignore_file_and_skills_are_left_to_git(plain):
    folder(plain.path / ".claude/skills/deploy", "SKILL.md")
    (own := plain.path / ".claude/.gitignore").write_bytes(b"cache")
    plain.run("init", "--host", "claude")
    plain.git("init", "-q")
    plain.run("list")
    assert own.read_bytes() == b"cache"
    assert staged(plain) == [".claude/.gitignore", ".claude/skills/deploy/SKILL.md", "main.py"]


def test_after_a_late_git_init_only_shared_folders_can_be_added(plain):
    plain.run("init", "--host", "claude")
    know(plain, "The billing service runs on port 7100.")
    plain.git("init", "-q")
    plain.run("init", "--share")
    folders = {name.split("/")[2] for name in staged(plain) if name != "main.py"}
    assert folders == {"memory-knowledge", "memory-lessons", "memory-team-knowledge", "memory-team-lessons"}


@pytest.mark.parametrize("is_above", [False, True])
def test_state_among_the_files_moves_and_staged_files_are_named(plain, is_above):
    with_state_inside(plain)
    (repository := Project(plain.path.parent if is_above else plain.path)).git("init", "-q")
    assert len(staged(repository)) > 5

    advice = plain.run("add", LEDGER).stderr
    assert "git rm" in plain.hook("SessionStart")["systemMessage"]
    assert not (plain.path / ".memskills").exists() and saved_settings(locate(plain.path))["model"] == "auto"
    assert LEDGER not in repository.git("diff")
    plain.git(*shlex.split(re.search("`git (rm .*?)`", advice)[1]))

    plain.type(f"- {KOTLIN}\n")
    assert known(plain) == [KOTLIN, LEDGER, QUAY] and len(staged(repository)) == 1
    assert LEDGER in (plain.path / ".claude/skills/memory-knowledge/SKILL.md").read_text()


def test_the_facts_come_back_from_what_git_clean_left_of_a_state_folder(plain):
    with_state_inside(plain)
    plain.git("init", "-q")
    plain.git("add", "main.py")
    plain.git("clean", "-fdxq")
    assert known(plain) == [QUAY] and staged(plain) == ["main.py"]


@pytest.mark.parametrize("start", ["inside", "outside", "guest"])
def test_a_move_that_is_killed_at_any_step_is_finished_by_the_next_command(tmp_path, temporary_home, start):
    for step in count():
        project = folder(tmp_path / f"app{step}", "main.py")
        if start == "inside":
            with_state_inside(project)
        else:
            Store(without_init(place_of(project.path)) if start == "guest" else place_of(project.path)).create()
            project.memory.add(QUAY)
            save_settings(locate(project.path), model="auto")
        project.memory.record([message(f"Remember that {LEDGER}")])
        before, commits = project.state, project.memory.log()
        project.git("init", "-q")

        was_killed = crashes(lambda: init_project(project.path), step)  # noqa: B023
        assert texts(project.memory) == [QUAY] and project.memory.queue().queued_turns == 1
        if start == "guest":
            init_project(project.path)
        assert project.state == project.path / ".git/memskills" and not before.exists()
        assert project.memory.log() == commits and saved_settings(locate(project.path))["model"] == "auto"
        assert staged(project) == ["main.py"] and project.memory.path == project.path / ".agents/skills"
        if not was_killed:
            break
    assert step > 8


@posix_only
@pytest.mark.parametrize("event", ["os.link", "os.rename", "os.remove", "os.rmdir"])
def test_a_hook_that_dies_in_the_middle_of_the_move_loses_nothing(tmp_path, event):
    for number in (1, 2, 4):
        with_state_inside(project := folder(tmp_path / f"app{number}", "main.py"))
        project.memory.record([message(f"Remember that {LEDGER}")])
        project.git("init", "-q")
        payload = json.dumps({"hook_event_name": "UserPromptSubmit", "cwd": str(project.path), "prompt": "Hello"})
        victim = subprocess.run([sys.executable, "-c", DIES_AT, event, str(number)], input=payload, text=True)
        assert victim.returncode == -9
        assert "7100" in project.prompt(ASK) and staged(project) == ["main.py"]
        project.memory.consolidate()
        assert sorted(texts(project.memory)) == [LEDGER, QUAY] and not (project.path / ".memskills").exists()


def test_hooks_and_a_worker_that_run_during_the_move_lose_no_turn(plain):
    plain.run("init", "--host", "claude")
    plain.turn(f"Remember that {QUAY}")
    before = plain.state
    wait_until(lambda: is_locked(before / "worker.lock"))
    plain.git("init", "-q")
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda number: plain.turn(f"Remember that {unrelated(number)}", session=f"s{number}"), range(8)))
    plain.run("consolidate")
    assert known(plain) == sorted([QUAY, *map(unrelated, range(8))])
    assert plain.state == plain.path / ".git/memskills" and not before.exists()


def test_a_memory_that_is_being_learned_into_serves_from_where_it_is(plain):
    plain.run("init", "--host", "claude")
    know(plain, QUAY)
    memory, before = plain.memory, plain.state
    plain.git("init", "-q")
    with locked(before / LEARN_LOCK, 1):
        assert "7100" in plain.prompt(ASK) and plain.state == before
    plain.run("list")
    memory.add(LEDGER)
    assert plain.state != before and known(plain) == [LEDGER, QUAY] and memory.queue().queued_turns == 1


FACTS = ["Quay runs on port 7100.", "Oona owns the café ledger."]


def test_a_memory_made_before_git_init_is_kept(tmp_path):
    (tmp_path / "plain").mkdir()
    Memory.init(tmp_path / "plain").add(FACTS[0])
    project = Project(tmp_path / "plain")
    project.git("init", "-q")
    assert len(project.init().log()) == 2 and project.git("status", "--porcelain") == ""
