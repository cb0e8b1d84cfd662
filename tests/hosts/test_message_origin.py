"""A message names the host and the model that heard it."""

import json

import pytest

from tests.driver import ARKA, DATA, message
from tests.recording import fire, recorded


@pytest.mark.parametrize(
    ("capture", "model"),
    [
        ("claude/transcript.jsonl", ""),
        ("codex/transcript.jsonl", "mock/mock-model"),
        ("gemini/transcript.jsonl", ""),
        ("opencode/export.json", "mock/mock-model"),
    ],
)
def test_a_transcripts_messages_name_their_host_and_model(project, capture, model):
    project.run("ingest", DATA / capture)
    assert {(each.host, each.model) for each in recorded(project)} == {(capture.partition("/")[0], model)}


def test_an_openclaw_prompt_has_the_model_that_answered_it(project):
    rows = [{"type": "session", "id": "c"}]
    for provider in ("local", "cloud"):
        rows.append({"type": "message", "message": {"role": "user", "content": f"Hello, {provider}."}})
        reply = {"role": "assistant", "content": f"I am {provider}.", "provider": provider, "model": "m"}
        rows.append({"type": "message", "message": reply})
    project.memory.ingest(json.dumps(rows).encode())
    assert [each.model for each in recorded(project)] == ["local/m", "local/m", "cloud/m", "cloud/m"]


def test_codex_without_a_rollout_names_no_provider(project):
    fire(project, "codex", hook_event_name="UserPromptSubmit", prompt=ARKA, model="m", transcript_path=None)
    assert [(each.host, each.model) for each in recorded(project)] == [("codex", "")]


def test_plain_messages_cannot_claim_a_host(project):
    project.memory.record([message("One.", host="claude", model="a/b")])
    project.run("ingest", "-", stdin=json.dumps(message("Two.", host="claude", model="a/b")))
    assert [(each.host, each.model) for each in recorded(project)] == [("", "")] * 2


def test_what_a_purge_leaves_of_a_message_keeps_its_host_and_model(project):
    text = "Priya owns the search indexer. The billing service listens on port 8443."
    fire(project, "opencode", event="prompt", folder=str(project.path), text=text, provider="local", model="m")
    project.run("consolidate")
    project.run("forget", "--purge", next(fact.id for fact in project.memory.facts() if "Priya" in fact.text))
    (left,) = recorded(project)
    assert "Priya" not in left.content and (left.host, left.model) == ("opencode", "local/m")
