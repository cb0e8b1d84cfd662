"""The README's quick start, line by line as it stands there, from a package installed outside the checkout."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys

import httpx
import pytest

from memory_skills.hosts._common import slug
from tests.driver import ARKA, CHECKOUT, Project, wait_until
from tests.page import origin_of

pytestmark = pytest.mark.install

README = (CHECKOUT / "README.md").read_text("utf-8")
EARLIER = "Remember that the office printer is named Gutenborg."


def call(*command, **options):
    result = subprocess.run(command, capture_output=True, text=True, **{"input": "", **options})
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@pytest.fixture(params=["wheel", "git"])
def source(request, tmp_path, real_environment):
    if request.param == "git":
        return f"git+{CHECKOUT.as_uri()}"
    call(sys.executable, "-m", "build", "--outdir", tmp_path, CHECKOUT, env=real_environment)
    return next(tmp_path.glob("*.whl"))


@pytest.fixture
def programs(tmp_path, monkeypatch):
    """All that is on PATH, so that no agent of this machine is found."""
    (folder := tmp_path / "my programs").mkdir()
    for name in ("git", "sh"):
        (folder / name).symlink_to(shutil.which(name))
    (folder / "browser").write_text(f'#!/bin/sh\necho "$1" > {shlex.quote(str(tmp_path / "opened"))}\n')
    (folder / "browser").chmod(0o755)
    monkeypatch.setenv("PATH", str(folder))
    monkeypatch.setenv("BROWSER", "browser")
    return folder


def with_pipx(tmp_path, programs, environment):
    """The environment in which `pipx` runs, and installs into `programs`."""
    call(sys.executable, "-m", "pip", "install", "--target", tmp_path / "tool", "pipx", env=environment)
    return environment | {
        "PATH": f"{tmp_path / 'tool' / 'bin'}{os.pathsep}{environment['PATH']}",
        "PYTHONPATH": str(tmp_path / "tool"),
        "PIPX_HOME": str(tmp_path / "pipx"),
        "PIPX_MAN_DIR": str(tmp_path / "man"),
        "PIPX_BIN_DIR": str(programs),
    }


def hold_earlier_session(project, home):
    row = {"type": "user", "uuid": "1", "sessionId": "earlier", "timestamp": "2026-03-02T09:00:00Z"}
    row |= {"cwd": str(project.path), "message": {"role": "user", "content": EARLIER}}
    (folder := home / ".claude" / "projects" / slug(project.path)).mkdir(parents=True)
    (folder / "earlier.jsonl").write_text(json.dumps(row) + "\n")


def say_and_close(project, text):
    hooks = json.loads((project.path / ".claude" / "settings.local.json").read_bytes())["hooks"]
    for event, fields in {"UserPromptSubmit": {"prompt": text}, "SessionEnd": {}}.items():
        hook = hooks[event][0]["hooks"][0]
        command = [hook["command"], *hook["args"]] if "args" in hook else ["sh", "-c", hook["command"]]
        call(*command, input=json.dumps({"hook_event_name": event, **fields}), cwd=project.path)
    project.wait_for_worker()


def test_the_quick_start_runs_as_it_is_written(source, programs, tmp_path, temporary_home, real_environment):
    block = re.search(r"(?s)```sh\n(.*?)```", README)[1]
    install, enter, *steps, ui = (shlex.split(line, comments=True) for line in block.splitlines())
    assert install[-1] == "." and enter[0] == "cd"
    call(*install[:-1], source, cwd=tmp_path, env=with_pipx(tmp_path, programs, real_environment))
    project = Project.create(tmp_path / enter[1])
    hold_earlier_session(project, temporary_home)

    for step in steps:
        call(*step, cwd=project.path)
    say_and_close(project, ARKA)

    assert all(word in project.skill("knowledge").read_text() for word in ("Falcon", "Timur", "Gutenborg"))
    assert "Timur" in call(*shlex.split(re.search("`(memskills load .*?)`", README)[1]), cwd=project.path)
    with subprocess.Popen(ui, cwd=project.path, stdout=subprocess.PIPE, text=True) as page:
        try:
            address = page.stdout.readline().strip()
            wait_until((tmp_path / "opened").exists)
            with httpx.Client(base_url=origin_of(address)) as browser:
                assert "Falcon" in browser.get(address).text
                assert browser.get("/static/page.js").status_code == 200
        finally:
            page.terminate()
    assert "Falcon" in call("memskills", "demo", cwd=tmp_path).partition("later prompts")[2]
