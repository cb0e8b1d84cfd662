import subprocess

import pytest

from tests.driver import Project
from tests.store.team.clones import PRIYA, QUAY, clone, exchange


@pytest.fixture
def remote(tmp_path):
    subprocess.run(["git", "init", "-q", "--bare", tmp_path / "remote.git"], check=True)
    return str(tmp_path / "remote.git")


@pytest.fixture
def machines(tmp_path, remote):
    projects = [Project.create(tmp_path / name) for name in ("laptop", "desktop")]
    projects[0].init().add(QUAY)
    for project in projects:
        project.run("sync", remote)
    return projects


@pytest.fixture
def ann(tmp_path):
    subprocess.run(["git", "init", "-q", "--bare", "-b", "main", tmp_path / "remote.git"], check=True)
    project = Project.create(tmp_path / "ann")
    project.git("remote", "add", "origin", str(tmp_path / "remote.git"))
    project.git("commit", "-qm", "Begin", "--allow-empty")
    project.git("push", "-qu", "origin", "main")
    project.init().add(QUAY)
    project.run("init", "--share", "--host", "claude")
    return project


@pytest.fixture
def bob(ann):
    ann.memory.add(PRIYA)
    exchange(ann)
    return clone(ann, "bob", "--share")
