"""Which engine learns from which session."""

import json
import os
import shutil

import pytest

from memory_skills import MemskillsError
from tests.answers import FALCON, GOOD, note, script
from tests.driver import ARKA, message, tell, texts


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
