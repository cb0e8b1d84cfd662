import json
import os
import subprocess
import sys

import pytest

from tests.driver import ARKA, DATA, MEMSKILLS, context_of, tell, texts, wait_until


def test_a_fact_told_in_one_session_is_known_in_the_next(project):
    project.turn(ARKA)
    project.end_session()

    start = project.hook("SessionStart", "two", source="startup")

    assert "Falcon" in context_of(start)
    assert "Falcon" in project.prompt("What is the Arka codename?", "three")
    assert "Falcon" in project.skill("knowledge").read_text("utf-8")
    assert "Falcon" in project.run("log", "--patch").stdout


def test_the_user_is_told_once_what_was_learned_and_the_model_is_not(project):
    tell(project.memory, "The billing service listens on port 8443.")
    project.hook("SessionStart", source="startup")
    project.turn("The billing service now listens on port 9443. Priya owns the search indexer.")
    project.end_session()

    start = project.hook("SessionStart", "two", source="startup")

    assert start["systemMessage"].startswith("memskills: learned 1, replaced 1: “")
    assert "Priya owns" in start["systemMessage"] and "9443" in start["systemMessage"]
    assert "learned" not in context_of(start)
    assert "learned" not in project.hook("SessionStart", "three", source="startup").get("systemMessage", "")


def test_a_second_window_knows_a_correction_that_is_still_in_scratch(project):
    tell(project.memory, "The billing service listens on port 8443.")
    project.turn("The billing service now listens on port 9443.")
    wait_until(
        lambda: (
            (project.state / "scratch.md").exists() and "replaces=" in (project.state / "scratch.md").read_text("utf-8")
        )
    )

    loaded = project.prompt("Which port does the billing service use?", "two")

    assert "9443" in loaded and "8443" not in loaded
    assert "8443" in project.skill("knowledge").read_text("utf-8")
    project.end_session()


def test_nothing_is_sent_twice_until_a_compaction(project):
    tell(project.memory, ARKA)
    assert "Falcon" in project.prompt("What is the Arka codename?")
    assert "Falcon" not in project.prompt("Again, what is the Arka codename?")
    assert "Falcon" not in context_of(project.hook("SessionStart", source="resume"))
    assert "Falcon" in context_of(project.hook("SessionStart", source="compact"))
    project.end_session()


def test_a_session_that_never_ended_is_caught_up_at_the_next_start(project):
    project.prompt(ARKA)
    project.hook("SessionStart", "two", source="startup")
    project.wait_for_worker()
    assert any("Falcon" in text for text in texts(project.memory))


def test_notes_are_filed_after_an_idle_spell(project, monkeypatch):
    monkeypatch.setenv("MEMSKILLS_IDLE_SECONDS", "0.2")
    project.turn(ARKA)
    project.wait_for_worker()
    assert any("Falcon" in text for text in texts(project.memory))


def test_the_captured_session_gives_a_lesson_and_its_transcript_adds_nothing(project):
    for line in (DATA / "claude" / "hooks.jsonl").read_text("utf-8").splitlines():
        project.run("hook", "claude", stdin=json.dumps(json.loads(line) | {"cwd": str(project.path)}))
    project.wait_for_worker()

    assert texts(project.memory, category="lessons") == [
        "`sh run_tests.sh` failed (FAILED test_dates: TZ must be UTC); `TZ=UTC sh run_tests.sh` worked."
    ]
    assert project.json("ingest", DATA / "claude" / "transcript.jsonl")["added"] == 0
    assert not project.files_holding("task-notification")


def test_injected_memory_that_comes_back_in_prompts_is_not_learned_again(project):
    tell(project.memory, ARKA, "Never push to main.")
    before = project.memory.facts(status="all")
    for number in range(10):
        injected = context_of(project.hook("SessionStart", f"s-{number}", source="startup"))
        assert "Falcon" in injected
        project.prompt(f"{injected}\nRun the tests", f"s-{number}")
    project.end_session()
    assert project.memory.facts(status="all") == before


def test_keep_alives_and_acknowledgements_leave_no_fact_file_or_commit(project):
    files = set(project.path.glob(".agents/**/*"))
    for text in ("HEARTBEAT_OK", "ping", "ok", "thanks!", "keep-alive", "continue"):
        project.turn(text, "OK.")
    project.end_session()
    assert (project.memory.facts(), len(project.memory.log())) == ([], 1)
    assert set(project.path.glob(".agents/**/*")) == files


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


@pytest.mark.parametrize("event", ["SessionStart", "UserPromptSubmit", "Stop", "PostToolUseFailure"])
def test_the_hook_imports_nothing_heavy(project, event):
    tell(project.memory, ARKA)
    with project.skill("lessons").open("a") as file:
        file.write("- A line typed by hand.\n")
    payload = {
        "hook_event_name": event,
        "cwd": str(project.path),
        "prompt": "Arka codename?",
        "tool_name": "Bash",
        "tool_input": {"command": "make"},
    }
    imported = imported_by_the_hook(payload)
    assert "memory_skills.hook" in imported
    assert not imported & {"click", "yaml", "frontmatter", "litellm", "rich", "watchdog"}
    project.end_session()


def imported_by_the_hook(payload):
    command = [sys.executable, "-X", "importtime", *MEMSKILLS[1:], "hook", "claude"]
    report = subprocess.run(command, input=json.dumps(payload), capture_output=True, text=True, env=os.environ).stderr
    return {line.rpartition("|")[2].strip() for line in report.splitlines()}


@pytest.mark.skipif(sys.version_info >= (3, 14), reason="the lean names come from typing there")
def test_a_question_that_weighs_remarks_imports_no_slow_standard_module(project):
    tell(project.memory, ARKA, "I was reading about the Arka codename on the train.")
    project.prompt("What is the Arka codename?")
    payload = {"hook_event_name": "UserPromptSubmit", "cwd": str(project.path), "prompt": "What is the Arka codename?"}
    imported = imported_by_the_hook(payload | {"session_id": "asking"})
    assert "memory_skills.recall.remarks" in imported and not imported & {"typing", "dataclasses", "subprocess"}
    project.end_session()
