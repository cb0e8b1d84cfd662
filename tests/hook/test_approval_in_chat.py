"""Approving an agent's rule in the chat."""

import pytest

from tests.driver import PLANTED, RULE, context_of, pending, reword_pending, texts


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
    assert 0 < sum(rule in shown for rule in rules) < len(rules)
    project.prompt("approve")
    assert sorted(texts(project.memory)) == sorted(rule for rule in rules if rule in shown)
    assert pending(project.memory)[0] in project.hook("Stop", last_assistant_message="Fine.")["systemMessage"]
    project.end_session()
