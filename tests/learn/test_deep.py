"""`consolidate --deep` on a memory that is full of junk."""

import pytest

from memory_skills.learn.apply import apply
from memory_skills.learn.known import with_known
from memory_skills.learn.notes import Draft, as_add, as_note
from memory_skills.store.journal import USER, spoken
from memory_skills.store.locating import locate
from memory_skills.store.store import Store
from tests.answers import asked, key_of, note, script, written
from tests.driver import message, tell, texts

GOOD = "The billing service listens on port 8443."
FRAGMENT = "i run it myself."
JUNK = ["the button is still cut off.", "Make the header blue.", "dont run the tests, no time."]
TOUCHED = ["Move the logo left.", "Rename the helper.", "Fix the footer."]


@pytest.fixture
def careless(project, memory):
    """Every sentence became a fact, as in a memory of format 1. Then a person pinned, reworded, moved and added one."""
    rows = [message(text, day) for day, text in enumerate([GOOD, FRAGMENT, *JUNK, *TOUCHED])]
    memory.record(rows)
    memory.consolidate()
    said = [spoken(row["session"], USER, row["content"], row["time"]) for row in rows]
    notes = [as_note(Draft(each.content, "knowledge", each.content, each)) for each in said[1:]]
    with (store := Store(locate(project.path))).writing():
        store.apply(with_known(store.layout, lambda known: apply(map(as_add, notes), known)).change)
    memory.pin(notes[-3].id)
    project.skill("knowledge").write_text(project.skill("knowledge").read_text().replace("the helper", "that helper"))
    memory.move(notes[-1].id, "lessons")
    memory.add("Clean the cache.")
    return ["Move the logo left.", "Rename that helper.", "Fix the footer.", "Clean the cache."]


def test_offline_it_drops_what_would_be_refused_today_but_nothing_of_a_persons(project, memory, careless):
    before = project.skill("knowledge").read_bytes()
    previewed = memory.consolidate(deep=True, dry_run=True).changes
    assert project.skill("knowledge").read_bytes() == before
    assert memory.consolidate(deep=True).changes == previewed
    assert set(texts(memory)) - {FRAGMENT} == {GOOD, *careless}
    memory.undo()
    assert project.skill("knowledge").read_bytes() == before


def test_a_model_drops_rewords_and_summarizes_in_one_undo(project, memory, careless, model):
    rule, about = "Do not start the server; the user runs it.", "A billing service and its house rules."
    script(
        model,
        review=lambda data: {
            "drop": [key for key, each in data["notes"].items() if each["note"] not in (GOOD, FRAGMENT)] + ["f1"],
            "write": [
                written(rule, [key_of(data["notes"], FRAGMENT)], category="preferences"),
                written("The logo is left.", [key_of(data["notes"], GOOD)], [key_of(data["facts"], "")]),
            ][: 1 + bool(data["facts"])],
        },
        describe={"summaries": [{"file": "whole", "summary": about}]},
    )
    before = {category: project.skill(category).read_bytes() for category in ("knowledge", "preferences")}
    memory.consolidate(deep=True)
    assert set(texts(memory)) == {GOOD, rule, *careless}
    assert memory.why(memory.facts("preferences")[0]).sources[0].quote == FRAGMENT
    assert about in project.skill("knowledge").read_text() and about in project.run("status").stdout
    memory.undo()
    assert {category: project.skill(category).read_bytes() for category in before} == before


def test_each_topic_file_gets_a_summary_that_its_row_shows_and_a_purge_takes_out(project, memory, model):
    references = project.skill("knowledge").parent / "references"
    references.mkdir(exist_ok=True)
    (references / "billing.md").write_text("# Billing\n\n- Invoices go through Postbote.\n")
    (references / "own.md").write_text("# Own\n\nMy own opening line.\n\n- Refunds take a week.\n")
    script(model, describe=lambda data: {"summaries": [{"file": key, "summary": "About Postbote."} for key in data]})
    memory.consolidate(deep=True)
    assert "About Postbote. Read before" in project.skill("knowledge").read_text()
    assert "Postbote" not in (references / "own.md").read_text()
    memory.purge(memory.search("Postbote")[0])
    assert not project.files_holding("Postbote")


def test_offline_it_leaves_alone_what_a_model_wrote(memory, model, monkeypatch):
    script(model, note("Make the header blue.", "Make the header blue."))
    tell(memory, "Make the header blue.")
    monkeypatch.setenv("MEMSKILLS_MODEL", "offline")
    memory.consolidate(deep=True)
    assert texts(memory) == ["Make the header blue."] and asked(model, "review") == []
