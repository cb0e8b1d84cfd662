"""Undoing a commit, the last or an earlier one."""

import pytest

from memory_skills import MemskillsError
from tests.driver import tell, texts

QUAY = "Quay runs on port 7100."
GOOSE = "All our migrations go through goose."
MOVED = "Quay runs on port 7200."
CORRECTED = "Quay now runs on port 7200."
ASK = "Which port does Quay run on?"


@pytest.mark.parametrize(
    "change",
    [
        lambda memory, fact: memory.add("Priya owns the indexer."),
        lambda memory, fact: memory.update(fact, MOVED),
        lambda memory, fact: memory.update(fact, QUAY, tags=["network"]),
        lambda memory, fact: memory.move(fact, "lessons"),
        lambda memory, fact: memory.move(fact, scope="user"),
        lambda memory, fact: memory.pin(fact),
        lambda memory, fact: memory.forget(fact),
    ],
)
def test_undoing_an_earlier_commit_keeps_what_came_after(project, memory, change):
    project.run("init", "--user", "--host", "claude")
    fact = memory.add(QUAY)
    change(memory, fact)
    commit = memory.log(1)[0]
    later = memory.add(GOOSE)
    project.run("undo", commit.id)
    assert set(memory.facts(status="all")) == {fact, later}
    assert QUAY in memory.load("Which port does Quay use?").text


def test_an_undo_that_cannot_be_done_says_why(project, memory):
    memory.update(memory.add(QUAY), MOVED)
    _, added, created = memory.log()
    for commit, cause in ((added.id, "changed since"), (created.id, "only upkeep"), ("abcdef1", "no commit")):
        assert cause in project.run("undo", commit, exits=1).stderr
    assert texts(memory) == [MOVED]


def test_undoing_an_earlier_delete_puts_lines_back_under_their_heading(project, memory):
    section = "\n## Deploys\n\nAsk Timur first.\n- Deploys go out on Tuesdays.\n  - Never on holidays.\n"
    project.type(section)
    memory.forget(memory.search("Tuesdays")[0])
    forgotten = memory.log(1)[0]
    memory.add(GOOSE)
    memory.undo(forgotten.id)
    whole = project.skill("knowledge").read_text()
    assert section in whole
    project.skill("knowledge").write_text(whole.replace(section, ""))
    edited = memory.log(1)[0]
    memory.add(QUAY)
    memory.undo(edited.id)
    assert section in project.skill("knowledge").read_text() and len(memory.facts()) == 4
    assert memory.browse(topic="deploys").total == 2


def test_a_delete_is_not_undone_once_the_fact_was_added_anew(memory):
    memory.forget(memory.add(QUAY))
    forgotten = memory.log(1)[0]
    memory.add(QUAY)
    with pytest.raises(MemskillsError, match="again"):
        memory.undo(forgotten.id)


@pytest.mark.parametrize("removed", ["## B\n\n```\nmake\n```\n\n", "- Logs go to Loki.\n"])
def test_undo_is_not_misled_by_lines_that_stand_twice(project, memory, removed):
    sections = "## A\n\n```\nmake\n```\n\n## B\n\n```\nmake\n```\n\n## C\n\n```\nmake\n```\n- Logs go to Loki.\n"
    project.type(sections)
    memory.facts()
    project.skill("knowledge").write_text(project.skill("knowledge").read_text().replace(removed, ""))
    edited = memory.log(1)[0]
    memory.add(QUAY, "lessons")
    memory.undo(edited.id)
    assert project.skill("knowledge").read_text().endswith(sections)
    assert set(texts(memory)) == {QUAY, "Logs go to Loki."}


def test_undoing_a_rewording_keeps_a_bullet_without_an_id_in_its_section(project, memory):
    project.type("## Logging\n- Logs go to Loki.\n")
    memory.facts()
    project.skill("knowledge").write_text(project.skill("knowledge").read_text().replace("Loki.", "Splunk."))
    edited = memory.log(1)[0]
    memory.add(QUAY)
    memory.undo(edited.id)
    assert project.skill("knowledge").read_text().endswith("## Logging\n- Logs go to Loki.\n")


@pytest.mark.parametrize("is_last", [True, False])
def test_what_is_undone_is_not_heard_as_an_earlier_remark(memory, is_last):
    tell(memory, QUAY)
    tell(memory, CORRECTED, day=2)
    commit = memory.log(1)[0]
    is_last or memory.add("Priya owns the indexer.")
    memory.undo(commit.id)
    for prompt in (ASK, "Did Quay move to port 7200 before?"):
        assert "7100" in memory.load(prompt).text and "port 7200" not in memory.load(prompt).text
    assert [each.id for each in memory.log() if each.is_undone] == [commit.id]
    memory.undo()
    assert CORRECTED in texts(memory) and [each.subject[:4] for each in memory.log() if each.is_undone] == ["Undo"]
