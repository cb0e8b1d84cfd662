"""`memskills review`."""

import sys

import pytest

from memory_skills.errors import MemskillsError
from tests.driver import PLANTED, RULE, pending, reword_pending, texts


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pty")
def test_review_takes_yes_no_edit_and_quit(project, memory):
    rules = [RULE, PLANTED, "Always write long comments.", "Never use tabs."]
    for rule in rules:
        memory.add(rule, agent=True)
    screen = project.at_a_terminal(["review"], "y\nn\ne\nAlways write short comments.\nq\n")
    assert sorted(texts(memory)) == [RULE, "Always write short comments."]
    assert pending(memory) == rules[3:]
    assert screen.count("From the agent") == 4


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pty")
def test_review_asks_again_after_a_wording_that_is_refused(project, memory):
    memory.add(RULE, agent=True)
    memory.add("Never use tabs.", agent=True)
    assert "nothing to remember" in project.at_a_terminal(["review"], "e\n<private>\na\n")
    assert len(texts(memory)) == 2


def test_review_without_a_terminal_only_lists_and_approves_many_on_request(project, memory):
    for rule in (RULE, "Never use tabs."):
        memory.add(rule, agent=True)
    assert RULE in project.run("review", stdin="y\ny\n").stdout and texts(memory) == []
    commits = len(memory.log())
    project.run("review", "--approve-all")
    assert len(texts(memory)) == 2 and pending(memory) == [] and len(memory.log()) == commits + 1


def test_agents_change_to_a_users_fact_waits_for_approval(project, memory):
    old = memory.add("The Arka release is on 7 November.")
    new = memory.add("The Arka release moved to 14 November.", agent=True)
    assert texts(memory) == [old.text]
    assert f"would replace: {old.text}" in project.run("review").stdout
    project.run("review", "--approve", new.id)
    assert texts(memory) == [new.text]


def test_rule_that_changed_since_it_was_read_is_not_approved(project, memory):
    shown = memory.add(RULE, agent=True)
    reword_pending(project, RULE, PLANTED)
    with pytest.raises(MemskillsError, match="has changed since"):
        memory.approve([shown])


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pty")
def test_review_does_not_call_forgetting_keeping(project, memory):
    for text in ("Timur owns Arka.", "Arka ships in May.", "Forget what I said about Arka"):
        memory.add(text)
    screen = project.at_a_terminal(["review"], "y\nn\n")
    assert screen.count("Forget it?") == 2 and "Keep it?" not in screen and len(texts(memory)) == 1
