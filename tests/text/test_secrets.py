"""No secret, private passage or paused turn is written down or sent anywhere."""

import json
import os
import sys
from datetime import UTC, datetime

import pytest

from bench.secrets import HARMLESS, SECRETS, TOKENS, harmless_samples, secret_samples
from memory_skills.errors import MemskillsError
from memory_skills.text.cleaning import MAX_MESSAGE_CHARS, clean
from memory_skills.text.secrets import MASK, redact
from tests.answers import note, script
from tests.driver import context_of, message, tell, texts

# Put together here, so that no scanner takes this file for a leak.
TOKEN = "gh" + "p_" + "Zq7Lm2Xv9Tb4" * 3
PASSWORD = "Wombat" + "-4417!x"
DATABASE_URL = f"postgres://app:{PASSWORD}" + "@db.example.com/shop"


def transcript(*turns):
    """Claude Code's own format, from (type, content, time) triples."""
    rows = [
        {"type": kind, "sessionId": "old", "timestamp": time, "message": {"role": kind, "content": content}}
        for kind, content, time in turns
    ]
    return "\n".join(map(json.dumps, rows))


def journal(project):
    return "".join(path.read_text("utf-8") for path in (project.state / "journal").glob("*.jsonl"))


@pytest.mark.parametrize("form", [*TOKENS, *SECRETS])
def test_common_form_is_masked(form):
    for sample in (sample for sample in secret_samples(seed=2, per_form=8) if sample.form == form):
        masked = redact(sample.text)
        assert MASK in masked
        assert sample.secret[-6:] not in masked.replace(MASK, "") or sample.text.count(sample.secret[-6:]) > 1
        assert redact(masked) == masked


@pytest.mark.parametrize("form", HARMLESS)
def test_lookalike_is_left_alone(form):
    for sample in (sample for sample in harmless_samples(seed=2, per_form=8) if sample.form == form):
        assert redact(sample.text) == sample.text


@pytest.mark.parametrize(
    "form",
    [
        "export DB_PASSWORD={} && make deploy",
        "Server=db;Password={};Encrypt=true",
        '{{"password": "{}", "port": 5432}}',
        '{{\\"password\\": \\"{}\\"}}',
        "connect(user=app, password={}, port=5432)",
        "The admin password is {}, and Timur owns the box.",
        "The password is:\n{}\nThanks.",
        "- The password for\n  the staging box\n  is {} these days.",
        "**Password:** {}",
        "I changed the root password to {} yesterday.",
        "curl https://example.com \\\n  -u ci:{} -s",
        "Run `mysql -u root -p{}` there.",
        "amqp://me@example.com:{}@queue.example.com/",
    ],
)
def test_only_the_value_is_masked(form):
    assert redact(form.format(PASSWORD)) == form.format(MASK)


@pytest.mark.parametrize(
    "text",
    [
        "The password is wrong.",
        "The password is case-sensitive, and the token is single-use.",
        "Passwords are hashed with argon2id.",
        "The password reset page is slow.",
        "Send the password to support.",
        "Never pass the password to the logger.",
        "The --password flag is deprecated.",
        "The token is refreshed every 15 minutes.",
        "The API key is in the team vault.",
        "Our primary key is order_id.",
        "The sk-learn-compatible-wrapper package is ours.",
        "connect(password=password, token=self.token)",
        "Tests pass: 412",
    ],
)
def test_talk_about_credentials_is_left_alone(text):
    assert redact(text) == text


