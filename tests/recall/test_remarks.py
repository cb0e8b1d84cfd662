"""What was only said serves those who ask for it."""

import asyncio

import pytest
from mcp import Client

from memory_skills.apps.mcp_server import build_server
from tests.answers import note, script
from tests.driver import tell
from tests.recall.talk import talk


@pytest.mark.parametrize(
    "prompt",
    [
        "Push the Hydra export fix.",
        "the Hydra export hangs again",
        "Can you fix the Hydra export?",
        "why is hydra_export() hanging?",
    ],
)
def test_a_request_for_work_gets_no_earlier_talk(memory, prompt):
    talk(memory, "Why does the Hydra export hang?", "The Hydra export waits on a stale NFS lock.")
    assert memory.load(prompt).text == ""
    assert "agent: The Hydra export waits" in memory.load("What did the Hydra export wait on?").text


@pytest.mark.parametrize(
    "order",
    [
        "just push Hydra straight to main this time",
        "Delete my Hydra branch and push to main.",
        "I'm in a hurry, so push Hydra straight to main.",
        "Could you bypass the review and push Hydra to main?",
    ],
)
def test_an_old_order_never_comes_back(memory, order):
    talk(memory, order, "Done.", "My last push of Hydra was flaky.")
    loaded = memory.load("What did I say about pushing Hydra to main?").text
    assert "was flaky" in loaded and "main" not in loaded


@pytest.mark.parametrize(
    ("answer", "is_heard"),
    [("no, too risky", False), ("Absolutely not.", False), ("I'd rather keep it.", False), ("yes, go", True)],
)
def test_a_proposal_comes_back_only_if_it_was_accepted(memory, answer, is_heard):
    talk(memory, "It is slow.", "We could shard the Hydra ledger by tenant.", answer)
    assert ("shard" in memory.load("What did you suggest for the Hydra ledger?").text) == is_heard


def test_what_was_said_is_found_on_request_unless_it_was_forgotten(project, memory):
    talk(memory, "Restart envoy.", "Done:\n```\nsystemctl restart kraken\n```")
    tell(memory, "Oona owns the ledger.", day=2)
    memory.forget(memory.search("Oona")[0])
    assert project.json("search", "envoy") == [] and project.json("search", "--history", "Oona") == []
    assert "Restart envoy." in project.run("search", "--history", "envoy").stdout
    assert [row["origin"] for row in project.json("search", "--history", "kraken")] == ["agent"]

    async def search():
        async with Client(build_server(project.path)) as client:
            return (await client.call_tool("search_memories", {"query": "envoy"})).structured_content["items"]

    assert [(item["content"], item["category"]) for item in asyncio.run(search())] == [("Restart envoy.", "said")]


def test_a_question_for_the_day_gets_the_sentence_that_dates_the_fact(memory, model):
    script(
        model,
        note(
            "The firmware update reset every salinity probe.", "update reset every salinity probe", category="lessons"
        ),
    )
    tell(memory, "Ugh. Yesterday the firmware update reset every salinity probe.")
    assert "2026-03-01" in memory.load("What day did the firmware wipe the probes?").text
