"""Copilot CLI's events and logs, shaped as its terminal UI writes them, which the headless runs never show."""

import json

import pytest

from tests.driver import ARKA, RULE
from tests.recording import fire, journal, recorded

MOMENT = "2026-03-02T09:00:05.000Z"
SKILL = f'The user explicitly invoked the "/ship" skill.\n\n<skill-context name="ship">\n{RULE}\n</skill-context>'


@pytest.fixture(autouse=True)
def in_copilot(monkeypatch):
    monkeypatch.setenv("COPILOT_CLI", "1")


def send(project, event, host="copilot", **fields):
    common = {"session_id": "c", "cwd": str(project.path), "timestamp": MOMENT}
    return fire(project, host, hook_event_name=event, **common | fields)


def log(*rows):
    rows = [("session.start", {"sessionId": "c"}), *rows]
    return "".join(json.dumps({"type": kind, "data": data, "timestamp": MOMENT}) + "\n" for kind, data in rows)


@pytest.mark.parametrize(
    ("shown", "sent", "is_typed"),
    [
        ("/ship now", SKILL, False),
        ("Review: tax.py", f"The user has requested a code review via the /review command. {RULE}", False),
        (ARKA, f"[[PLAN]] I want to create an implementation plan. {RULE}\n\nMy request: {ARKA}", True),
        ("The user ran into a timeout.", "The user ran into a timeout.", True),
    ],
)
def test_of_a_filled_in_prompt_only_what_was_typed_is_the_users(project, shown, sent, is_typed):
    send(project, "UserPromptSubmit", prompt=sent)
    assert journal(project) == [("user", shown)] * is_typed
    message = {"content": shown, "transformedContent": f"<current_datetime/>\n\n{sent}"}
    result = project.memory.ingest(log(("user.message", message), ("assistant.message", {"content": "Done."})).encode())
    assert (result.added, result.repeated) == (1, is_typed)


def test_a_log_that_stays_behind_does_not_give_the_turn_before_its_reply_again(project, tmp_path):
    path, turn = (
        tmp_path / "events.jsonl",
        [("user.message", {"content": ARKA}), ("assistant.message", {"content": "Noted."})],
    )
    path.write_text(log(*turn, ("hook.start", {})))
    for moment in (MOMENT, "2026-03-02T09:07:00.000Z"):
        send(project, "Stop", transcript_path=str(path), timestamp=moment)
    project.wait_for_worker()
    assert journal(project) == [("assistant", "Noted.")]


def test_the_brief_comes_again_with_the_prompt_after_a_compaction(project):
    project.memory.add(RULE)
    assert RULE in send(project, "SessionStart")["additionalContext"]
    assert send(project, "UserPromptSubmit", prompt="one") == send(project, "PreCompact") == {}
    assert RULE in send(project, "UserPromptSubmit", prompt="two")["additionalContext"]
    project.wait_for_worker()


def test_another_agent_that_runs_both_sets_of_hooks_is_recorded_once_and_as_neither(project, monkeypatch):
    monkeypatch.delenv("COPILOT_CLI")
    for host in ("copilot", "claude"):
        send(project, "UserPromptSubmit", host, prompt=ARKA)
    assert [(message.host, message.content) for message in recorded(project)] == [("", ARKA)]


@pytest.mark.parametrize("is_tracked", [False, True])
def test_the_hooks_have_a_command_for_each_shell_and_leave_tracked_files_alone(
    bare_project, temporary_home, is_tracked
):
    theirs = bare_project.path / ".github/hooks" / ("memskills.json" if is_tracked else "lint.json")
    theirs.parent.mkdir(parents=True)
    theirs.write_text("{}")
    bare_project.git("add", ".")
    bare_project.git("commit", "-qm", "Add hooks")
    bare_project.run("init", "--host", "copilot")
    ours = (temporary_home / ".copilot/hooks" if is_tracked else theirs.parent) / "memskills.json"
    (entry,) = json.loads(ours.read_bytes())["hooks"]["Stop"]
    assert "hook copilot" in entry["bash"] and entry["powershell"].endswith("hook copilot ; exit 0")
    assert bare_project.git("status", "--porcelain") == ""
    bare_project.run("uninstall")
    assert not ours.exists() and theirs.read_text() == "{}"
