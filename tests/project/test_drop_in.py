"""The drop-in skill was called `memory`. Such a memory works as it is, and `init` renames the skill."""

import os
import re
import shutil
from pathlib import Path

import pytest
from skills_ref import validate

from memory_skills import Memory
from memory_skills.store.locating import locate
from tests.driver import CHECKOUT, DATA, Project
from tests.project.folders import LEDGER, QUAY, folder, know, known, posix_only, renamed

pytestmark = posix_only

OLD = (DATA / "format-1/skills/memory/SKILL.md").read_text("utf-8") + "\nAnswer in Welsh.\n"
NEW = OLD.replace("name: memory\n", "name: memskills\n")
THEIRS = "---\nname: memory\ndescription: Finds leaks.\n---\nRun `memskills load`, then the heap profiler.\n"
INIT = ("init", "--host", "claude")


def made_old(project, top):
    """Set up, then turned into what the former release left, with an edit of the user's."""
    project.run(*INIT, "--pointer")
    know(project, QUAY)
    for path in sorted(top.rglob("skills/memskills"), key=Path.is_symlink):
        if path.is_symlink():
            path.with_name("memory").symlink_to(Path(os.readlink(path)).with_name("memory"))
            path.unlink()
        else:
            (path.rename(path.with_name("memory")) / "SKILL.md").write_text(OLD, "utf-8")
    for path in (path for name in ("info/exclude", "skills/.gitignore", "AGENTS.md") for path in top.rglob(name)):
        path.write_text(path.read_text().replace("/memskills\n", "/memory\n").replace("/memskills/", "/memory/"))
    for path in top.rglob("apart"):
        path.write_text(path.read_text().replace("memskills", "memory"))
    return project


@pytest.fixture
def old(bare_project, tmp_path):
    return made_old(bare_project, tmp_path)


def names(top):
    return {path.name for path in top.rglob("skills/mem*") if "-" not in path.name}


def write_skill(path, text):
    path.mkdir(parents=True, exist_ok=True)
    (path / "SKILL.md").write_text(text, "utf-8")
    return path / "SKILL.md"


def seen_by_git(project):
    return {line[3:] for line in project.git("status", "--porcelain", "-uall").splitlines()} - {"AGENTS.md"}


def of_kind(kind, project, tmp_path):
    if kind == "without git":
        return folder(tmp_path / "plain")
    if kind == "subfolder":
        Memory.init((project := folder(project.path / "sub")).path)
    elif kind == "apart":
        (project.path / ".agents").symlink_to(folder(tmp_path / "elsewhere").path)
        project.git("add", ".agents")
        project.git("commit", "-qm", "Link")
    return project


@pytest.mark.parametrize("kind", ["in git", "without git", "subfolder", "apart"])
def test_it_works_until_init_moves_it_with_its_edit_link_and_pointer(bare_project, tmp_path, kind):
    project = made_old(of_kind(kind, bare_project, tmp_path), tmp_path)
    know(project, LEDGER)
    assert known(project) == [LEDGER, QUAY] and names(tmp_path) == {"memory"}

    assert "Renamed the skill" in project.run("init").stdout

    link = project.path / ".claude/skills/memskills"
    assert names(tmp_path) == {"memskills"} and (link / "SKILL.md").read_text("utf-8") == NEW and validate(link) == []
    assert link.resolve() == locate(project.path).skills / "memskills" and known(project) == [LEDGER, QUAY]
    assert "skills/memory/" not in (project.path / "AGENTS.md").read_text()
    assert "nothing changed" in project.run("init").stdout
    if kind == "without git":
        project.git("init", "-q")
    assert not [name for name in seen_by_git(project) if "skills" in name]
    write_skill(project.path / ".claude/skills/memory", THEIRS)
    assert any(name.endswith("skills/memory/SKILL.md") for name in seen_by_git(project))


def test_it_follows_a_move_and_a_late_git_init_under_its_former_name(plain, tmp_path):
    project = renamed(made_old(plain, tmp_path), tmp_path / "moved")
    assert known(project) == [QUAY]
    project.git("init", "-q")
    know(project, LEDGER)
    assert known(project) == [LEDGER, QUAY] and seen_by_git(project) == {"main.py"} and names(tmp_path) == {"memory"}


def test_files_that_were_apart_rejoin(bare_project, tmp_path):
    project = made_old(of_kind("apart", bare_project, tmp_path), tmp_path)
    project.git("rm", "-q", ".agents")
    assert known(project) == [QUAY] and QUAY in project.skill("knowledge").read_text()
    assert not (project.state / "skills" / "memory").exists()


