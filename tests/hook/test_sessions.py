"""What the hooks carry from one session to the next."""

import json

from tests.driver import ARKA, DATA, context_of, tell, texts, wait_until


def test_a_fact_told_in_one_session_is_known_in_the_next(project):
    project.turn(ARKA)
    project.end_session()

    start = project.hook("SessionStart", "two", source="startup")

    assert "Falcon" in context_of(start)
    assert "Falcon" in project.prompt("What is the Arka codename?", "three")
    assert "Falcon" in project.skill("knowledge").read_text("utf-8")
    assert "Falcon" in project.run("log", "--patch").stdout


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
