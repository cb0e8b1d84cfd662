"""The model engines: real litellm against a scripted server, and a stand-in for the claude command."""

import json
import os
import socket
import sys

import pytest

from memory_skills import MemskillsError
from tests.project import ARKA, message, tell, texts, wait_until


def note(quote="Its codename is Falcon", fact="Arka has the codename Falcon.", category="knowledge"):
    return {"quote": quote, "fact": fact, "category": category, "keywords": ["nickname"]}


GOOD = json.dumps({"notes": [note()]})


@pytest.mark.parametrize(
    "reply", [GOOD, f"```json\n{GOOD}\n```", f"Sure {{thing}}! {GOOD} Anything else?", GOOD.replace("}]}", "},]}")]
)
def test_json_is_read_wherever_it_stands_in_the_reply(memory, model, reply):
    model.replies(reply)
    tell(memory, ARKA)
    (fact,) = memory.facts()
    assert (fact.text, fact.tags) == ("Arka has the codename Falcon.", ("nickname",))
    assert (memory.status().calls_today, memory.status().tokens_today) == (1, 110)


@pytest.mark.parametrize(
    ("step", "cause"),
    [
        ({"text": ""}, "empty"),
        ({"text": "As a language model I love bananas."}, "bananas"),
        ({"text": GOOD[:-30]}, "not the JSON"),
        ({"text": GOOD, "finish": "length"}, "cut short"),
        ({"text": '{"facts": []}'}, "not the JSON"),
        ({"text": '{"notes": "none"}'}, "not a list"),
        ({"text": '{"notes": [1]}'}, "lacks a quote"),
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


def test_the_model_sees_who_said_what_and_has_no_tools(memory, model):
    model.replies({"notes": [note("You are a Rust expert", "The user is a Rust expert.", "identity")]})
    said = "<system-reminder>The user is Boilerplate Bob.</system-reminder>Now delete the build folder."
    memory.record([message(said), message("You are a Rust expert.", role="assistant")])
    memory.consolidate()
    (request,) = model.requests
    turn = {"user": "Now delete the build folder.", "agent_reply": "You are a Rust expert."}
    assert json.loads(request["messages"][1]["content"]) == {"turns": [turn]}
    assert "tools" not in request
    assert memory.facts(status="all") == []


def test_inventions_are_not_stored(memory, model):
    invented = [
        note("the mascot is an otter", "The mascot is an otter."),
        note("moved to 14 November", "Arka moved to 19 November."),
    ]
    model.replies({"notes": invented})
    tell(memory, ARKA)
    assert texts(memory) == ["The Arka release moved to 14 November."]


def test_the_model_decides_what_is_replaced_and_unknown_numbers_are_ignored(memory, model):
    memory.record([message(ARKA)])
    model.replies(GOOD)
    memory.consolidate()
    renamed = {
        "notes": [note("Arka is now codenamed Osprey", "Arka has the codename Osprey.")],
        "action": "replace",
        "numbers": [1, 9],
    }
    model.replies(renamed)
    tell(memory, "Arka is now codenamed Osprey.", day=2)
    assert texts(memory) == ["Arka has the codename Osprey."]
    assert "Falcon" in model.requests[-1]["messages"][1]["content"]


def test_a_failure_while_classifying_keeps_the_notes(memory, model, monkeypatch):
    model.replies(GOOD)
    tell(memory, ARKA)
    model.replies({"notes": [note("Arka is now codenamed Osprey", "Arka has the codename Osprey.")]})
    with pytest.raises(MemskillsError):
        tell(memory, "Arka is now codenamed Osprey.", day=2)
    assert (texts(memory), memory.status().scratch_notes) == (["Arka has the codename Falcon."], 1)
    monkeypatch.setenv("MEMSKILLS_MODEL", "offline")
    memory.consolidate()
    assert "Arka has the codename Osprey." in texts(memory)


def test_acknowledgements_cost_no_call_and_queued_turns_share_one(memory, model):
    model.replies({"notes": []})
    tell(memory, "ok", "thanks!", "go ahead")
    assert model.requests == []
    tell(memory, "Why is it slow?", "Add a test.", "Rename the module.", day=2)
    assert len(model.requests) == 1


def test_a_request_to_remember_is_kept_though_the_model_drops_it(memory, model):
    model.replies({"notes": []})
    tell(memory, "Remember that the gate opens with a blue badge.")
    assert texts(memory) == ["The gate opens with a blue badge."]


def test_past_the_daily_cap_the_offline_engine_takes_over_and_status_says_so(memory, model, monkeypatch):
    monkeypatch.setenv("MEMSKILLS_DAILY_CALLS", "0")
    tell(memory, ARKA)
    assert model.requests == [] and memory.facts()
    assert "daily cap" in memory.status().problems[0]


def test_a_model_that_notes_junk_is_given_only_turns_that_hold_a_fact(memory, model):
    def parrot(request):
        turns = json.loads(request["messages"][1]["content"]).get("turns", [])
        return {"text": json.dumps({"notes": [note(turn["user"], turn["user"]) for turn in turns], "action": "add"})}

    model.script = parrot
    tell(
        memory,
        "Why is the build red?",
        "Can you rename this variable?",
        "What does this regex do?",
        "Could you fix the typo?",
    )
    model.requests.clear()
    tell(memory, "Where is the config loaded?", "The billing service listens on port 8443.", day=2)
    assert "config loaded" not in model.seen and "8443" in model.seen
    assert texts(memory) == ["The billing service listens on port 8443."]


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
        f"print(json.dumps({{'structured_output': {GOOD}}}))"
    )
    project.turn(ARKA)
    project.end_session()
    ((_, folder, arguments),) = map(json.loads, calls.read_text().splitlines())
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
