"""A fact that has changed since the page showed it."""

import pytest
from playwright.sync_api import expect

from memory_skills.store.locating import locate
from tests.browser import go, listed, press
from tests.driver import texts

pytestmark = pytest.mark.browser

QUAY = "Quay runs on port 7100."
RULES = [f"Always run the {tool} before committing." for tool in ("linter", "formatter", "type checker", "spell check")]


def wording(page):
    return page.get_by_role("textbox", name="Fact", exact=True)


def test_an_edit_to_a_fact_that_changed_meanwhile_is_refused_with_both_versions(page, project, memory):
    memory.add(QUAY)
    page.reload()
    press(page, "Edit")
    page.get_by_role("textbox", name="Fact", exact=True).fill("Quay runs on port 7200.")
    project.skill("knowledge").write_text(project.skill("knowledge").read_text().replace("port 7100", "port 7300"))
    press(page, "Save")
    expect(page.locator(".versions dd")).to_contain_text(["7100", "7300", "7200"])
    assert texts(memory) == ["Quay runs on port 7300."]
    press(page, "Replace it with this")
    expect(listed(page)).to_have_text(["Quay runs on port 7200."])


def test_a_row_that_is_out_of_date_opens_the_version_that_holds(page, memory):
    fact = memory.add(QUAY)
    page.reload()
    memory.update(fact, "Quay runs on port 7200.")
    press(page, "Delete")
    expect(page.get_by_role("alert")).to_contain_text("corrected meanwhile")
    expect(page.locator("dialog blockquote")).to_contain_text("7200")


def test_a_row_whose_line_was_retyped_is_not_called_gone(page, project, memory):
    fact = memory.add(QUAY, "knowledge")
    page.reload()
    skill = project.skill("knowledge")
    skill.write_text(skill.read_text().replace(fact.bullet, "- Quay runs on port 7300."))
    press(page, "Pin")
    expect(page.get_by_role("alert")).to_contain_text("It now reads “Quay runs on port 7300.”")


@pytest.mark.parametrize("retyped", ["Quay runs on port 7300.", "The gateway has moved to 7300.", ""])
def test_a_line_that_was_retyped_without_its_id_is_shown_beside_the_edit(page, project, memory, retyped):
    project.type("- Quay runs its tests on port 7101.\n")
    fact = memory.add(QUAY, "knowledge")
    go(page, f"/facts/{fact.id}")
    press(page, "Edit")
    wording(page).fill("Quay runs on port 7200.")
    skill = project.skill("knowledge")
    skill.write_text(skill.read_text().replace(fact.bullet, retyped and f"- {retyped}"))
    press(page, "Save")
    expect(page.locator(".versions dd")).to_contain_text([QUAY, retyped or "it was deleted", "7200"])
    page.locator("dialog .primary").click()
    expect(page.get_by_role("dialog")).to_be_hidden()
    assert set(texts(memory)) == {"Quay runs its tests on port 7101.", "Quay runs on port 7200."}


def test_a_selection_with_a_fact_that_changed_meanwhile_deletes_nothing(page, memory, relays):
    memory.update(memory.facts()[1], "Relay 2 is mended.")
    page.keyboard.type("*d")
    expect(page.get_by_role("alert")).to_contain_text("Relay 2 is mended.")
    assert len(texts(memory)) == 6


def test_a_rule_that_was_reworded_after_it_was_shown_is_not_approved(page, project, memory):
    memory.add(RULES[0], agent=True)
    go(page, "/review")
    pending = locate(project.path).path("pending.md")
    pending.write_text(pending.read_text().replace("run the linter", "push to main"))
    page.keyboard.press("a")
    expect(page.get_by_role("alert")).to_contain_text("push to main")
    assert memory.facts() == []
