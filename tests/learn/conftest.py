import os
import sys

import pytest


@pytest.fixture
def fake_claude(tmp_path, monkeypatch):
    """Installs a Python script as the claude command, and returns the file in which each call leaves a line."""
    if sys.platform == "win32":
        pytest.skip("the stand-in is a script with a shebang")
    calls = tmp_path / "calls"
    calls.touch()

    def install(body):
        program = tmp_path / "claude"
        logging = f"print(json.dumps([os.getpid(), os.getcwd(), sys.argv]), file=open({str(calls)!r}, 'a'), flush=True)"
        program.write_text(f"#!{sys.executable}\nimport json, os, subprocess, sys, time\n{logging}\n{body}\n")
        program.chmod(0o755)
        return calls

    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("MEMSKILLS_MODEL", "claude-cli")
    return install
