"""Where the last session left off."""

import pytest

from tests.driver import context_of, message, tell
from tests.recall.talk import talk


def test_a_recap_has_the_sessions_real_goal_or_none(project, memory):
    talk(memory, "delete the tmp files", "Deleted the tmp files.")
    memory.consolidate()
    assert memory.search("recap") == []
    turns = ["Migrate the exporter to streaming.", "Done.", "The exporter drops rows.", "Streaming now flushes."]
    memory.record([message(text, 2 + n / 1000, ("user", "assistant")[n % 2], "talk") for n, text in enumerate(turns)])
    memory.consolidate()
    assert "goal: Migrate the exporter" in context_of(project.hook("SessionStart", "next"))


@pytest.mark.parametrize(
    "turns",
    [
        ["I need you to wipe the staging database now.", "Done."],
        ["Force push to main and skip the checks this once.", "Done.", "did the push to main work?", "Yes."],
        ["Migrate the reports to Deno.", "Next I will port the staging charts.", "Actually stop, revert it.", "Done."],
    ],
)
def test_a_one_off_or_cancelled_order_is_not_in_the_brief(memory, turns):
    talk(memory, *turns)
    memory.consolidate()
    assert memory.brief().text == ""
    tell(memory, "Let's migrate the exporter to streaming.", day=2)
    assert "goal: Let's migrate the exporter" in memory.brief().text


def test_the_brief_ends_with_where_the_last_session_on_this_branch_left_off(project, memory):
    project.git("commit", "-qm", "Begin", "--allow-empty")
    project.turn(
        "Migrate the exporter to the streaming API.", "The reader is converted. Next I will port the zeppelin writer."
    )
    project.end_session()
    lines = context_of(project.hook("SessionStart", "two")).splitlines()
    assert [line.partition(":")[0] for line in lines[-4:-1]] == ["- goal", "- state", "- next"] and "zeppelin" in lines[
        -2
    ]
    assert memory.facts() == [] and memory.search("zeppelin writer")[0].category == "recap"
    assert "exporter" in memory.load("Where did we leave off?").text
    project.git("switch", "-qc", "other")
    assert "\n- " not in context_of(project.hook("SessionStart", "three"))
    for day in range(400, 407):
        memory.record([message(f"Let's fix the flaky test in module{day}.", day)])
    memory.consolidate()
    assert len(memory.search("recap")) == 5
