import os

import pytest
from hypothesis import settings

from tests.clients import Clients
from tests.driver import Project
from tests.model_server import ModelServer
from tests.shop import CODE, commit

_REAL_ENVIRONMENT = dict(os.environ)
settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def temporary_home(tmp_path, monkeypatch):
    """No test sees the real home, a real key, or the agent that may be running it."""
    for name in list(os.environ):
        is_agents = name.startswith(
            ("MEMSKILLS_", "COPILOT_", "CLAUDE", "ANTHROPIC_", "OPEN", "GEMINI_", "CODEX_", "GIT_", "XDG_")
        )
        if is_agents or name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
    home = tmp_path / "home folder"
    home.mkdir()
    for name in ("HOME", "USERPROFILE", "MEMSKILLS_HOME"):
        monkeypatch.setenv(name, str(home))
    # A worker that waits for an idle spell must not outlive the test run by much.
    monkeypatch.setenv("MEMSKILLS_IDLE_SECONDS", "20")
    return home


@pytest.fixture
def bare_project(tmp_path):
    """A git repository that has no memory yet."""
    return Project.create(tmp_path / "my project")


@pytest.fixture
def project(bare_project):
    bare_project.init()
    return bare_project


@pytest.fixture
def memory(project):
    return project.memory


@pytest.fixture
def server():
    with ModelServer() as running:
        yield running


@pytest.fixture
def model(server, monkeypatch):
    """The litellm engine, aimed at a scripted server."""
    monkeypatch.setenv("MEMSKILLS_MODEL", "openai/scripted")
    monkeypatch.setenv("MEMSKILLS_API_BASE", f"{server.url}/v1")
    return server


@pytest.fixture
def clients(bare_project, server, temporary_home, monkeypatch):
    return Clients(bare_project, server, temporary_home, monkeypatch)


@pytest.fixture(scope="session")
def real_environment():
    """For pip alone, which needs the machine's own package settings."""
    return _REAL_ENVIRONMENT


@pytest.fixture
def shop(project):
    commit(project, CODE)
    yield project
    project.wait_for_worker()
