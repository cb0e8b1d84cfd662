"""Changing many facts at once."""

import pytest
from playwright.sync_api import expect

from tests.browser import listed, press, told
from tests.driver import texts

pytestmark = pytest.mark.browser


def in_focus(page):
    return page.locator(".row:focus .text")


def test_many_facts_are_deleted_by_keyboard_and_one_undo_brings_them_and_the_focus_back(page, memory, relays):
    page.keyboard.type("jjxjjxjxd")
    told(page, "Deleted 3 facts.")
    assert texts(memory) == [relays[0], relays[2], relays[5]]
    expect(in_focus(page)).to_have_text(relays[5])
    page.keyboard.press("u")
    expect(listed(page)).to_have_text(relays)
    expect(in_focus(page)).to_have_text(relays[1])


def test_a_range_is_deleted_with_the_mouse_and_restored_from_deleted(page, memory, relays):
    page.locator(".row > input").nth(1).click()
    page.locator(".row > input").nth(4).click(modifiers=["Shift"])
    page.get_by_label("Delete selected").click()
    expect(listed(page)).to_have_text([relays[0], relays[5]])
    press(page, "Deleted")
    expect(listed(page)).to_have_count(4)
    page.get_by_role("searchbox").fill("relay 3")
    expect(listed(page)).to_have_text([relays[2]])
    press(page, "Restore")
    told(page, "Restored 1 fact.")
    press(page, "Show all")
    press(page, "Deleted")
    expect(listed(page)).to_have_count(3)
    page.wait_for_load_state()
    page.keyboard.type("*r")
    told(page, "Restored 3 facts.")
    assert sorted(texts(memory)) == relays


def test_many_facts_are_moved_with_one_undo(page, memory, relays):
    page.keyboard.type("jJml")
    told(page, "Moved 2 facts to lessons.")
    assert texts(memory, category="lessons") == relays[:2]
    page.keyboard.press("u")
    told(page, "Undone")
    assert texts(memory, category="lessons") == []


def test_facts_are_kept_from_the_team_and_given_to_it(page, project, memory, relays):
    project.run("init", "--share", "--host", "claude")
    rule = memory.add("Never push to main.", "preferences")
    page.reload()
    page.keyboard.type("jJS")
    told(page, "Marked 2 facts as private.")
    assert [project.memory.is_shared(fact) for fact in project.memory.facts()[:3]] == [False, False, True]
    page.keyboard.type("ks")
    told(page, "Marked 1 fact to share.")
    assert project.memory.is_shared(project.memory.why(rule.id).fact)
    expect(page.locator(".row").first).to_contain_text("to be shared")
