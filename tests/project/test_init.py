"""`init` and `uninstall` in one project."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from skills_ref import validate

from tests.driver import ARKA, MEMSKILLS, Project, tell

THEIRS = {
    "permissions": {"allow": ["Bash(ls)"]},
    "hooks": {"Stop": [{"hooks": [{"type": "command", "command": "say fertig ✓"}]}]},
}


def settings_of(project):
    path = project.path / ".claude" / "settings.local.json"
    path.parent.mkdir(exist_ok=True)
    return path


def installed_command(project):
    return json.loads(settings_of(project).read_bytes())["hooks"]["SessionStart"][0]["hooks"][0]["command"]


def snapshot(project):
    return {path: path.read_bytes() for path in project.path.rglob("*") if path.is_file()}


def test_other_hooks_and_settings_survive_init_and_uninstall(bare_project):
    settings_of(bare_project).write_text(json.dumps(THEIRS))
    assert "settings.local.json" in bare_project.run("init").stdout
    hooks = json.loads(settings_of(bare_project).read_bytes())["hooks"]
    assert hooks["Stop"][0] == THEIRS["hooks"]["Stop"][0] and len(hooks["Stop"]) == 2
    tell(bare_project.memory, ARKA)

    bare_project.run("uninstall")

    assert json.loads(settings_of(bare_project).read_bytes()) == THEIRS
    assert not (bare_project.path / ".claude" / "skills").exists()
    assert bare_project.memory.facts()


def test_a_second_init_changes_nothing(bare_project):
    bare_project.run("init", "--host", "claude", "--model", "offline")
    before = snapshot(bare_project)
    assert "nothing changed" in bare_project.run("init", "--host", "claude", "--model", "offline").stdout
    assert snapshot(bare_project) == before


def test_all_five_skills_are_valid_and_git_status_stays_as_it_was(bare_project):
    (bare_project.path / "untracked.txt").touch()
    before = bare_project.git("status", "--porcelain", "-uall")
    bare_project.run("init", "--host", "claude")
    tell(
        bare_project.memory,
        ARKA,
        'Remember: use "a: b" #1 --- [x] {y}.',
        "Never push to main.",
        "I'm Ines, a data engineer.",
    )
    for parent in (".agents", ".claude"):
        folders = list((bare_project.path / parent / "skills").iterdir())
        assert [validate(folder) for folder in folders] == [[]] * 5
    assert bare_project.git("status", "--porcelain", "-uall") == before


@pytest.mark.parametrize("broken", ['{"hooks": {', '{"hooks": []}', "[]"])
@pytest.mark.parametrize("command", ["init", "uninstall"])
def test_broken_settings_are_named_and_left_alone(bare_project, command, broken):
    bare_project.run("init", "--host", "claude")
    settings_of(bare_project).write_text(broken)
    assert "settings.local.json" in bare_project.run(command, exits=1).stderr
    assert settings_of(bare_project).read_text() == broken


def test_a_tracked_settings_file_is_not_edited(bare_project, temporary_home):
    settings_of(bare_project).write_text("{}")
    bare_project.git("add", ".")
    bare_project.git("commit", "-qm", "Track the settings")
    bare_project.run("init")
    assert bare_project.git("status", "--porcelain") == ""
    assert "hook claude" in (temporary_home / ".claude" / "settings.json").read_text()


def test_the_hook_command_needs_no_path_and_exits_0_once_memskills_is_gone(bare_project):
    bare_project.run("init", "--host", "claude")
    tell(bare_project.memory, ARKA)
    payload = json.dumps({"hook_event_name": "SessionStart", "cwd": str(bare_project.path)}).encode()
    (bare_project.path / "json.py").write_text("raise SystemExit('the project shadowed a module')")

    def fire(command):
        shell = [shutil.which("sh"), "-c", command]
        return subprocess.run(
            shell, input=payload, cwd=bare_project.path, env={"PATH": ""}, capture_output=True, check=True
        )

    assert b"Falcon" in fire(installed_command(bare_project)).stdout
    assert fire("/gone" + installed_command(bare_project)).stdout == b""


def test_init_repairs_the_command_of_an_earlier_installation(bare_project):
    bare_project.run("init", "--host", "claude")
    current = settings_of(bare_project).read_text()
    settings_of(bare_project).write_text(
        current.replace(json.dumps(installed_command(bare_project)), '"/old/bin/memskills hook claude"')
    )
    assert "/old/bin" in installed_command(bare_project)
    bare_project.run("init")
    assert settings_of(bare_project).read_text() == current


def test_without_symlinks_the_host_gets_copies_that_stay_current(project, monkeypatch):
    from memory_skills.hosts.install.agents import install
    from memory_skills.store.locating import locate

    def refuse(*arguments, **options):
        raise OSError("symlinks need developer mode")

    monkeypatch.setattr(Path, "symlink_to", refuse)
    install("claude", locate(project.path))
    tell(project.memory, ARKA)
    assert "Falcon" in (project.path / ".claude/skills/memory-knowledge/SKILL.md").read_text("utf-8")
    project.run("uninstall")
    assert not (project.path / ".claude").exists()


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_at_a_terminal_init_offers_the_engines_it_finds_sharing_and_a_user_store(bare_project, tmp_path, monkeypatch):
    import pty

    (tmp_path / "claude").touch(mode=0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.defpath}")
    monkeypatch.setenv("OPENAI_API_KEY", "dummy")
    ours, theirs = pty.openpty()
    os.write(ours, b"\ny\ny\n")
    subprocess.run([*MEMSKILLS, "init"], cwd=bare_project.path, stdin=theirs, stdout=theirs, check=True, timeout=60)
    screen = os.read(ours, 100_000).decode()
    for expected in (
        "1. auto (recommended)",
        "2. openai/",
        "3. offline",
        "at most about 2,000 tokens a turn",
        "your plan with Claude Code, or billed to its key",
        "only to the agent that it was said to",
        "stays on this machine",
    ):
        assert expected in screen
    assert bare_project.memory.status().engine == "auto"
    assert "may now track" in screen and bare_project.memory.add("I'm Ines, a data engineer.").scope == "user"


@pytest.mark.parametrize("git_on_path", [True, False])
def test_the_first_write_creates_the_memory_in_a_folder_without_git(tmp_path, monkeypatch, git_on_path):
    if not git_on_path:
        monkeypatch.setenv("PATH", "")
    project = Project(tmp_path / "plain")
    project.path.mkdir()
    assert project.run("load", "anything").stdout == ""
    project.run("add", "--agent", "The billing service listens on port 8443.")
    assert "8443" in project.run("load", "Which port does billing use?").stdout
    assert "8443" in project.skill("knowledge").read_text()
