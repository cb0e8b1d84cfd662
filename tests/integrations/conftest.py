import asyncio
import os
import sys
from contextlib import suppress

import pytest


def pytest_ignore_collect(collection_path, config):
    """Only `make test-frameworks` has the frameworks. There, one that is missing is an error and not a skip."""
    if config.option.markexpr != "frameworks" and collection_path.name != "test_extras.py":
        return True
    return None


@pytest.fixture(autouse=True)
def scripted_providers(temporary_home, server, monkeypatch):
    for name in [name for name in os.environ if name.startswith(("LANGCHAIN_", "LANGSMITH_", "GOOGLE_", "OTEL_"))]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("OPENAI_API_BASE", f"{server.url}/v1")
    monkeypatch.setenv("GOOGLE_GEMINI_BASE_URL", server.url)
    for name in ("OPENAI_API_KEY", "GOOGLE_API_KEY"):
        monkeypatch.setenv(name, "dummy")


@pytest.fixture
def root(tmp_path):
    """Fails the test if anything in it is opened on the thread of a running event loop."""
    folder, blocking, is_over = tmp_path / "user memories", [], False

    def watch(event, arguments):
        if not is_over and event in ("open", "sqlite3.connect") and str(arguments[0]).startswith(str(folder)):
            with suppress(RuntimeError):
                blocking.append((asyncio.get_running_loop(), arguments[0]))

    sys.addaudithook(watch)
    yield folder
    is_over = True
    assert blocking == []
