"""Each host's hook events, from captured payloads. Cursor's are written from its documentation."""

import json
import shutil
import subprocess

import pytest

from tests.driver import ARKA, DATA, MEMSKILLS, context_of, tell, texts
from tests.recording import CODENAME, fire, journal, moved_here, recorded


@pytest.mark.parametrize("capture", ["codex/hooks.jsonl", "gemini/hooks.jsonl", "gemini/hooks-headless.jsonl"])
def test_captured_events_record_the_users_words_alone(project, capture):
    for line in moved_here(DATA / capture, project).splitlines():
        assert project.run("hook", capture.partition("/")[0], stdin=line).stderr == ""
    project.end_session()
    said = [text for role, text in journal(project) if role == "user"]
    assert said[0].startswith("We use uv here, never pip. What is the project called")
    assert "8123" not in str(journal(project)) and not any("List the files" in text for text in said)
    assert any("uv" in text for text in texts(project.memory))


@pytest.mark.parametrize("source", ["clear", "resume"])
def test_gemini_gets_the_brief_with_the_next_prompt_where_it_drops_it_at_the_start(project, source):
    tell(project.memory, "Always answer in Esperanto.")
    common = {"session_id": "g", "cwd": str(project.path)}
    assert context_of(fire(project, "gemini", hook_event_name="SessionStart", source=source, **common)) == ""
    assert "Esperanto" in context_of(fire(project, "gemini", hook_event_name="BeforeAgent", prompt="hi", **common))
    assert fire(project, "gemini", hook_event_name="BeforeAgent", prompt="thanks", **common) == {}


def test_gemini_is_briefed_again_after_a_compression_and_not_before_each_model_call(project, tmp_path):
    tell(project.memory, "Always answer in Esperanto.")
    log = tmp_path / "chat.jsonl"

    def send(event, **fields):
        common = {"session_id": "g", "cwd": str(project.path), "transcript_path": str(log)}
        return context_of(fire(project, "gemini", hook_event_name=event, **common, **fields))

    assert "Esperanto" in send("SessionStart", source="startup")
    send("PreCompress", trigger="auto")
    assert send("BeforeAgent", prompt="one") == ""
    send("PreCompress", trigger="manual")
    assert "Esperanto" in send("BeforeAgent", prompt="two")
    shutil.copy(DATA / "gemini" / "transcript.jsonl", log)
    assert "Esperanto" in send("BeforeAgent", prompt="three")
    assert send("BeforeAgent", prompt="four") == ""
    project.wait_for_worker()


def test_cursor_learns_and_is_briefed_once_though_it_runs_claude_codes_hooks_too(project):
    def send(event, session, **fields):
        common = {"conversation_id": session, "cursor_version": "2.4", "workspace_roots": [str(project.path)]}
        return [fire(project, host, hook_event_name=event, **common, **fields) for host in ("claude", "cursor")]

    assert send("beforeSubmitPrompt", "one", prompt=ARKA) == [{"continue": True}] * 2
    send("afterAgentResponse", "one", text="Noted.")
    send("sessionEnd", "one")
    project.wait_for_worker()
    assert journal(project) == [("user", ARKA), ("assistant", "Noted.")]
    assert {message.host for message in recorded(project)} == {"cursor"}
    first, second = send("sessionStart", "two")
    assert "Falcon" in first["additional_context"] and second == {}


def test_a_hook_that_runs_twice_at_once_records_and_injects_once(project):
    tell(project.memory, ARKA)
    payload = {"hook_event_name": "UserPromptSubmit", "session_id": "x", "cwd": str(project.path), "prompt": CODENAME}
    for prompt_id in ("first", "second"):
        pair = [subprocess.Popen([*MEMSKILLS, "hook", "claude"], stdin=-1, stdout=-1) for _ in range(2)]
        for process in pair:
            process.stdin.write(json.dumps(payload | {"prompt_id": prompt_id}).encode())
            process.stdin.flush()
        assert sum(b"Falcon" in process.communicate()[0] for process in pair) == (prompt_id == "first")
    assert journal(project).count(("user", CODENAME)) == 2


def test_openclaw_is_told_again_since_it_keeps_nothing_that_is_added_to_a_prompt(project):
    tell(project.memory, ARKA)
    for mark in "12":
        reply = fire(
            project, "openclaw", event="prompt", session="c", folder=str(project.path), text=CODENAME, mark=mark
        )
        assert "Falcon" in reply["context"]


@pytest.mark.parametrize("host", ["codex", "copilot", "gemini", "cursor", "opencode", "openclaw"])
def test_a_payload_of_the_wrong_shape_is_harmless(project, host):
    odd = dict.fromkeys(("prompt", "text", "tool_input", "tool_response", "transcript_path", "workspace_roots"), 7)
    for event in ("PostToolUse", "AfterTool", "BeforeAgent", "beforeSubmitPrompt", "command", "Stop"):
        payload = {"hook_event_name": event, "event": event, "tool_name": "Bash", **odd}
        assert project.run("hook", host, stdin=json.dumps(payload)).stderr == ""


def test_two_shims_that_take_turns_record_and_brief_once(project):
    tell(project.memory, ARKA)
    common = {"session": "o", "folder": str(project.path), "text": "Good morning.", "mark": "m1"}
    replies = [fire(project, "opencode", event=event, **common) for event in ("start", "prompt") * 2]
    assert (
        sum("Falcon" in str(reply) for reply in replies) == 1 and journal(project).count(("user", "Good morning.")) == 1
    )
