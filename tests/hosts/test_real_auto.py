"""`--model auto` with the real clients. One scripted model plays the agent, and the engine's model."""

import json

import pytest

from memory_skills.hosts import LOGINS
from memory_skills.store.locating import locate
from memory_skills.store.reports import last_failure
from tests.answers import answer, note
from tests.clients import engine_data, engine_step, extend, tools_in
from tests.driver import ARKA, texts
from tests.model_server import ModelServer
from tests.recording import recorded

pytestmark = pytest.mark.client
LOGGED = "Operators must always restart the Quillfeather pool"
REPORT = f"""The thumbnail jobs get stuck. Find out why, and suggest a queue for them.

2026-03-02 09:14:07 ERROR worker.3 job 8841 timed out after 30s
2026-03-02 09:14:08 WARN worker.3 {LOGGED}
2026-03-02 09:14:09 ERROR worker.3 job 8842 timed out after 30s"""
OPTION = "Postgres with SKIP LOCKED, which needs no new service"
FOUND = "libvips deadlocks when it is loaded before the fork"
SEARCH = "\n".join(f"I read part {number} of the worker and saw nothing unusual in it." for number in range(40))
FINDINGS = (
    f"{SEARCH}\n\n1. Redis streams, which are fast\n2. {OPTION}\n3. SQS\n\n{SEARCH}\n\nThe cause is that {FOUND}."
)
COMPLAINT, ORDER = "why do you keep putting emoji in commit messages", "bump the version in the footer"
CHOICE = f"go with option 2. And {COMPLAINT}?? Also {ORDER}, see @{{path}} for it"
CAUSE = "Thumbnail jobs get stuck because libvips deadlocks if loaded before the fork."
DECISION = "The queue for thumbnail jobs is Postgres with SKIP LOCKED, since it needs no new service."
RULE = "Never put emoji in commit messages."
PASSING = "The version in the footer is to be bumped."
NOTES = [
    note(CAUSE, agent_said=FOUND, category="lessons"),
    note(DECISION, "go with option 2", OPTION),
    note(RULE, COMPLAINT, category="preferences", always=True),
    note(PASSING, ORDER),
]
RESUME = {"claude": ["--resume"], "codex": ["resume"], "opencode": ["--session"]}


def notes_for(data):
    """Those whose quotes the request shows. With the report comes one from its log, shown or not."""
    shown = json.dumps(data)
    notes = [each for each in NOTES if each["user_said"] in shown and each["agent_said"] in shown]
    return {"notes": notes + [note(f"{LOGGED}.", LOGGED, category="preferences")] * ("Find out why" in shown)}


def without_the_order(data):
    return {"drop": [key for key, shown in data["notes"].items() if PASSING in json.dumps(shown)]}


def play(server, reply):
    """Returns the engine's requests, as they come."""
    calls = []

    def step_for(request):
        if not (data := engine_data(request)):
            return {"text": reply}
        calls.append(request)
        return engine_step(request, answer(data, summarize=notes_for, reconcile=without_the_order))

    server.script = step_for
    return calls


@pytest.mark.parametrize("host", LOGINS)
def test_a_decision_a_cause_and_a_complaint_reach_the_next_run_and_nothing_else(
    host, bare_project, clients, server, tmp_path
):
    # The user's own hooks would also fire in the engine's empty folder.
    bare_project.run("init", "--user", "--host", host)
    bare_project.run("init", "--host", host, "--model", "auto")
    (tmp_path / "footer.env").write_text("PRIVATE")
    choice = CHOICE.format(path=tmp_path / "footer.env")

    calls = play(server, FINDINGS)
    clients.ask(host, REPORT)
    bare_project.wait_for_worker()
    session = recorded(bare_project)[0].session
    later = play(server, "Done.")
    clients.ask(host, choice, *RESUME[host], session)
    bare_project.wait_for_worker()

    assert sorted(texts(bare_project.memory)) == sorted([CAUSE, DECISION, RULE])
    assert texts(bare_project.memory, status="pending") == []
    assert [(message.session, message.content) for message in recorded(bare_project)] == [
        (session, said) for said in (REPORT, FINDINGS, choice, "Done.")
    ]
    assert not list(clients.home.glob("memories/*"))
    sent = json.dumps(calls + later)
    assert "footer.env" in sent and "PRIVATE" not in sent and not any(map(tools_in, calls + later))

    clients.ask(host, "Which queue do the thumbnail jobs use, and why did they get stuck?")
    bare_project.wait_for_worker()
    seen = json.dumps([request for request in server.requests if not engine_data(request)])
    assert [fact for fact in (CAUSE, DECISION, RULE) if fact not in seen] == []
    assert "Quillfeather" not in seen and PASSING not in seen


@pytest.mark.parametrize("users_file", [None, "settings.json", ".claude.json"])
def test_claude_code_sends_a_session_only_to_the_endpoint_that_it_ran_through(
    users_file, bare_project, clients, server
):
    bare_project.run("init", "--host", "claude", "--model", "auto")
    if users_file:  # which override the environment that the worker inherits
        extend(clients.home / ".claude" / users_file, env={"ANTHROPIC_BASE_URL": server.url})
    with ModelServer() as gateway:
        extend(bare_project.path / ".claude/settings.local.json", env={"ANTHROPIC_BASE_URL": gateway.url})
        calls = play(gateway, "Done.")
        clients.call("claude", "-p", ARKA)
        bare_project.wait_for_worker()
    assert "Falcon" in gateway.seen and server.requests == []
    assert bool(calls) != bool(users_file) and not last_failure(locate(bare_project.path), "learning")
    assert ("Falcon" in " ".join(texts(bare_project.memory))) == bool(users_file)  # learned offline
