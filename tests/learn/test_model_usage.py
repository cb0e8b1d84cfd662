"""Few model calls, and a cap on each day's."""

from tests.answers import GOOD, asked, script
from tests.driver import ARKA, tell, wait_until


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
