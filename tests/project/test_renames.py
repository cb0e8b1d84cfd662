"""A memory follows its project through a rename."""

import json
import re
import shlex
import shutil

import pytest

from memory_skills import Memory
from tests.driver import Project
from tests.project.folders import ASK, KOTLIN, LEDGER, QUAY, folder, know, known, renamed, staged


@pytest.mark.parametrize("kind", ["git", "plain", "init"])
@pytest.mark.parametrize("to", ["work/renamed", "elsewhere/deeper/app"])
def test_the_memory_follows_a_renamed_project_and_not_a_copy(plain, tmp_path, invited, kind, to):
    if kind != "plain":
        plain.git("init", "-q") if kind == "git" else plain.run("init", "--host", "claude")
    know(plain, QUAY)
    copy = Project(shutil.copytree(plain.path, tmp_path / "copy", symlinks=True))
    moved = renamed(plain, tmp_path / to)
    assert copy.prompt(ASK) == ""
    assert "7100" in folder(moved.path / "src").prompt(ASK) and known(moved) == [QUAY] and known(copy) == []
    assert not plain.path.exists()


@pytest.mark.parametrize("has_init", [False, True])
def test_a_new_project_under_the_old_name_does_not_take_the_memory(plain, invited, has_init):
    if has_init:
        plain.run("init", "--host", "claude")
    know(plain, QUAY)
    old = renamed(plain, plain.path.with_name("app-old"))
    assert folder(plain.path, "main.py").prompt(ASK) == "" and known(old) == [QUAY]


def test_a_new_folder_does_not_inherit_the_memory_of_a_deleted_one(plain, invited):
    know(plain, QUAY)
    shutil.rmtree(plain.path)
    other = folder(plain.path.with_name("other"), "README")
    assert "7100" not in json.dumps(reply := other.hook("SessionStart")) and "--from" not in json.dumps(reply)
    assert known(other) == []


@pytest.mark.parametrize("has_note", [True, False])
@pytest.mark.parametrize("goes_on", ["at once", "as a guest", "after init"])
def test_where_a_move_cannot_be_proved_the_user_is_told_how_to_attach(plain, invited, has_note, goes_on):
    know(plain, QUAY)
    plain.prompt(f"Remember that {LEDGER}")
    if not has_note:
        (plain.state / "folder.json").unlink()
    moved = Project(shutil.copytree(plain.path, plain.path.with_name("new name")))
    shutil.rmtree(plain.path)
    command = re.search("`memskills (init --from .*?)`", moved.hook("SessionStart")["systemMessage"])[1]
    assert command in moved.run("list").stderr
    if goes_on == "after init":
        moved.run("init", "--host", "claude")
    later = [] if goes_on == "at once" else [KOTLIN]
    know(moved, *later)
    moved.run(*(["init", "--from", plain.path] if later else shlex.split(command)))
    moved.run("consolidate")
    assert known(moved) == [*later, LEDGER, QUAY] and "--from" not in moved.run("list").stderr
    assert "No memory is kept for" in moved.run("init", "--from", "nowhere", exits=1).stderr


def test_a_subfolders_memory_follows_it_through_renames_and_its_own_git_init(plain):
    plain.run("init", "--host", "claude")
    know(plain, QUAY)
    Project(plain.path.parent).git("init", "-q")
    plain.run("list")
    moved = renamed(plain, plain.path.with_name("service"))
    assert known(moved) == [QUAY] and staged(Project(moved.path.parent)) == ["service/main.py"]
    moved.git("init", "-q")
    assert known(moved) == [QUAY] and moved.state == moved.path / ".git/memskills" and staged(moved) == ["main.py"]


FACTS = ["Quay runs on port 7100.", "Oona owns the café ledger."]


def test_two_projects_of_one_name_are_apart_and_a_moved_project_keeps_its_memory(tmp_path):
    one, other = Project.create(tmp_path / "a" / "api"), Project.create(tmp_path / "b" / "api")
    one.init().add(FACTS[0])
    assert other.init().facts() == []
    moved = Memory.open(one.path.rename(tmp_path / "renamed"))
    moved.add(FACTS[1])
    assert len(moved.facts()) == 2 and len(moved.log()) == 3


def test_a_renamed_subfolders_memory_is_not_staged(bare_project):
    (bare_project.path / "a").mkdir()
    Memory.init(bare_project.path / "a").add("My name is Ana.")
    (bare_project.path / "a").rename(bare_project.path / "b")
    assert bare_project.git("add", "--all", "--dry-run") == ""
