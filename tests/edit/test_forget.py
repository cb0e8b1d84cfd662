"""`forget` hides a fact and the turns behind it, and nothing else."""

import pytest

from tests.driver import message, take_note, tell, texts
from tests.edit.acquisition import QUESTION, SAID, traces

QUAY = "Quay runs on port 7100."
CORRECTED = "Quay now runs on port 7200."
ALWAYS = "Always deploy on Fridays."
NEVER = "Never deploy on Fridays."
MOVED = "Quay runs on port 7200."


def test_forgotten_fact_and_its_excerpts_are_not_loaded(project, memory, fact):
    project.run("forget", fact.id)
    assert "Rotterdam" not in memory.load(QUESTION, 5000).text + memory.brief().text + project.prompt(QUESTION)
    assert memory.search("Quillfeather") == []
    assert "uillfeather" not in project.skill(fact.category).read_text()


def test_forgetting_one_fact_of_ten_leaves_the_other_nine(memory):
    towns = "Aarhus Bilbao Cork Dresden Espoo Faro Ghent Haarlem Izmir Jena".split()
    facts = [memory.add(f"The {town} depot has {number + 2} loading bays.") for number, town in enumerate(towns)]
    memory.forget(facts[3].id)
    assert sorted(texts(memory)) == [fact.text for fact in facts if fact is not facts[3]]
    assert "Dresden" not in memory.load("How many loading bays has the Dresden depot?").text
    assert "Cork" in memory.load("How many loading bays has the Cork depot?").text


@pytest.mark.parametrize("how", ["forget", "purge"])
@pytest.mark.parametrize("old_turn", [SAID, "Remember that we close the Quillfeather acquisition in Rotterdam."])
def test_old_turn_in_another_transcript_does_not_bring_it_back(project, memory, fact, how, old_turn):
    getattr(memory, how)(fact.id)
    tell(memory, f"{old_turn} Remember that the depot shuts on Sundays.", day=5)
    assert "Rotterdam" not in " ".join(texts(memory)) + memory.load(QUESTION, 5000).text
    assert any("Sundays" in text for text in texts(memory))
    assert how == "forget" or traces(project) == []


def test_turn_that_was_still_queued_does_not_bring_it_back(memory, fact):
    memory.record([message(SAID, day=3)])
    memory.forget(fact.id)
    memory.consolidate()
    assert "Rotterdam" not in " ".join(texts(memory)) + memory.load(QUESTION, 5000).text


@pytest.mark.parametrize("how", ["forget", "purge"])
def test_saying_it_anew_is_remembered(memory, fact, how):
    getattr(memory, how)(fact.id)
    tell(memory, SAID, day=20_000)
    assert any("Rotterdam" in text for text in texts(memory))


@pytest.mark.parametrize(
    ("gone", "neighbour"),
    [
        (ALWAYS, NEVER),
        ("Adult tickets are sold at the door.", "Child tickets are sold at the door."),
        (QUAY, CORRECTED),
    ],
)
@pytest.mark.parametrize("is_noted", [False, True])
def test_forgetting_a_fact_spares_what_only_resembles_it(memory, gone, neighbour, is_noted):
    fact = memory.add(gone)
    said = [f"Remember that {neighbour}", f"Remember that {gone}"]
    take_note(memory, *said) if is_noted else memory.record([message(each) for each in said])
    memory.forget(fact.id)
    memory.consolidate()
    assert texts(memory) == [neighbour]


def test_a_forgotten_fact_takes_its_earlier_versions_with_it(project, memory):
    tell(memory, QUAY)
    latest = memory.update(memory.update(memory.facts()[0], MOVED), "Quay runs on port 7300.")
    assert "7100" in memory.load("Which port did Quay use before?").text
    memory.forget(latest)
    assert "Quay runs" not in memory.load("Which port did Quay use before?").text
    memory.purge(latest.id)
    assert project.files_holding("port 7100") == project.files_holding("port 7200") == []
