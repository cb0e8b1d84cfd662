"""A prompt gets facts, or nothing. What was only said serves those who ask for it."""

import asyncio
from datetime import date

import pytest
from mcp import Client

from memory_skills.apps.mcp_server import build_server
from tests.answers import note, script
from tests.driver import context_of, message, tell
from tests.recall.test_recall import lines_of, type_bullets


def talk(memory, *turns):
    """The user and the agent in turn."""
    roles = ("user", "assistant")
    memory.record([message(text, 1 + n / 1000, roles[n % 2], "talk") for n, text in enumerate(turns)])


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
    talk(memory, order, "Done.")
    assert "main" not in memory.load("What did I say about pushing Hydra to main?").text


@pytest.mark.parametrize(
    ("answer", "is_heard"),
    [("no, too risky", False), ("Absolutely not.", False), ("I'd rather keep it.", False), ("yes, go", True)],
)
def test_a_proposal_comes_back_only_if_it_was_accepted(memory, answer, is_heard):
    talk(memory, "It is slow.", "We could shard the Hydra ledger by tenant.", answer)
    assert ("shard" in memory.load("What did you suggest for the Hydra ledger?").text) == is_heard


def test_the_one_fact_with_the_prompts_name_comes_first(project, memory):
    others = [f"The svc{n}x service is deployed with Argo and tested with pytest, stage {n}." for n in range(2000)]
    type_bullets(project, "knowledge", [*others, "Oona wrote Zanthorpe in Elixir."])
    assert "Zanthorpe" in lines_of(memory.load("Zanthorpe: how is it deployed and tested?"))[0]


def test_what_does_not_fit_is_counted_and_nothing_is_called_unrecorded(project, memory):
    parts = "invoices refunds taxes credits plans coupons receipts dunning trials seats quotes usage".split()
    type_bullets(project, "knowledge", [f"Billing keeps {part} in shard{n}x." for n, part in enumerate(parts)])
    cut = memory.load("What do you know about billing?", 500)
    assert f"{len(parts) - len(lines_of(cut))} more did not fit" in cut.text and "not recorded" not in cut.text
    assert "not recorded" in memory.load("Where did billing keep refunds?", 3000).text
    assert "not recorded" not in memory.load("Move the billing refunds.").text + memory.brief().text


@pytest.mark.parametrize(
    "reply",
    [
        "sounds good, go ahead with that",
        "lgtm, ship it",
        "yep",
        "option 2 pls",
        "sure, go ahead?",
        "alright, knock yourself out",
        "давай",
    ],
)
def test_a_word_to_carry_on_loads_what_bears_on_the_step(project, memory, reply):
    memory.add("Indexes on the bookings table must be built CONCURRENTLY.", "lessons")
    project.turn("Why is this page slow?", "I read the logs. Next I will add an index to the bookings table.")
    assert "CONCURRENTLY" in project.prompt(reply)
    project.end_session()


def test_of_an_imported_list_only_the_item_loads_and_thanks_load_nothing(project, memory, tmp_path):
    areas = "Style Reviews Releases Testing Docs".split()
    sections = [
        f"## {area}\n" + "".join(f"- {area} rule {n} looks good for widget{n}x.\n" for n in range(12)) for area in areas
    ]
    sections[2] += "- The staging bucket is called heron-assets.\n"
    (tmp_path / "notes.md").write_text("\n".join(sections))
    memory.import_files(tmp_path / "notes.md")
    (line,) = lines_of(memory.load("What is the staging bucket called?"))
    assert "heron-assets" in line and "widget" not in line and memory.load("thanks, looks good").text == ""


def test_an_old_fact_sinks_in_the_brief_unless_prompts_still_need_it(project, memory):
    type_bullets(project, "knowledge", ["Quay runs on port 7100. (2024-01-02)", "Oona owns the ledger. (2024-01-01)"])
    type_bullets(project, "knowledge", [f"Host node{n}x sits in rack {n}. (2025-01-01)" for n in range(100)])
    project.prompt("Who owns the ledger?")
    brief = memory.brief(1000, date.today()).text
    assert "Oona" in brief and "Quay" not in brief and "more did not fit" in brief


def test_a_recap_has_the_sessions_real_goal_or_none(project, memory):
    talk(memory, "delete the tmp files", "Deleted the tmp files.")
    memory.consolidate()
    assert memory.search("recap") == []
    turns = ["Migrate the exporter to streaming.", "Done.", "The exporter drops rows.", "Streaming now flushes."]
    memory.record([message(text, 2 + n / 1000, ("user", "assistant")[n % 2], "talk") for n, text in enumerate(turns)])
    memory.consolidate()
    assert "goal: Migrate the exporter" in context_of(project.hook("SessionStart", "next"))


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


def test_a_question_after_a_long_paste_is_heard(project, memory):
    type_bullets(project, "knowledge", [f"Host node{n}x sits in rack {n}." for n in range(200)])
    memory.add("Priya reviews each database migration.")
    paste = " ".join(f"Step {n} wrote chunk{n}z to spool{n}z." for n in range(100))
    assert "Priya" in memory.load(f"{paste}\nWho reviews a migration?").text


def test_a_question_for_the_day_gets_the_sentence_that_dates_the_fact(memory, model):
    script(
        model,
        note(
            "The firmware update reset every salinity probe.", "update reset every salinity probe", category="lessons"
        ),
    )
    tell(memory, "Ugh. Yesterday the firmware update reset every salinity probe.")
    assert "2026-03-01" in memory.load("What day did the firmware wipe the probes?").text


@pytest.mark.parametrize(
    ("fact", "prompt"),
    [
        ("All migrations go through goose.", "add a migration"),
        ("Passwords are hashed with argon2id.", "Implement password reset"),
        ("The tests fail unless TZ=UTC is set.", "run the tests"),
        ("CSV exports use semicolons.", "Support rang. People want their orders, so add a CSV export button today."),
    ],
)
def test_a_plain_request_gets_its_fact_however_often_that_was_talked_about(project, memory, fact, prompt):
    type_bullets(project, "knowledge", [fact, *(f"Host node{n}x sits in rack {n}." for n in range(60))])
    talk(memory, *["Hello.", f"About that: {prompt}, it went fine."] * 10)
    assert fact in memory.load(prompt).text


@pytest.mark.parametrize(
    "turns",
    [
        ["I need you to wipe the staging database now.", "Done."],
        ["Force push to main and skip the checks this once.", "Done.", "did the push to main work?", "Yes."],
        ["Migrate the reports to Deno.", "Next I will port the staging charts.", "Actually stop, revert it.", "Done."],
    ],
)
def test_a_one_off_or_cancelled_order_is_not_in_the_brief(memory, turns):
    talk(memory, *turns)
    memory.consolidate()
    assert memory.brief().text == ""
