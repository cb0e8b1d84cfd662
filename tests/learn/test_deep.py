"""`consolidate --deep` judges and tidies the whole memory again."""

from datetime import date

import pytest

from memory_skills.learn.apply import apply
from memory_skills.learn.known import with_known
from memory_skills.learn.notes import Draft, as_add, as_note
from memory_skills.store.journal import USER, spoken
from memory_skills.store.locating import locate
from memory_skills.store.store import Store
from tests.answers import asked, key_of, note, script, written
from tests.driver import message, tell, texts, type_bullets

GOOD = "The billing service listens on port 8443."
FRAGMENT = "i run it myself."
JUNK = ["the button is still cut off.", "Make the header blue.", "dont run the tests, no time."]
TOUCHED = ["Move the logo left.", "Rename the helper.", "Fix the footer."]
QUAY = "Quay runs on port 7100."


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
    assert set(JUNK) <= set(texts(memory))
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


def test_deep_merges_corrects_and_unifies_names_and_can_be_previewed_and_undone(project, memory):
    lines = [
        "Deploys go out on Tuesdays. (2026-01-01)",
        "Our deploys always go out on Tuesdays. (2026-01-02)",
        "Quay runs on port 7100. (2026-01-03)",
        "Quay runs on port 7200. (2026-01-04)",
        "Backups of pg run at night. (2026-01-05)",
        "Tollgate, also called paywall2, is written in Rust. (2026-01-06)",
        "Marta owns paywall2. (2026-01-07)",
        "Martin owns the mobile app. (2026-01-08)",
    ]
    type_bullets(project, "knowledge", lines)
    memory.consolidate()
    before = project.skill("knowledge").read_bytes()
    previewed = project.json("consolidate", "--deep", "--dry-run")
    assert project.skill("knowledge").read_bytes() == before
    assert project.json("consolidate", "--deep")["changes"] == previewed["changes"]
    assert (
        sorted(texts(memory, status="superseded")) == ["Deploys go out on Tuesdays.", QUAY] and len(memory.facts()) == 6
    )
    assert "Backups" in memory.search("Postgres")[0].text and "Marta owns paywall2." in [
        f.text for f in memory.search("Tollgate")
    ]
    assert memory.consolidate(deep=True).changes == []
    assert texts(memory, as_of=date(2026, 1, 3))[0] == QUAY
    memory.undo()
    assert project.skill("knowledge").read_bytes() == before
