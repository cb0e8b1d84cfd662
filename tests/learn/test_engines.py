"""Reaching a model, and failing to: real litellm against a scripted server, and a stand-in for the claude command."""

import json
import os
import shutil
import socket
import sys

import pytest

from memory_skills import MemskillsError
from tests.answers import asked, note, script
from tests.driver import ARKA, message, tell, texts, wait_until

FALCON = note("Arka has the codename Falcon.", "Its codename is Falcon", keywords=["nickname"])
GOOD = json.dumps({"drop": [], "notes": [FALCON]})  # answers both layers


@pytest.mark.parametrize(
    "reply", [GOOD, f"```json\n{GOOD}\n```", f"Sure {{thing}}! {GOOD} Anything else?", GOOD.replace("}]}", "},]}")]
)
def test_json_is_read_wherever_it_stands_in_the_reply(memory, model, reply):
    model.replies(reply)
    tell(memory, ARKA)
    (fact,) = memory.facts()
    assert (fact.text, fact.tags) == ("Arka has the codename Falcon.", ("nickname",))


@pytest.mark.parametrize(
    ("step", "cause"),
    [
        ({"text": ""}, "empty"),
        ({"text": "As a language model I love bananas."}, "bananas"),
        ({"text": GOOD[:-30]}, "not the JSON"),
        ({"text": GOOD, "finish": "length"}, "cut short"),
        ({"text": '{"facts": []}'}, "not the JSON"),
        ({"text": '{"notes": "none"}'}, "notes: Input should be a valid list"),
        ({"text": '{"notes": [1]}'}, "notes.0: Input should be"),
        ({"text": "overloaded", "status": 500}, "overloaded"),
        ({"text": "bad key", "status": 401}, "bad key"),
        ({"text": GOOD, "sleep": 3}, "(?i)timed out"),
    ],
)
def test_a_failed_call_keeps_the_turn_for_any_later_engine(memory, model, monkeypatch, step, cause):
    monkeypatch.setenv("MEMSKILLS_TIMEOUT", "1" if "sleep" in step else "60")
    model.script = lambda request: step
    with pytest.raises(MemskillsError, match=cause):
        tell(memory, ARKA)
    assert (memory.facts(), memory.status().queued_turns, len(memory.log())) == ([], 1, 1)

    monkeypatch.setenv("MEMSKILLS_MODEL", "offline")
    memory.consolidate()
    assert "Falcon" in " ".join(texts(memory))
    assert memory.status().problems == []


def test_a_model_that_is_down_is_named_by_consolidate_status_and_the_next_start(project, model, monkeypatch):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        monkeypatch.setenv("MEMSKILLS_API_BASE", f"http://127.0.0.1:{closed.getsockname()[1]}/v1")
        project.memory.record([message(ARKA)])
        assert "openai/scripted did not answer" in project.run("consolidate", exits=1).stderr
    monkeypatch.setenv("MEMSKILLS_MODEL", "offline")
    assert "did not answer" in project.run("status").stdout
    assert "did not answer" in project.hook("SessionStart")["systemMessage"]
    project.wait_for_worker()


def test_a_server_that_refuses_the_schema_is_asked_without(memory, model):
    model.script = lambda request: (
        {"text": "no schemas", "status": 400} if "response_format" in request else {"text": GOOD}
    )
    tell(memory, ARKA)
    assert texts(memory) == ["Arka has the codename Falcon."]


def test_a_failure_while_classifying_keeps_the_notes(memory, model, monkeypatch):
    model.replies(GOOD)
    tell(memory, ARKA)
    model.replies({"notes": [note("Arka has the codename Osprey.", "Arka is now codenamed Osprey", replaces=["k1"])]})
    with pytest.raises(MemskillsError):
        tell(memory, "Arka is now codenamed Osprey.", day=2)
    assert (texts(memory), memory.status().scratch_notes) == (["Arka has the codename Falcon."], 1)
    monkeypatch.setenv("MEMSKILLS_MODEL", "offline")
    memory.consolidate()
    assert texts(memory) == ["Arka has the codename Osprey."]


