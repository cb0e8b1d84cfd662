"""Which memory serves a folder: subfolders, worktrees, submodules and copies."""

import re
import shlex
import shutil
from pathlib import Path

import pytest

from memory_skills import Memory, MemskillsError
from memory_skills.project.opening import find_memory
from memory_skills.store.journal import Journal
from memory_skills.store.layout import user_layout
from memory_skills.store.locating import place_of, without_init
from memory_skills.store.store import Store
from tests.driver import Project, context_of, message, texts
from tests.project.folders import ASK, KOTLIN, LEDGER, QUAY, folder, know, known, posix_only, staged


@pytest.mark.parametrize("has_git", [True, False])
@pytest.mark.parametrize("make", [Memory.init, lambda path: Memory.open(path, create=True)])
def test_folders_that_a_program_names_have_a_memory_each(plain, monkeypatch, has_git, make):
    if has_git:
        plain.git("init", "-q")
    monkeypatch.chdir(plain.path)
    Memory.init().add(QUAY)
    for name in ("alice", "bob", "carol"):
        folder(plain.path / "users" / name)
    make("users/alice").add(LEDGER)
    make("users/bob").add(KOTLIN)
    assert [texts(Memory.open(path)) for path in ("users/alice", "users/bob", ".")] == [[LEDGER], [KOTLIN], [QUAY]]
    for name in ("carol", "nobody"):
        with pytest.raises(MemskillsError, match="No memory in"):
            Memory.open(f"users/{name}")
    assert not has_git or staged(plain) == ["main.py"]
    shutil.rmtree("users/bob")
    assert texts(make(folder(plain.path / "users/bob").path)) == []
    monkeypatch.chdir("users/carol")
    assert texts(Memory.init(".")) == texts(Memory.open(Path.cwd())) == [QUAY]


def test_a_subfolder_without_git_finds_the_memory_but_the_home_folder_lends_none(plain, invited, temporary_home):
    know(plain, QUAY)
    assert "7100" in folder(plain.path / "src/deep").prompt(ASK)
    know(Project(temporary_home), QUAY)
    assert folder(temporary_home / "site").prompt(ASK) == ""


def test_a_subfolder_that_got_a_memory_first_is_told_how_to_join_its_project(plain, invited):
    know(inner := folder(plain.path / "src"), LEDGER)
    know(plain, QUAY)
    plain.run(*shlex.split(re.search("`memskills (init --from .*?)`", inner.run("list").stderr)[1]))
    assert known(inner) == known(plain) == [LEDGER, QUAY]


@posix_only
def test_the_user_store_opens_through_a_linked_home(tmp_path, monkeypatch):
    (tmp_path / "link").symlink_to(folder(tmp_path / "dotfiles").path)
    monkeypatch.setenv("MEMSKILLS_HOME", str(tmp_path / "link"))
    Store(user_layout()).create()
    assert Memory.open(user_layout().root).facts() == []


def submodule(project, tmp_path, name):
    upstream = Project.create(tmp_path / f"upstream of {name}")
    upstream.git("commit", "-qm", "Start", "--allow-empty")
    project.git("-c", "protocol.file.allow=always", "submodule", "add", str(upstream.path), f"vendor/{name}")
    return Project(project.path / "vendor" / name)


@pytest.mark.parametrize("has_init", [False, True])
def test_a_submodule_has_its_projects_memory_and_a_mere_inner_repository_has_not(
    bare_project, tmp_path, invited, has_init
):
    if has_init:
        bare_project.init()
    inner = submodule(submodule(bare_project, tmp_path, "lib"), tmp_path, "zip")
    know(inner, QUAY)
    assert known(bare_project) == [QUAY] and "7100" in inner.prompt(ASK)
    assert Project.create(bare_project.path / "scratch").prompt(ASK) == ""


def test_a_memory_stranded_in_a_submodule_joins_the_projects(project, tmp_path, invited):
    know(project, QUAY)
    inner = submodule(project, tmp_path, "lib")
    (stranded := Store(without_init(place_of(inner.path)))).create()
    Memory(stranded).add(LEDGER, "knowledge")
    Memory(stranded).record([message(f"Remember that {KOTLIN}")])
    (stranded.layout.state / "folder.json").unlink()
    inner.run("consolidate")
    assert known(project) == [KOTLIN, LEDGER, QUAY] and not stranded.layout.state.exists()
    assert project.skill("knowledge").read_text().count("\n# ") == 1


def test_a_folder_without_git_holds_no_conversation_and_its_copy_loads_nothing_unasked(plain, tmp_path):
    plain.run("init", "--host", "claude")
    know(plain, QUAY)
    plain.prompt("Is the Zanzibar office open today?")
    assert next(Journal(find_memory(plain.path)).queued()) and plain.files_holding("Zanzibar") == []
    copy = Project(shutil.copytree(plain.path, tmp_path / "unpacked", symlinks=True))
    reply = copy.hook("SessionStart")
    assert context_of(reply) == "" and "memskills init" in reply["systemMessage"]
    copy.run("init")
    assert known(copy) == [QUAY]


FACTS = ["Quay runs on port 7100.", "Oona owns the café ledger."]


def test_a_subfolder_and_a_linked_worktree_share_the_main_checkouts_memory(project, tmp_path):
    project.git("commit", "--allow-empty", "-qm", "Start")
    project.git("worktree", "add", "-q", tmp_path / "linked")
    (project.path / "packages" / "web").mkdir(parents=True)
    Memory.init(tmp_path / "linked").add(FACTS[0])
    Project(project.path / "packages" / "web").run("add", FACTS[1])
    project.git("worktree", "remove", tmp_path / "linked")
    assert sorted(texts(project.memory)) == sorted(FACTS)
