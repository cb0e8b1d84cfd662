"""Adding, finding, explaining and taking back facts."""

import pytest

from memory_skills import MemskillsError
from tests.driver import tell


def test_add_list_search_forget_and_undo(project):
    text = "Use [bold]x[/oops] and <!-- y --> in $HOME; 100% (2020-01-01)"
    added = project.json("add", text, "--category", "lessons", "--tag", "mark, up")
    assert (added["text"], added["tags"], added["status"]) == (text, ["mark, up"], "active")
    assert project.json("list") == project.json("search", "mark") == [added]
    assert text in project.run("list").stdout and project.json("list", "--category", "identity") == []

    project.run("forget", added["id"])
    assert project.json("list") == project.json("search", "mark") == []
    project.run("undo")
    assert project.json("list") == [added]
    assert [commit["subject"].split()[0] for commit in project.json("log")] == ["Undo", "Forget:", "Learn:", "Create"]


def test_there_is_nothing_to_undo_in_a_new_memory(project):
    assert "Nothing to undo" in project.run("undo", exits=1).stderr


def test_why_shows_the_quote_and_the_corrections_and_list_looks_back(project):
    tell(project.memory, "btw the billing service listens on port 8001, can you check the config?")
    tell(project.memory, "The billing service moved to port 8002.", day=10)
    (old,) = project.json("list", "--as-of", "2026-03-05")
    shown = project.run("why", old["id"]).stdout
    assert "can you check the config?" in shown and "session s1" in shown and "8002" in shown
    assert (old["status"], old["date"], old["until"]) == ("superseded", "2026-03-02", "2026-03-11")


def test_facts_added_on_purpose_are_all_kept_unless_one_names_a_change(memory):
    for number in range(5):
        memory.add(f"The relay listens on port {9000 + number}.")
    memory.add("The relay listens on port 9000.")
    assert len(memory.facts()) == 5
    memory.add("The Arka release is on 14 November.")
    assert memory.add("The Arka release moved to 2 December.").replaces


@pytest.mark.parametrize(("text", "cause"), [("  ", "empty"), ("x" * 4001, "4,000")])
def test_a_fact_that_cannot_be_kept_whole_is_refused(memory, text, cause):
    with pytest.raises(MemskillsError, match=cause):
        memory.add(text)