def test_secret_is_masked_wherever_it_is_hidden_or_cut():
    assert TOKEN[10:] not in clean(f"{TOKEN[:2]}\u200b{TOKEN[2:]}")
    assert TOKEN[4:] not in clean(f'"line one\\n{TOKEN}"')
    assert TOKEN[4:12] not in clean("a " * (MAX_MESSAGE_CHARS // 2 - 7) + TOKEN)
    assert clean("PASSWORD=" + "a1" * 5000) == f"PASSWORD={MASK}"


def test_token_in_a_prompt_is_stored_nowhere_and_the_rest_is_kept(project):
    project.turn(f"export GITHUB_TOKEN={TOKEN}\nRemember that releases are cut from the harbour branch.")
    project.end_session()
    assert project.files_holding(TOKEN[4:]) == []
    assert any("harbour branch" in text for text in texts(project.memory))


def test_database_url_that_the_agent_repeats_loses_its_password(project):
    project.turn("What is in the env file?", f"It has DATABASE_URL={DATABASE_URL}")
    project.end_session()
    assert project.files_holding(PASSWORD) == []
    assert "db.example.com/shop" in journal(project)


@pytest.mark.parametrize("said", [f"The admin password is {PASSWORD}.", f"Connect to {DATABASE_URL}"])
def test_password_that_the_agent_echoes_without_a_label_is_masked(project, said):
    project.turn(said, f"I got in with {PASSWORD} just now.")
    project.end_session()
    project.memory.record([message(said), message(f"I got in with {PASSWORD} just now.", role="assistant")])
    assert project.files_holding(PASSWORD) == []
    assert "I got in with" in journal(project)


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
    assert PASSWORD not in printed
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


@pytest.mark.parametrize(
    "text",
    [
        "Before <private>Quillfeather</private> after",
        "Before <PRIVATE>one\n\nQuillfeather\n</Private> after",
        "Before <private>a <private>b</private> Quillfeather</private> after",
        "Before <pri\u200bvate>Quillfeather</private> after",
        "Before <private>Quillfeather, never closed",
        "Before the <system-reminder> tag <private>Quillfeather</private> after",
    ],
)
def test_private_text_is_cut_out(text):
    assert "Quillfeather" not in clean(text)
    assert clean(text).startswith("Before") and clean(text).endswith("after") == text.endswith("after")


@pytest.mark.parametrize("opening", ["", "/plan "])
def test_private_text_is_not_recorded_through_the_agents_reply_either(project, opening):
    project.turn(f"{opening}<private>I am moving to Quillfeather, badge QF-20931.</private>", "Enjoy Quillfeather!")
    project.turn("Remember that invoices go out on Mondays.", "Noted, with badge QF-20931.")
    project.end_session()
    assert project.files_holding("Quillfeather") + project.files_holding("QF-20931") == []
    assert "invoices go out" in journal(project)


def test_private_text_is_left_out_of_ingest_and_add(project):
    said = "Remember that invoices go out on Mondays. <private>I am moving to Quillfeather.</private>"
    turns = [("user", said, "2026-03-05T10:00:00Z"), ("assistant", "Enjoy Quillfeather!", "2026-03-05T10:00:09Z")]
    project.run("ingest", "-", stdin=transcript(*turns))
    project.memory.record([message(said), message("Enjoy Quillfeather!", role="assistant")])
    project.run("add", "Parcels leave at noon. <private>Quillfeather</private>")
    project.run("consolidate")
    assert project.files_holding("Quillfeather") == []
    assert len(texts(project.memory)) == 2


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
    project.end_session()
    assert project.files_holding("Quillfeather") == []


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


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no file modes")
@pytest.mark.parametrize("has_git", [True, False])
def test_private_state_is_for_its_owner_alone(bare_project, has_git, temporary_home):
    project = bare_project
    if not has_git:
        (project.path / ".git").rename(temporary_home.parent / "unused")
    before = os.umask(0)
    try:
        project.run("init", "--host", "claude", "--model", "offline")
        project.turn("Remember that parcels leave at noon.")
        project.end_session()
        project.run("add", "--agent", "Always squash commits.")
        project.run("forget", project.memory.add("Invoices go out on Mondays.").id, "--purge")
        for command in ("pause", "resume", "list"):
            project.run(command)
    finally:
        os.umask(before)
    paths = [project.state, *project.state.rglob("*"), *temporary_home.rglob("*")]
    assert [path for path in paths if path.stat().st_mode & 0o077] == []
