"""Adding, editing, pinning and deleting one fact."""

import pytest
from playwright.sync_api import expect

from tests.browser import go, listed, press, told
from tests.driver import tell, texts

pytestmark = pytest.mark.browser

QUAY = "Quay runs on port 7100."
GOOSE = "All our migrations go through goose."


def wording(page):
    return page.get_by_role("textbox", name="Fact", exact=True)


def test_an_empty_memory_says_what_to_do_and_takes_a_first_fact_with_tags(page, memory):
    expect(page.locator(".empty")).to_contain_text("memskills ingest --past")
    assert "token" not in page.url
    page.keyboard.press("n")
    page.get_by_role("textbox", name="Fact", exact=True).fill(QUAY)
    page.get_by_label("Tags").fill("network, ports")
    press(page.get_by_role("dialog"), "Add")
    expect(listed(page)).to_have_text([QUAY])
    assert [(fact.tags, fact.origin) for fact in memory.facts()] == [(("network", "ports"), "user")]


def test_an_edit_keeps_the_source_and_the_chain(page, memory):
    tell(memory, "btw the billing service listens on port 8001, can you check the config?")
    page.reload()
    press(page, "Edit")
    page.get_by_role("textbox", name="Fact", exact=True).fill("The billing service listens on port 8002.")
    page.keyboard.press("Enter")
    expect(listed(page)).to_have_text(["The billing service listens on port 8002."])
    press(page, "Source")
    expect(page.locator(".chain li")).to_contain_text(["8001", "8002"])
    page.locator(".chain a").first.click()
    expect(page.locator("blockquote")).to_contain_text("can you check the config?")


def test_pin_then_delete_after_a_confirmation_then_undo(page, memory):
    memory.add(QUAY)
    page.reload()
    press(page, "Pin")
    told(page, "Pinned")
    press(page, "Delete")
    press(page.get_by_role("dialog"), "Cancel")
    assert memory.facts()[0].is_pinned
    press(page, "Delete")
    press(page.get_by_role("dialog"), "Delete")
    told(page, "Deleted")
    assert memory.facts() == []
    press(page, "Undo")
    expect(listed(page)).to_have_text([QUAY])


def test_a_pin_does_not_promise_a_fact_that_has_ended(page, project):
    project.type("- Oona is on leave until 3 March 2020. (2020-02-01)\n")
    page.reload()
    expect(page.locator(".labels")).to_contain_text("ended 3 Mar 2020")
    press(page, "Pin")
    told(page, "it has ended")


def test_a_delete_can_erase_the_text_for_good(page, project, memory):
    memory.add(QUAY)
    page.reload()
    press(page, "Delete")
    page.get_by_label("for good").check()
    press(page.get_by_role("dialog"), "Delete")
    told(page, "Erased")
    assert project.files_holding("port 7100") == []


def test_a_deletion_in_words_is_confirmed_first(page, memory):
    tell(memory, GOOSE, QUAY)
    page.keyboard.type("nForget that Quay runs on port 7100.\n")
    expect(page.locator("dialog .listed")).to_have_text(QUAY)
    page.keyboard.press("Enter")
    expect(wording(page)).to_have_value("Forget that Quay runs on port 7100.")
    assert QUAY in texts(memory)
    page.keyboard.press("Enter")
    press(page.get_by_role("dialog"), "Delete")
    told(page, "Deleted 1 fact.")
    assert texts(memory) == [GOOSE]


def test_a_superseded_fact_is_restored_and_a_deleted_one_erased(page, project, memory):
    memory.update(memory.add(QUAY), "Quay runs on port 7200.")
    memory.forget(memory.add(GOOSE))
    go(page, "/?status=superseded")
    press(page, "Restore")
    told(page, "Restored")
    assert QUAY in texts(memory)
    go(page, "/?status=forgotten&q=goose")
    press(page, "Erase")
    press(page.get_by_role("dialog"), "Erase")
    told(page, "Erased")
    assert project.files_holding("through goose") == []


def test_a_refused_or_unsent_form_keeps_what_was_typed(page):
    press(page, "Add a fact")
    field = page.get_by_role("textbox", name="Fact", exact=True)
    field.fill("x" * 4001)
    field.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("4,000")
    page.context.set_offline(True)
    field.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("does not answer")
    expect(field).to_have_value("x" * 4001)
