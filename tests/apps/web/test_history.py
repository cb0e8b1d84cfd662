"""The commits, and undoing one."""

import pytest
from playwright.sync_api import expect

from tests.browser import go, press, told
from tests.driver import texts

pytestmark = pytest.mark.browser

QUAY = "Quay runs on port 7100."
GOOSE = "All our migrations go through goose."
RULES = [f"Always run the {tool} before committing." for tool in ("linter", "formatter", "type checker", "spell check")]


def test_the_history_names_the_facts_and_undoes_an_earlier_commit(page, memory):
    memory.update(memory.add(QUAY), "Quay runs on port 7200.")
    memory.add(GOOSE)
    go(page, "/history")
    commit = page.locator(".commit").filter(has_text="replaced 1")
    expect(commit.locator("dd")).to_have_text(["Quay runs on port 7200.", QUAY])
    press(page.locator(".commit").nth(2), "Undo")
    expect(page.get_by_role("alert")).to_contain_text("has changed since")
    with page.expect_event("load"):
        press(page, "Go back")
    press(commit, "Undo")
    told(page, "Undone")
    assert set(texts(memory)) == {QUAY, GOOSE}
    expect(commit.locator(".mark")).to_have_text("Undone")
    expect(commit.get_by_role("button")).to_have_count(0)
    expect(page.locator(".commit:not(.upkeep)").first.locator("dt")).to_have_text(["Restored", "Removed"])
    press(commit, "Details")
    expect(page.locator("del").first).to_contain_text(QUAY)
    expect(page.locator("ins").first).to_contain_text("7200")


def test_the_history_names_the_agent_and_calls_a_rejection_one(page, project, memory):
    project.turn(f"Remember that {QUAY}")
    project.turn(GOOSE)
    project.end_session()
    memory.reject(memory.add(RULES[0], agent=True))
    go(page, "/history")
    expect(page.locator(".commit:not(.upkeep) h2")).to_have_text(
        ["Rejected 1 proposal", "Proposed 1 fact", "Learned 2 facts from Claude Code"]
    )
    expect(page.locator(".commit").filter(has_text="Claude Code").locator("dd")).to_contain_text(["7100", "goose"])
