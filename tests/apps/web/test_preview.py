"""What the agent would get for a prompt."""

import pytest
from playwright.sync_api import expect

from tests.browser import go
from tests.driver import tell

pytestmark = pytest.mark.browser

QUAY = "Quay runs on port 7100."
GOOSE = "All our migrations go through goose."


def test_the_preview_shows_what_a_hook_would_load_and_why(page, project, memory):
    tell(memory, GOOSE, QUAY)
    go(page, "/preview")
    page.get_by_label("Prompt").fill("How do we run migrations?")
    expect(page.locator("#loaded .mark").first).to_have_text("migrations")
    loaded = project.prompt("How do we run migrations?")
    assert page.locator("pre").text_content() == loaded
    expect(page.locator(".budget")).to_contain_text(f"{len(loaded)} of 1,200 characters")
    page.get_by_label("Prompt").fill("Write a haiku about autumn.")
    expect(page.locator(".empty")).to_contain_text("stays silent")


def test_back_and_reload_show_the_prompts_result_with_true_reasons(page, memory):
    memory.add(GOOSE, tags=["schema"])
    go(page, "/preview")
    page.get_by_label("Prompt").fill("How do we run schema migrations?")
    expect(page.locator("#loaded .mark")).to_have_text(["migrations"])
    expect(page.locator("#loaded .labels")).to_contain_text("related to schema")
    page.locator("#loaded .labels a").click()
    expect(page.locator(".statement")).to_be_visible()
    for again in (page.go_back, page.reload):
        again()
        expect(page.locator(".budget h2")).to_have_text("Loaded for this prompt")
        expect(page.get_by_label("Prompt")).to_have_value("How do we run schema migrations?")
