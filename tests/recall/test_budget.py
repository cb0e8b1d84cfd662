"""Loaded text keeps within its budget."""

import pytest

from tests.driver import ARKA, lines_of, tell, type_bullets


@pytest.mark.parametrize("max_chars", [0, 10, 60, 150, 399, 400, 1000])
def test_the_budget_is_never_passed(memory, max_chars):
    tell(memory, ARKA, "What else is planned for Arka?")
    memory.add("The Arka checklist: " + "sign the build, " * 200)
    for context in (memory.load("Arka checklist and codename", max_chars), memory.brief(max_chars)):
        assert len(context.text) <= max_chars
        assert ("Arka" in context.text) == (max_chars >= 150)  # below that, no line fits inside the frame


def test_a_fact_too_long_for_the_budget_loads_as_its_opening_and_its_id(memory):
    fact = memory.add("The Arka checklist: " + "sign the build, " * 200)
    (line,) = lines_of(memory.load("Arka checklist", 600))
    assert line.startswith("- The Arka checklist") and "cut" in line and fact.id in line


def test_near_duplicates_do_not_fill_the_budget(project):
    type_bullets(
        project,
        "knowledge",
        [f"The nightly Quay backup finished without any errors on the main cluster, run {n}." for n in range(50)],
    )
    type_bullets(project, "knowledge", ["Restoring a Quay backup needs the key from Oona."])
    lines = lines_of(project.memory.load("Quay backup", 600))
    assert len(lines) == 2 and any("Oona" in line for line in lines)


def test_what_does_not_fit_is_counted_and_nothing_is_called_unrecorded(project, memory):
    parts = "invoices refunds taxes credits plans coupons receipts dunning trials seats quotes usage".split()
    type_bullets(project, "knowledge", [f"Billing keeps {part} in shard{n}x." for n, part in enumerate(parts)])
    cut = memory.load("What do you know about billing?", 500)
    assert f"{len(parts) - len(lines_of(cut))} more did not fit" in cut.text and "not recorded" not in cut.text
    assert "not recorded" in memory.load("Where did billing keep refunds?", 3000).text
    assert "not recorded" not in memory.load("Move the billing refunds.").text + memory.brief().text
