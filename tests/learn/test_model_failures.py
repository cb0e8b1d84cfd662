"""A model that answers badly or not at all: real litellm, and a stand-in for the claude command."""

import json
import socket

import pytest

from memory_skills import MemskillsError
from tests.answers import GOOD, note
from tests.driver import ARKA, message, tell, texts, wait_until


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
