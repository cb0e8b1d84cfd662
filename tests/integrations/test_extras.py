"""Without its framework, an adapter says which extra brings it."""

import subprocess
import sys
import tomllib

import pytest

from tests.driver import CHECKOUT

PACKAGES = {"adk": "google", "langchain": "langchain", "langgraph": "langgraph", "llamaindex": "llama_index"}


@pytest.mark.parametrize("extra", PACKAGES)
def test_a_missing_framework_is_an_error_that_names_the_extra(extra):
    code = f"import sys; sys.modules[{PACKAGES[extra]!r}] = None; import memory_skills.integrations.{extra}"
    error = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stderr.splitlines()[-1]
    assert error.startswith("ImportError") and error.endswith(f'pip install "memskills[{extra}]"')
    assert extra in tomllib.loads((CHECKOUT / "pyproject.toml").read_text("utf-8"))["project"]["optional-dependencies"]
