"""Approving, rewording and rejecting what waits."""

import pytest
from playwright.sync_api import expect

from tests.browser import go, press, told
from tests.driver import texts

pytestmark = pytest.mark.browser

RULES = [f"Always run the {tool} before committing." for tool in ("linter", "formatter", "type checker", "spell check")]


def test_the_queue_is_reviewed_by_keyboard_and_many_at_once(page, memory):
    for rule in [*RULES, "Never touch the vendor folder."]:
        memory.add(rule, agent=True)
    go(page, "/review")
    for keys, left in (("jr", 4), ("xjxa", 2)):
        page.keyboard.type(keys)
        expect(page.locator(".proposal")).to_have_count(left)
    assert set(texts(memory)) == set(RULES[2:])
    page.keyboard.press("e")
    page.get_by_label("Your wording").fill("Never edit vendor/.")
    page.keyboard.press("Enter")
    expect(page.locator(".proposal")).to_have_count(1)
    page.get_by_label("Select all").check()
    press(page, "Approve selected")
    expect(page.locator(".empty")).to_contain_text("Nothing is waiting")
    assert set(texts(memory)) == {RULES[0], *RULES[2:], "Never edit vendor/."}


def test_a_double_click_approves_one_rule(page, memory):
    for rule in RULES:
        memory.add(rule, agent=True)
    go(page, "/review")
    page.locator(".proposal [value=approve]").first.click()
    expect(page.locator(".proposal")).to_have_count(3)
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    page.keyboard.press("r")
    told(page, "Rejected")
    assert texts(memory) == RULES[:1]


def test_a_reworded_proposal_quotes_the_users_words(page, memory):
    memory.add("Always deploy with kubectl on Fridays.", tags=["kubectl"], agent=True)
    go(page, "/review")
    page.keyboard.press("e")
    page.get_by_label("Your wording").fill("Never edit the vendor folder.")
    page.keyboard.press("Enter")
    told(page, "Approved")
    go(page, f"/facts/{memory.facts()[0].id}")
    expect(page.locator("blockquote")).to_have_text("Never edit the vendor folder.")
    expect(page.locator(".labels")).not_to_contain_text("kubectl")