def test_acknowledgements_cost_no_call_and_queued_turns_share_one(memory, model):
    script(model)
    tell(memory, "ok", "thanks!", "go ahead")
    assert model.requests == []
    tell(memory, "Why is it slow?", "Add a test.", "Rename the module.", day=2)
    assert [len(data["turns"]) for data in asked(model, "summarize")] == [3]


def test_while_the_days_average_is_high_turns_wait_to_share_a_call(project, fake_claude, monkeypatch):
    monkeypatch.setenv("MEMSKILLS_IDLE_SECONDS", "600")
    calls = fake_claude(f"print(json.dumps({{'result': {GOOD!r}, 'usage': {{'input_tokens': 3000}}}}))")
    project.turn("Why is it slow?")
    wait_until(lambda: project.memory.queue().queued_turns == 0)
    for number in range(4):
        project.turn(f"Rename module {number}.")
    wait_until(lambda: project.memory.queue().queued_turns == 0)
    assert len(calls.read_text().splitlines()) == 3  # the trial, one turn, and four together
    project.end_session()


def test_past_the_daily_cap_the_offline_engine_takes_over_and_status_says_so(memory, model, monkeypatch):
    monkeypatch.setenv("MEMSKILLS_DAILY_CALLS", "0")
    tell(memory, ARKA)
    assert model.requests == [] and memory.facts()
    assert "daily cap" in memory.status().problems[0]


def parrot(data):
    said = [(turn["turn"], turn.get("agent") or turn["user"]) for turn in data["turns"]]
    return {"notes": [note(text[:60], text[:60], text[:60], turn=turn, keywords=["socket"]) for turn, text in said]}


def test_a_model_that_fails_its_trial_only_adds_keywords_to_what_the_offline_engine_keeps(memory, model):
    script(model, summarize=parrot)
    tell(memory, "Where is the config loaded?", "The billing service listens on port 8443.")
    assert [(fact.text, fact.tags) for fact in memory.facts()] == [
        ("The billing service listens on port 8443.", ("socket",))
    ]
    assert "config loaded" not in model.seen and "noted junk in its trial" in memory.status().problems[0]


def test_a_weak_model_recovers_once_it_passes_the_trial(memory, model):
    script(model, summarize=parrot)
    tell(memory, *(f"Rename module {number}." for number in range(24)))
    script(model, FALCON)
    tell(memory, ARKA, day=2)
    assert texts(memory) == ["Arka has the codename Falcon."] and memory.status().problems == []


def test_switching_memskills_off_stops_model_calls(memory, model, monkeypatch):
    monkeypatch.setenv("MEMSKILLS_DISABLE", "1")
    with pytest.raises(MemskillsError, match="MEMSKILLS_DISABLE"):
        tell(memory, ARKA)
    assert model.requests == []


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


def test_hooks_fired_by_the_claude_engine_do_nothing(project, fake_claude):
    payload = json.dumps(
        {"hook_event_name": "UserPromptSubmit", "cwd": str(project.path), "prompt": "Our inner fact is Zebra."}
    )
    calls = fake_claude(
        f"subprocess.run([sys.executable, '-m', 'memory_skills', 'hook', 'claude'], input={payload!r}, text=True)\n"
        f"print(json.dumps({{'structured_output': json.loads({GOOD!r})}}))"
    )
    project.turn(ARKA)
    project.end_session()
    _, folder, arguments = json.loads(calls.read_text().splitlines()[-1])
    assert arguments[arguments.index("--tools") + 1] == "" and "--no-session-persistence" in arguments
    assert not folder.startswith(str(project.path))
    assert texts(project.memory) == ["Arka has the codename Falcon."]
    assert not project.files_holding("Zebra")


def test_a_notice_from_claude_is_not_stored_or_asked_for_again_and_again(project, fake_claude):
    calls = fake_claude("print(json.dumps({'is_error': False, 'result': 'Prompt is too long'}))")
    project.prompt(ARKA)
    for _ in range(5):
        project.end_session()
    assert len(calls.read_text().splitlines()) == 2
    assert project.memory.facts() == [] and project.memory.status().queued_turns == 1
    assert "Prompt is too long" in project.memory.status().problems[0]