def test_init_for_the_user_renames_it_in_the_user_store(bare_project, temporary_home):
    bare_project.run(*INIT, "--user")
    skills = temporary_home / "user/.agents/skills"
    write_skill((skills / "memskills").rename(skills / "memory"), OLD)
    bare_project.run(*INIT, "--user")
    assert names(temporary_home) == {"memskills"} and (skills / "memskills/SKILL.md").read_text("utf-8") == NEW


def test_the_links_of_another_worktree_follow(bare_project, tmp_path):
    bare_project.git("commit", "-qm", "Begin", "--allow-empty")
    bare_project.git("worktree", "add", "-q", "../side")
    (side := Project(tmp_path / "side")).run(*INIT)
    made_old(bare_project, tmp_path).run("init")
    assert (side.path / ".claude/skills/memskills/SKILL.md").read_text("utf-8") == NEW
    assert names(tmp_path) == {"memskills"} and seen_by_git(side) == set()


def test_a_copy_in_the_place_of_the_link_moves_too(old, tmp_path):
    (copy := old.path / ".claude/skills/memory").unlink()
    write_skill(copy, OLD).with_name(".memskills-copy").touch()
    old.run("init", "--host", "codex")
    assert (copy.with_name("memskills") / "SKILL.md").read_text("utf-8") == NEW
    assert names(tmp_path) == {"memskills"} and seen_by_git(old) == set()


def test_uninstall_removes_the_former_link_and_pointer(old):
    old.run("uninstall")
    assert {path.name for path in old.path.iterdir()} == {".git", ".agents"}


def test_one_that_was_deleted_comes_back_renamed_and_hidden(old, tmp_path):
    shutil.rmtree(old.path / ".agents/skills/memory")
    know(old, LEDGER)
    assert (old.path / ".agents/skills/memskills").is_dir() and seen_by_git(old) == set()
    old.run("init")
    assert names(tmp_path) == {"memskills"} and "skills/memskills/" in (old.path / "AGENTS.md").read_text()


def test_somebody_elses_skill_and_link_are_never_touched(bare_project):
    theirs = write_skill(bare_project.path / ".agents/skills/memory", THEIRS)
    (link := folder(bare_project.path / ".claude/skills").path / "memory").symlink_to("../../.agents/skills/memory")
    assert "Left" not in bare_project.run(*INIT).stdout
    assert validate(link.with_name("memskills")) == []
    bare_project.run("uninstall")
    assert theirs.read_text() == THEIRS
    assert seen_by_git(bare_project) == {".agents/skills/memory/SKILL.md", ".claude/skills/memory"}


def test_a_tracked_one_is_left_and_the_advice_works(old, tmp_path):
    old.git("add", "-f", ".agents/skills/memory", "AGENTS.md")
    old.git("commit", "-qm", "Track the skill")
    assert "`git mv memory memskills`" in old.run("init").stdout
    assert old.git("status", "--porcelain") == "" and names(tmp_path) == {"memory"}
    Project(old.path / ".agents/skills").git("mv", "memory", "memskills")
    assert "Left" not in old.run("init").stdout
    assert names(tmp_path) == {"memskills"} and "skills/memskills/" in (old.path / "AGENTS.md").read_text()


def test_a_teammates_init_leaves_a_tracked_pointer_until_it_is_asked(old, tmp_path):
    old.git("add", "AGENTS.md")
    old.git("commit", "-qm", "Point")
    old.git("clone", "-q", ".", "../teammate")
    teammate = Project(tmp_path / "teammate")
    assert "init --pointer" in teammate.run("init", "--host", "codex").stdout
    assert teammate.git("status", "--porcelain") == ""
    teammate.run("init", "--pointer")
    assert (teammate.path / "AGENTS.md").read_text().count(".agents/skills/memskills/") == 1


def test_the_skill_installs_the_package_as_the_readme_does_and_never_by_name():
    skill, readme = ((CHECKOUT / name).read_text("utf-8") for name in ("templates/memskills/SKILL.md", "README.md"))
    commands = re.findall(r"`([^`\n]* install [^`\n]*)`", skill)
    assert commands and all(command in readme and "memskills" not in command for command in commands)


def test_with_both_names_neither_is_overwritten(old):
    new = write_skill(old.path / ".agents/skills/memskills", "Mine.")
    assert "copy your edits" in old.run("init").stdout
    assert new.read_text() == "Mine." and (old.path / ".agents/skills/memory/SKILL.md").read_text("utf-8") == OLD
