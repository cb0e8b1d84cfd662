"""A memory is for its owner alone."""

import os
import subprocess
import sys

import pytest

from tests.project.folders import QUAY, posix_only

ME = "My name is Ines."


@posix_only
def test_other_users_cannot_read_the_skill_files(project):
    project.memory.add(ME, "identity")
    subprocess.run(["chmod", "-R", "a+rX", project.path / ".agents"], check=True)
    project.memory.add(QUAY)
    assert [os.stat(project.skill(name).parent).st_mode & 0o077 for name in ("identity", "lessons")] == [0, 0]


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no file modes")
@pytest.mark.parametrize("has_git", [True, False])
def test_private_state_is_for_its_owner_alone(bare_project, has_git, temporary_home):
    project = bare_project
    if not has_git:
        (project.path / ".git").rename(temporary_home.parent / "unused")
    before = os.umask(0)
    try:
        project.run("init", "--host", "claude", "--model", "offline")
        project.turn("Remember that parcels leave at noon.")
        project.end_session()
        project.run("add", "--agent", "Always squash commits.")
        project.run("forget", project.memory.add("Invoices go out on Mondays.").id, "--purge")
        for command in ("pause", "resume", "list"):
            project.run(command)
    finally:
        os.umask(before)
    paths = [project.state, *project.state.rglob("*"), *temporary_home.rglob("*")]
    assert [path for path in paths if path.stat().st_mode & 0o077] == []
