"""What `status`, `doctor` and the page say of the queue, the engine and what was learned."""

from memory_skills.hosts.install.agents import install
from memory_skills.store.layout import user_layout
from memory_skills.store.locating import locate
from memory_skills.store.settings import save_settings
from tests.answers import script
from tests.driver import message, tell
from tests.page import overview

QUAY = "Quay runs on port 7100."


def test_the_pages_checks_call_no_model(project, server):
    install("claude", locate(project.path))
    save_settings(user_layout(), model="openai/scripted", api_base=f"{server.url}/v1")
    page = overview(project, "check=yes")
    assert "passed their checks" in page and not server.requests


def test_a_turn_that_the_agent_is_still_answering_is_no_problem(project):
    project.prompt("Is it ready?")
    assert project.memory.doctor().problems["queue"] == []
    project.memory.record([message("Yes.", role="assistant")])
    assert project.memory.doctor().problems["queue"]


def test_last_learned_moves_only_when_something_was(memory):
    tell(memory, "Could you look into the flaky test for me?")
    assert memory.status().last_success and not memory.status().last_learned
    tell(memory, "Remember that Quay runs on port 7100.", day=2)
    learned = next(commit.time for commit in memory.log() if not commit.is_upkeep)
    tell(memory, "Thanks.", day=3)
    assert memory.status().last_learned == learned


def test_the_log_names_the_agent_and_the_list_has_what_was_undone(project):
    project.turn("Remember that Quay runs on port 7100.")
    project.end_session()
    project.memory.undo()
    assert "[from claude, undone]" in project.run("log").stdout
    assert "port 7100" in project.run("list", "--status", "forgotten").stdout


def test_a_line_of_the_guidance_that_cannot_be_read_is_a_problem(project):
    (project.path / ".agents" / "memskills.md").write_text("## Hemligt\n- salaries\n")
    outputs = [project.run("status").stdout, project.run("doctor", exits=1).stdout, overview(project)]
    assert all("memskills.md:2" in output for output in outputs)


def test_status_shows_the_last_success_the_queue_pending_rules_and_usage(project, model):
    memory = project.memory
    assert memory.status().last_success == ""
    script(model)
    tell(memory, f"Remember that {QUAY}")
    memory.add("Always deploy with --force.", agent=True)
    memory.record([message("Is it ready?")])
    output = project.run("status").stdout
    for expected in (
        "1 turn to summarize",
        "1 to approve",
        "3 model calls, 330 tokens",
        "330 tokens a turn",
        memory.status().last_learned[:10],
    ):
        assert expected and expected in output
