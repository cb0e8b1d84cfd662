"""A drafted skill, and a change to it, on the page."""

import os

import pytest
from playwright.sync_api import expect

from tests.browser import go, press, told
from tests.driver import RULE
from tests.procedures import BUILD, SIGNED, UPLOAD, correct, edit, skill_of, teach

pytestmark = pytest.mark.browser


def keep_picture(page, name):
    if folder := os.environ.get("SCREENSHOTS"):
        page.screenshot(path=f"{folder}/{name}.png", full_page=True)


def test_a_draft_is_shown_whole_and_only_its_own_button_approves_it(page, project, memory, model):
    draft = teach(memory, model, traps=["Mind the <b>quota</b>."])
    memory.add(RULE, agent=True)
    go(page, "/review")
    assert page.locator(".draft .diff > *").all_text_contents() == draft.text.splitlines()
    keep_picture(page, "skill-draft")
    page.keyboard.type("*a")
    told(page, "Approved 1 proposal")
    assert not skill_of(project).exists()
    press(page, "Approve the skill")
    told(page, "Wrote the skill")
    assert skill_of(project).read_text() == draft.text
    press(page, "Undo")
    expect(page.locator(".draft")).to_have_count(1)
    press(page, "Reject it")
    expect(page.locator(".empty")).to_contain_text("Nothing is waiting")
    go(page, "/history")
    expect(page.locator(".commit h2").first).to_have_text("Rejected 1 skill")
    assert not skill_of(project).exists()


def test_a_change_is_a_diff_and_is_refused_if_the_skill_was_edited_meanwhile(page, project, memory, model):
    memory.approve_skill(teach(memory, model))
    correct(memory, model)
    go(page, "/review")
    expect(page.locator(".draft del")).to_have_text(UPLOAD)
    expect(page.locator(".draft ins")).to_have_text(SIGNED)
    page.set_viewport_size({"width": 400, "height": 800})
    keep_picture(page, "skill-change")
    edit(project, BUILD, "make wheel")
    press(page, "Approve the change")
    expect(page.locator("body")).to_contain_text("no longer as it was shown")
    assert SIGNED not in skill_of(project).read_text()
