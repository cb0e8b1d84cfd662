"""A large memory is indexed in steps, and has to come out the same."""

import pytest

from memory_skills.recall.index import Index
from memory_skills.recall.indexing import delete_index, is_unfinished, with_index
from memory_skills.store.locating import locate

QUAY = "Quay runs on port 7100."
MONDAYS = "Invoices are sent on Mondays."


def bullets(count):
    return "".join(
        f"- Relay {n} forwards {'the same long story ' * 20}to depot {n}. (2026-01-05)\n" for n in range(count)
    )


def indexed(project, *, hurried=False):
    return with_index(locate(project.path), Index.facts, hurried=hurried)


def seen_by_a_hook(project):
    return {fact.text for fact in indexed(project, hurried=True)}


def take_out(path, text):
    lines = path.read_text("utf-8").splitlines(keepends=True)
    assert any(text in line for line in lines)
    path.write_text("".join(line for line in lines if text not in line), "utf-8")


@pytest.fixture
def team(project):
    project.type(bullets(450))
    project.memory.consolidate()
    for text in (QUAY, MONDAYS):
        project.memory.add(text)
    project.run("init", "--share", "--host", "claude")
    project.git("add", "--all")
    project.git("commit", "-qm", "Share")
    project.memory.consolidate()
    return project


def test_a_hook_takes_in_a_teammates_changes_and_leaves_the_rest_to_the_worker(team):
    take_out(team.skill("knowledge"), QUAY)
    team.type("- Priya owns the search frontend. (2026-02-01) <!-- abcdefg1 -->\n")
    team.git("commit", "-qam", "Change")
    with locate(team.path).path("memory-knowledge/SKILL.md").open("a", encoding="utf-8") as file:
        file.write("- The wiki is on Ferry.\n")
    seen = seen_by_a_hook(team)
    assert {"Priya owns the search frontend.", "The wiki is on Ferry.", MONDAYS} <= seen
    assert QUAY not in seen
    assert with_index(locate(team.path), is_unfinished, hurried=True)
    assert "Priya" in team.prompt("Who owns the search frontend?")
    team.wait_for_worker()
    assert not with_index(locate(team.path), is_unfinished, hurried=True)
    assert seen_by_a_hook(team) == seen


def test_a_private_line_that_is_deleted_hides_the_teams_from_the_next_prompt(team):
    assert "7100" in team.prompt("Which port does Quay run on?", "earlier")
    take_out(locate(team.path).path("memory-knowledge/SKILL.md"), QUAY)
    assert "7100" not in team.prompt("Which port does Quay run on?")
    team.wait_for_worker()


def test_a_hook_that_finds_no_index_does_not_bring_back_what_a_teammate_deleted(team):
    take_out(team.skill("knowledge"), QUAY)
    team.git("commit", "-qam", "Delete")
    delete_index(locate(team.path))
    assert QUAY not in seen_by_a_hook(team) | seen_by_a_hook(team)
    assert MONDAYS in {fact.text for fact in indexed(team)}


def test_facts_that_moved_to_topic_files_are_indexed_as_by_a_new_index(project):
    project.type(bullets(60))
    assert {fact.file for fact in indexed(project)} == {"memory-knowledge/SKILL.md"}
    project.memory.consolidate()
    moved = set(indexed(project))
    delete_index(locate(project.path))
    assert any("/references/" in fact.file for fact in moved)
    assert moved == set(indexed(project))
