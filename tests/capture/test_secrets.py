"""No secret is written down or sent anywhere, whichever way it comes in."""

import json

import pytest

from memory_skills.text.secrets import MASK
from tests.answers import note, script
from tests.driver import context_of, message, tell, texts
from tests.recording import journal_text, transcript

# Put together here, so that no scanner takes this file for a leak.
TOKEN = "gh" + "p_" + "Zq7Lm2Xv9Tb4" * 3
PASSWORD = "Wombat" + "-4417!x"
DATABASE_URL = f"postgres://app:{PASSWORD}" + "@db.example.com/shop"


def test_token_in_a_prompt_is_stored_nowhere_and_the_rest_is_kept(project):
    project.turn(f"export GITHUB_TOKEN={TOKEN}\nRemember that releases are cut from the harbour branch.")
    project.end_session()
    assert project.files_holding(TOKEN[4:]) == []
    assert any("harbour branch" in text for text in texts(project.memory))


def test_database_url_that_the_agent_repeats_loses_its_password(project):
    project.turn("What is in the env file?", f"It has DATABASE_URL={DATABASE_URL}")
    project.end_session()
    assert project.files_holding(PASSWORD) == []
    assert "db.example.com/shop" in journal_text(project)


@pytest.mark.parametrize("said", [f"The admin password is {PASSWORD}.", f"Connect to {DATABASE_URL}"])
def test_password_that_the_agent_echoes_without_a_label_is_masked(project, said):
    project.turn(said, f"I got in with {PASSWORD} just now.")
    project.end_session()
    project.memory.record([message(said), message(f"I got in with {PASSWORD} just now.", role="assistant")])
    assert project.files_holding(PASSWORD) == []
    assert "I got in with" in journal_text(project)


def test_failed_and_mended_commands_are_masked(project):
    command = f"psql {DATABASE_URL}"
    project.hook("PostToolUseFailure", tool_name="Bash", tool_input={"command": command}, error=f"error: bad {TOKEN}")
    project.hook("PostToolUse", tool_name="Bash", tool_input={"command": f"PGSSLMODE=require {command}"})
    project.end_session()
    assert project.files_holding(PASSWORD) + project.files_holding(TOKEN[4:]) == []
    assert any("PGSSLMODE=require" in text for text in texts(project.memory))


def test_ingest_masks_content_speaker_and_session(project):
    said = f"Remember that the harbour job signs in to the registry with {TOKEN} every night."
    project.run("ingest", "-", stdin=json.dumps(message(said, session=TOKEN, name=TOKEN)))
    project.run("ingest", "-", stdin=transcript(("user", said, "2026-03-05T10:00:00Z")))
    project.run("consolidate")
    assert project.files_holding(TOKEN[4:]) == []
    assert any("harbour job" in text for text in texts(project.memory))


def test_add_masks_text_and_tags(project):
    printed = project.run("add", f"Staging is at {DATABASE_URL}", "--tag", TOKEN).stdout
    assert PASSWORD not in printed and "db.example.com/shop" in texts(project.memory)[0]
    assert project.files_holding(PASSWORD) + project.files_holding(TOKEN[4:]) == []
    assert project.json("status")["problems"] == []


def test_model_is_sent_no_secret_and_can_store_none(project, model):
    quote = "The harbour job runs at night."
    script(model, note(quote, quote, keywords=[TOKEN]))
    tell(project.memory, f"{quote} Its token is {TOKEN}. <private>I am leaving for Quillfeather.</private>")
    assert "harbour job" in model.seen
    assert TOKEN[4:] not in model.seen and "Quillfeather" not in model.seen
    assert project.files_holding(TOKEN[4:]) + project.files_holding(TOKEN[4:].lower()) == []


@pytest.mark.parametrize("secret", [TOKEN, f"g\u200b{TOKEN[1:]}", DATABASE_URL, f"the password {PASSWORD}"])
def test_secret_in_a_hand_edit_is_masked_everywhere_else_and_reported(project, secret):
    skill = project.skill("knowledge")
    skill.write_text(f"{skill.read_text()}- The harbour job signs in with {secret} at night.\n", "utf-8")
    reply = project.hook("UserPromptSubmit", prompt="How does the harbour job sign in?")
    assert MASK in context_of(reply) and str(skill) in reply["systemMessage"]
    project.run("add", "Invoices are sent on Mondays.")
    assert str(skill) in project.run("status").stdout
    assert project.files_holding(PASSWORD) + project.files_holding(TOKEN[4:]) == [skill]
    project.memory.forget(project.memory.search("harbour")[0].id)
    assert project.files_holding(PASSWORD) + project.files_holding(TOKEN[4:]) == []
