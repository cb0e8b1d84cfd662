"""Bringing back a fact that was forgotten, superseded or rejected."""

import pytest

from memory_skills import MemskillsError
from tests.driver import pending, texts, unrelated

QUAY = "Quay runs on port 7100."
CORRECTED = "Quay now runs on port 7200."
ASK = "Which port does Quay run on?"
ALWAYS = "Always deploy on Fridays."


def test_a_forgotten_fact_is_restored_as_it_was(project, memory):
    fact = memory.pin(memory.add(QUAY, "lessons", ["network"]))
    memory.forget(fact)
    assert texts(memory, status="forgotten") == [QUAY]
    project.run("restore", fact.id)
    assert memory.facts() == [fact] and memory.facts(status="forgotten") == [] and memory.why(fact).sources
    assert "already" in project.run("restore", fact.id, exits=1).stderr


def test_a_superseded_fact_is_restored_beside_its_successor_and_is_its_own_from_then_on(project, memory):
    old, new = memory.add(QUAY), memory.add(CORRECTED)
    assert f"forget {new.id}" in project.run("restore", old.id).stderr
    assert sorted(texts(memory, status="all")) == [CORRECTED, QUAY]
    memory.purge(new.id)
    assert texts(memory) == [QUAY]


def test_a_rejected_proposal_is_restored_to_review_and_a_purged_fact_never(memory):
    memory.restore(memory.reject(memory.add(ALWAYS, agent=True)))
    assert pending(memory) == [ALWAYS] and texts(memory) == []
    with pytest.raises(MemskillsError, match="purged"):
        memory.restore(memory.purge(memory.add(QUAY)).fact.id)


def test_an_old_buffer_is_told_and_one_step_mends_it(project, memory):
    memory.add(QUAY)
    doomed, secret = memory.add("Oona owns the ledger.", "knowledge"), memory.add(unrelated(1), "knowledge")
    buffer = project.skill("knowledge").read_text()
    memory.add(CORRECTED), memory.add("Billing is written in Kotlin."), memory.forget(doomed), memory.purge(secret)
    project.skill("knowledge").write_text(buffer + "- The kiln is called Smaug.\n")
    notice = project.hook("UserPromptSubmit", prompt=ASK)["systemMessage"]
    assert CORRECTED in notice and "Kotlin" in notice and project.files_holding(secret.text) == []
    project.run("restore", *notice.partition("memskills restore ")[2].split()[:2])
    assert sorted(texts(memory)) == ["Billing is written in Kotlin.", CORRECTED, "The kiln is called Smaug."]
    assert texts(memory, status="superseded") == [QUAY]
