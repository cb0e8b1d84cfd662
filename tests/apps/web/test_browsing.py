"""The list of facts: order, filters, search and pages."""

import pytest
from playwright.sync_api import expect

from tests.browser import listed, press
from tests.driver import tell

pytestmark = pytest.mark.browser

QUAY = "Quay runs on port 7100."
GOOSE = "All our migrations go through goose."
UTC = "The tests fail unless TZ=UTC."


def test_facts_are_newest_first_and_narrow_by_category_topic_tag_and_scope(page, project, memory):
    project.run("init", "--user", "--host", "claude")
    with project.skill("knowledge").open("a") as file:
        file.write("\n## Billing\n- Invoices are sent on Mondays. (2026-01-02)\n")
    tell(memory, GOOSE)
    memory.add(UTC, "lessons", ["clock"])
    memory.add("I use Neovim.", "preferences", scope="user")
    page.reload()
    expect(listed(page).nth(2)).to_have_text(GOOSE)
    expect(listed(page).last).to_contain_text("Invoices")
    for name, left in {"Lessons": UTC, "billing": "Invoices", "clock": UTC, "All projects": "Neovim"}.items():
        page.get_by_label("Filters").get_by_role("link", name=f"{name} 1").click()
        expect(listed(page)).to_have_count(1)
        expect(listed(page)).to_contain_text(left)
        press(page, "Show all")


def test_search_follows_the_keys_and_long_lists_come_in_pages(page, project, memory):
    project.skill("lessons").write_text("".join(f"- Relay {number} is flaky. (2026-01-02)\n" for number in range(60)))
    tell(memory, GOOSE)
    page.reload()
    expect(listed(page)).to_have_count(50)
    press(page, "Older")
    expect(listed(page)).to_have_count(11)
    page.get_by_role("searchbox").press_sequentially("goo migr")
    expect(listed(page)).to_have_text([GOOSE])
    expect(page.get_by_role("searchbox")).to_be_focused()
    page.get_by_role("searchbox").fill("zeppelin")
    expect(page.locator(".empty")).to_contain_text("Nothing matches")


def test_what_is_typed_before_the_scripts_arrive_is_searched_for(page, memory):
    tell(memory, GOOSE, QUAY)
    held = []
    page.route("**/live.js", lambda route: held.append(route))
    with page.expect_request("**/live.js"):
        page.reload(wait_until="commit")
    page.get_by_role("searchbox").fill("goose")
    held[0].continue_()
    expect(listed(page)).to_have_text([GOOSE])
