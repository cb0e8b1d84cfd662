"""Nothing is recorded between `pause` and `resume`."""

from datetime import UTC, datetime

import pytest

from memory_skills.errors import MemskillsError
from tests.driver import message, texts
from tests.recording import transcript


def test_nothing_is_recorded_between_pause_and_resume(project):
    project.run("add", "Invoices are sent on Mondays by the billing cron.")
    project.run("pause")
    assert "Paused" in project.hook("SessionStart", "two")["systemMessage"]
    assert "Mondays" in project.prompt("When does the billing cron send invoices?")
    project.turn("Remember that I am moving to Quillfeather.", "Enjoy Quillfeather!")
    project.hook("PostToolUseFailure", tool_name="Bash", tool_input={"command": "make Quillfeather"}, error="no rule")
    assert project.memory.record([message("Remember that Quillfeather pays more.")]).added == 0
    with pytest.raises(MemskillsError, match="resume"):
        project.memory.add("Quillfeather pays more.")
    project.run("resume")
    project.turn("Remember that parcels leave at noon.")
    project.end_session()
    assert project.files_holding("Quillfeather") == []
    assert len(texts(project.memory)) == 2


def test_reply_to_a_paused_prompt_is_not_recorded_after_resume(project):
    project.run("pause")
    project.prompt("I am moving to Quillfeather.")
    project.run("resume")
    project.hook("Stop", last_assistant_message="Enjoy Quillfeather!")
    project.turn("Remember that parcels leave at noon.", session="two")
    project.end_session()
    assert project.files_holding("Quillfeather") == [] and project.files_holding("leave at noon")


def test_transcript_ingested_later_leaves_the_pause_out(project):
    project.run("pause")
    during = datetime.now(UTC).isoformat()
    project.run("resume")
    turns = [
        ("user", "Remember that parcels leave at noon.", "2020-03-05T10:00:00Z"),
        ("user", "Remember that I am moving to Quillfeather.", during),
        ("assistant", "Enjoy Quillfeather!", "2090-03-05T10:00:00Z"),
        ("user", "Remember that invoices go out on Mondays.", "2090-03-05T10:01:00Z"),
    ]
    project.run("ingest", "-", stdin=transcript(*turns))
    project.run("consolidate")
    assert project.files_holding("Quillfeather") == []
    assert len(texts(project.memory)) == 2
