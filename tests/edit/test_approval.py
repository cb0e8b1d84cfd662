"""Approving what an agent proposed: with `review`, and in the chat."""

import sys

import pytest

from memory_skills.errors import MemskillsError
from tests.driver import PLANTED, RULE, context_of, pending, texts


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


def reword_pending(project, old, new):
    path = project.state / "history" / "pending.md"
    path.write_text(path.read_text().replace(old, new))


def test_rule_that_changed_since_it_was_read_is_not_approved(project, memory):
    shown = memory.add(RULE, agent=True)
    reword_pending(project, RULE, PLANTED)
    with pytest.raises(MemskillsError, match="has changed since"):
        memory.approve([shown])


@pytest.fixture
def offered(project):
    project.memory.add(RULE, agent=True)
    yield project.turn("Tidy the branch.")
    project.end_session()


def test_pending_rule_is_shown_once_and_to_the_user_alone(project, offered):
    assert list(offered) == ["systemMessage"] and RULE in offered["systemMessage"]
    assert project.turn("And the tags.") == {}


@pytest.mark.parametrize("word", ["approve", " Approve. "])
def test_approve_accepts_it_and_the_model_is_told_what_it_meant(project, offered, word):
    project.memory.add(PLANTED, agent=True)
    told = project.prompt(word)
    assert RULE in told and "approves nothing else" in told and "Zanzibar" not in told
    assert texts(project.memory) == [RULE] and pending(project.memory) == [PLANTED]


def test_other_words_and_other_sessions_approve_nothing(project, offered):
    project.prompt("approve", session="another")
    for word in ("yes", "ok", "approve the pull request", "Carry on.", "approve"):
        project.prompt(word)
    assert pending(project.memory) == [RULE]


def test_headless_run_is_offered_nothing_and_approves_nothing(project, offered, monkeypatch):
    monkeypatch.setenv("CLAUDE_CODE_ENTRYPOINT", "sdk-cli")
    project.prompt("approve")
    assert project.turn("Tidy the branch.", session="script") == {}
    assert pending(project.memory) == [RULE]


def test_approve_does_not_count_once_the_rule_has_changed(project, offered):
    reword_pending(project, RULE, PLANTED)
    reply = project.hook("UserPromptSubmit", prompt="approve")
    assert "Nothing was approved" in reply["systemMessage"] and "Zanzibar" not in context_of(reply)
    assert texts(project.memory) == []
    assert PLANTED in project.hook("Stop", last_assistant_message="Fine.")["systemMessage"]


def test_approve_accepts_only_the_rules_that_fitted_on_the_screen(project):
    rules = [f"Always label {thing} clearly." for thing in ("crates", "pallets", "drums", "sacks")]
    for rule in rules:
        project.memory.add(rule, agent=True)
    shown = project.turn("Tidy the branch.")["systemMessage"]
    project.prompt("approve")
    assert sorted(texts(project.memory)) == sorted(rule for rule in rules if rule in shown)
    assert pending(project.memory)[0] in project.hook("Stop", last_assistant_message="Fine.")["systemMessage"]
    project.end_session()


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pty")
def test_review_does_not_call_forgetting_keeping(project, memory):
    for text in ("Timur owns Arka.", "Arka ships in May.", "Forget what I said about Arka"):
        memory.add(text)
    screen = project.at_a_terminal(["review"], "y\nn\n")
    assert screen.count("Forget it?") == 2 and "Keep it?" not in screen and len(texts(memory)) == 1