def test_a_claude_that_hangs_is_ended_with_its_children_and_has_one_worker(project, fake_claude, tmp_path, monkeypatch):
    from memory_skills.store.lock import is_locked

    held = tmp_path / "held"
    child = f"import fcntl, time; file = open({str(held)!r}, 'w'); fcntl.flock(file, fcntl.LOCK_EX); time.sleep(100)"
    calls = fake_claude(f"subprocess.run([sys.executable, '-c', {child!r}])")
    monkeypatch.setenv("MEMSKILLS_TIMEOUT", "2")
    project.prompt(ARKA)
    for number in range(10):
        project.hook("SessionEnd", f"s{number}")
    project.wait_for_worker()
    assert held.exists()
    wait_until(lambda: not is_locked(held), seconds=10)
    assert len(calls.read_text().splitlines()) <= 2
    assert project.memory.status().queued_turns == 1


def gemini_turn(project, text):
    payload = {"hook_event_name": "BeforeAgent", "session_id": "other", "cwd": str(project.path), "prompt": text}
    return project.run("hook", "gemini", stdin=json.dumps(payload)).stdout


def test_on_auto_only_the_agent_that_heard_a_session_reads_it(project, fake_claude, tmp_path, monkeypatch):
    heard = tmp_path / "heard"
    fake_claude(f"open({str(heard)!r}, 'a').write(sys.stdin.read())\nprint(json.dumps({{'result': {GOOD!r}}}))")
    monkeypatch.setenv("MEMSKILLS_MODEL", "auto")
    gemini_turn(project, "Why is the zeppelin slow?")
    project.memory.record([message("Rename the gondola.")])
    project.turn(ARKA)
    project.end_session()
    assert texts(project.memory) == ["Arka has the codename Falcon."]
    assert "zeppelin" not in heard.read_text() and "gondola" not in heard.read_text()


def test_a_spent_quota_holds_up_only_that_agents_turns_and_loses_none(project, fake_claude, monkeypatch):
    calls = fake_claude("print(json.dumps({'is_error': True, 'result': 'Usage limit reached'}))")
    monkeypatch.setenv("MEMSKILLS_MODEL", "auto")
    project.prompt(ARKA)
    for _ in range(3):
        project.end_session()
    gemini_turn(project, "The billing service listens on port 8443.")
    project.end_session()
    assert texts(project.memory) == ["The billing service listens on port 8443."]
    assert len(calls.read_text().splitlines()) == 2 and project.memory.queue().queued_turns == 1
    assert "limit" in project.hook("SessionStart")["systemMessage"]
    project.wait_for_worker()

    fake_claude(f"print(json.dumps({{'result': {GOOD!r}}}))")
    project.run("consolidate")
    assert len(texts(project.memory)) == 2 and project.memory.status().problems == []
    assert project.memory.queue().queued_turns == 0


def test_without_consent_nothing_is_sent_and_the_user_is_told_once_how_to_switch(project, fake_claude, monkeypatch):
    calls = fake_claude("")
    monkeypatch.delenv("MEMSKILLS_MODEL")
    assert "memskills init --model auto" in project.hook("SessionStart")["systemMessage"]
    project.turn(ARKA)
    project.end_session()
    assert "auto" not in project.hook("SessionStart", "two")["systemMessage"]
    assert calls.read_text() == "" and len(texts(project.memory)) == 3


def test_a_user_who_chose_offline_is_offered_nothing(project):
    project.run("init", "--host", "claude", "--model", "offline")
    assert "systemMessage" not in project.hook("SessionStart")


def test_the_brief_asks_the_agent_to_save_facts_only_where_no_model_will(project, monkeypatch):
    monkeypatch.setenv("MEMSKILLS_MODEL", "auto")
    start = json.dumps({"hook_event_name": "SessionStart", "session_id": "g", "cwd": str(project.path)})
    assert "memskills add --agent" in project.run("hook", "gemini", stdin=start).stdout
    assert project.hook("SessionStart") == {}


def test_on_auto_a_session_whose_agent_is_not_installed_is_learned_offline_and_the_user_is_told(project, monkeypatch):
    monkeypatch.setenv("MEMSKILLS_MODEL", "auto")
    monkeypatch.setenv("PATH", os.defpath)
    if shutil.which("claude"):
        pytest.skip("claude is installed system-wide")
    project.turn(ARKA)
    project.end_session()
    assert len(texts(project.memory)) == 3 and "not on PATH" in project.hook("SessionStart")["systemMessage"]
