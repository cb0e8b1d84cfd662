"""The overview's counts, checks and fixes."""

import pytest
from playwright.sync_api import expect

from tests.answers import script
from tests.browser import go, press
from tests.driver import message, tell

pytestmark = pytest.mark.browser

GOOSE = "All our migrations go through goose."


def test_the_overview_counts_facts_the_queue_and_model_calls(page, memory, model, monkeypatch):
    script(model)
    tell(memory, "Could you look into the flaky test for me?")
    monkeypatch.delenv("MEMSKILLS_MODEL")
    tell(memory, GOOSE)
    memory.record([message("Priya owns the search indexer.", day=3)])
    go(page, "/overview")
    expect(page.locator(".figures")).to_contain_text(["1 knowledge", "1 turns to summarize", "2 calls today"])
    expect(page.locator("rect.calls")).to_have_count(1)
    press(page, "File now")
    expect(page.locator(".figures")).to_contain_text(["2 knowledge", "0 turns to summarize"])
    expect(page.locator(".chart g title").filter(has_text="knowledge").last).to_contain_text("2 knowledge")


def test_the_overview_tries_the_hooks_and_fixes_them(page, project):
    project.run("init", "--host", "claude", "--model", "offline")
    go(page, "/overview")
    expect(page.locator("#health")).to_contain_text("passed their checks")
    expect(page.locator("#health h2")).to_have_text("No agent has called yet")
    project.prompt("Is it ready?")
    settings = project.path / ".claude" / "settings.local.json"
    settings.write_text(settings.read_text().replace('"command": "', '"command": "true '))
    page.reload()
    expect(page.locator("#health")).to_contain_text("recorded or loaded nothing")
    press(page, "Fix 1 problem")
    expect(page.locator("#health h2")).to_have_text("memskills is working")
    expect(page.locator(".callers")).to_contain_text("Claude Code")
