"""Shared skills in `.claude/skills`, for a teammate who has Claude Code and no memskills."""

import re
import shlex
import shutil

import pytest
from skills_ref import validate

from memory_skills.hosts import host_named
from memory_skills.hosts.install.agents import is_present
from memory_skills.store.locating import locate
from tests.driver import Project
from tests.project.folders import posix_only
from tests.store.team.clones import MONDAYS, PERSONAL, PRIYA, QUAY, clone, exchange

SIGNPOSTS = [f".claude/skills/memory-team-{category}/SKILL.md" for category in ("knowledge", "lessons")]


def commit_as_told(project, result):
    for command in re.findall(r"`git (add .*?)`", result.stdout + result.stderr):
        project.git(*shlex.split(command))
    project.git("commit", "-qm", "Share")


def share(project):
    project.run("init", "--host", "claude")
    for text in (QUAY, *PERSONAL):
        project.memory.add(text)
    commit_as_told(project, project.run("init", "--share"))


def fresh_clone(project, *options):
    project.git("clone", "-q", *options, ".", "../a teammate")
    return Project(project.path.with_name("a teammate"))


def for_claude(project):
    return project.git("ls-files", ".claude").splitlines()


def changed(project):
    return project.git("status", "--porcelain", "-uall")


def without_signposts(ann):
    """As a team is that began to share before there were any."""
    for name in SIGNPOSTS:
        shutil.rmtree((ann.path / name).parent)
    ann.git("add", ".agents")
    ann.git("commit", "-qm", "Share")
    ann.git("push", "-q")


@pytest.mark.parametrize("ignored", ["", ".claude/", ".claude/*\n!.claude/settings.json"])
def test_the_named_command_adds_valid_skills_and_nothing_personal(bare_project, ignored):
    (bare_project.path / ".gitignore").write_text(ignored)
    bare_project.git("add", ".gitignore")
    share(bare_project)
    assert for_claude(bare_project) == SIGNPOSTS and changed(bare_project) == ""
    teammate = fresh_clone(bare_project, "-c", "core.symlinks=false")
    assert [validate((teammate.path / name).parent) for name in SIGNPOSTS] == [[], []]
    history = teammate.git("log", "-p")
    assert QUAY in history and not any(text in history for text in (*PERSONAL, str(bare_project.path)))


@pytest.mark.parametrize("options", [[], ["--share"]])
def test_a_teammates_init_and_uninstall_change_nothing_that_git_sees(bare_project, options):
    share(bare_project)
    teammate = fresh_clone(bare_project)
    for command in (["init", "--host", "claude", *options], ["consolidate"], ["uninstall"]):
        teammate.run(*command)
        assert changed(teammate) == ""
    assert for_claude(teammate) == SIGNPOSTS


def test_a_team_without_them_gets_them_with_its_next_fact_and_a_pull_takes_them(ann):
    without_signposts(ann)
    bob = clone(ann, "bob", "--share")
    bob.run("consolidate")
    assert changed(bob) == ""
    ann.memory.add(PRIYA)
    bob.memory.add(MONDAYS)
    exchange(ann, bob, ann)
    assert for_claude(ann) == for_claude(bob) == SIGNPOSTS
    assert PRIYA in (bob.path / ".claude/skills/memory-knowledge/SKILL.md").read_text()


def test_they_are_written_to_the_worktree_in_use(ann):
    without_signposts(ann)
    ann.git("worktree", "add", "-q", "../side")
    side = Project(ann.path.with_name("side"))
    side.memory.add(PRIYA)
    commit_as_told(side, side.run("consolidate"))
    assert for_claude(side) == SIGNPOSTS and changed(side) == changed(ann) == ""


def test_one_that_the_team_edited_or_deleted_stays_so(ann):
    exchange(ann)
    (ann.path / SIGNPOSTS[0]).write_text("Ours.")
    ann.git("rm", "-q", SIGNPOSTS[1])
    ann.git("commit", "-qam", "Tidy")
    ann.memory.add(PRIYA)
    ann.run("consolidate")
    assert changed(ann) == " M .agents/skills/memory-knowledge/SKILL.md\n"


@posix_only
@pytest.mark.parametrize("target", ["../.agents/skills", "../../outside"])
def test_none_is_written_through_a_symlink(bare_project, target):
    link = bare_project.path / ".claude" / "skills"
    for folder in (link.parent, link.parent / target):
        folder.mkdir(parents=True)
    link.symlink_to(target)
    share(bare_project)
    assert QUAY in bare_project.git("log", "-p") and not list(link.glob("memory-team-*"))


@pytest.mark.client
@pytest.mark.parametrize("start", [".", "src"])
def test_claude_code_gets_the_facts_in_a_clone_without_memskills_or_symlinks(bare_project, clients, start):
    share(bare_project)
    teammate = fresh_clone(bare_project, "-c", "core.symlinks=false")
    (teammate.path / "src").mkdir()
    offered = clients.ask("claude", "Which port?", folder=teammate.path / start)
    assert "memory-team-knowledge" in offered and "what was decided" in offered and QUAY not in offered
    clients.script({"tool": "Skill", "input": {"skill": "memory-team-knowledge"}})
    sent = clients.ask("claude", "Which port?", folder=teammate.path / start)
    assert QUAY in sent and "Okonkwo" not in sent and not teammate.state.exists()


def test_they_do_not_pass_for_a_sign_that_the_teammate_has_claude_code(bare_project, monkeypatch):
    share(bare_project)
    teammate = fresh_clone(bare_project)
    monkeypatch.setenv("PATH", "")
    assert not is_present(host_named("claude"), locate(teammate.path))
    (teammate.path / ".claude" / "settings.json").write_text("{}")
    assert is_present(host_named("claude"), locate(teammate.path))
