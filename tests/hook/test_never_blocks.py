"""Whatever it is given, a hook exits 0 and lets the prompt through."""

import json
import subprocess

import pytest

from tests.driver import ARKA, MEMSKILLS, tell


def test_the_end_of_a_turn_says_nothing_that_could_make_the_agent_go_on(project):
    assert project.turn("Refactor it", "Still to do: the tests, the docs.") == {}
    project.end_session()


@pytest.mark.parametrize(
    "stdin", ["", "not json", "[]", "{}", '{"hook_event_name": "UserPromptSubmit", "prompt": 7, "cwd": []}', "\0\x01"]
)
def test_a_bad_payload_exits_0_in_silence(project, stdin):
    assert project.run("hook", "claude", stdin=stdin).stdout == ""


@pytest.mark.parametrize("arguments", [["hook"], ["hook", "unknown"], ["hook", "claude", "--what"]])
def test_bad_arguments_exit_0(project, arguments):
    assert project.run(*arguments).stdout == ""


@pytest.mark.parametrize("written", [True, False])
def test_a_stdin_that_stays_open_does_not_hold_the_hook(project, written):
    tell(project.memory, ARKA)
    payload = json.dumps({"hook_event_name": "SessionStart", "cwd": str(project.path)})
    with subprocess.Popen([*MEMSKILLS, "hook", "claude"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as hook:
        hook.stdin.write(payload.encode() * written)
        hook.stdin.flush()
        assert hook.wait(30) == 0
        assert (b"Falcon" in hook.stdout.read()) == written


def test_an_unwritable_journal_blocks_nothing_and_shows_in_status(project):
    (project.state / "journal").write_text("a file where the folder should be")
    assert project.prompt(ARKA) == ""
    assert "journal" in " ".join(project.json("status")["problems"])


def test_hooks_create_nothing_in_a_project_without_a_memory(bare_project):
    before = set(bare_project.path.rglob("*"))
    bare_project.turn(ARKA)
    assert set(bare_project.path.rglob("*")) == before


def test_disabled_hooks_do_nothing(project, monkeypatch):
    tell(project.memory, ARKA)
    monkeypatch.setenv("MEMSKILLS_DISABLE", "1")
    assert project.prompt("The Arka release is cancelled; what was its codename?") == ""
    assert project.memory.status().queued_turns == 0


def test_text_survives_a_legacy_default_encoding(project, monkeypatch):
    said = "Remember that the “Zürich” pipeline goes ingest → 清洗 → publish 🚀"
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    monkeypatch.setenv("LC_ALL", "C")
    monkeypatch.setenv("PYTHONCOERCECLOCALE", "0")
    monkeypatch.setenv("PYTHONUTF8", "0")
    project.turn(said)
    project.end_session()
    assert said[18:] in project.prompt("Describe the Zürich pipeline", "two")
    assert said[18:] in project.run("list").stdout
