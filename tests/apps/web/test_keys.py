"""Keys that are pressed while a form is open, or being saved."""

import pytest
from playwright.sync_api import expect

from tests.browser import go, press, told
from tests.driver import pending, texts

pytestmark = pytest.mark.browser

QUAY = "Quay runs on port 7100."
RULES = [f"Always run the {tool} before committing." for tool in ("linter", "formatter", "type checker", "spell check")]


def wording(page):
    return page.get_by_role("textbox", name="Fact", exact=True)


def test_keys_that_are_pressed_during_a_save_wait_their_turn(page, memory):
    for rule in RULES:
        memory.add(rule, agent=True)
    go(page, "/review")
    held = []
    page.route("**/review", lambda route: held.append(route), times=1)
    with page.expect_request("**/review"):
        page.keyboard.press("a")
    page.keyboard.type("rje Really.\n")
    held[0].continue_()
    told(page, "in your words")
    assert set(texts(memory)) == {RULES[0], f"{RULES[3]} Really."} and pending(memory) == [RULES[2]]


def test_escape_asks_before_it_discards_typed_text(page):
    page.keyboard.press("n")
    expect(wording(page)).to_be_focused()
    page.keyboard.press("Escape")
    expect(page.get_by_role("dialog")).to_be_hidden()
    page.keyboard.type(f"n{QUAY}")
    expect(wording(page)).to_have_value(QUAY)
    for _ in range(3):
        page.keyboard.press("Escape")
    expect(wording(page)).to_have_value(QUAY)
    press(page, "Discard")
    expect(page.get_by_role("dialog")).to_be_hidden()


def test_a_key_right_after_escape_does_not_go_to_the_closed_form(page):
    page.keyboard.press("n")
    expect(wording(page)).to_be_focused()
    page.evaluate(
        """() => {
          for (const key of ["Escape", "n"])
            document.activeElement.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
        }"""
    )
    expect(wording(page)).to_be_focused(timeout=5000)
