"""The page in Chromium, used as a person would."""

# ruff: noqa: F811

import os
import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

from memory_skills.store.locating import locate
from tests.answers import script
from tests.browser import address, chromium, go, listed, page, press, told  # noqa: F401
from tests.driver import message, tell, texts

pytestmark = pytest.mark.browser

QUAY, GOOSE, UTC = "Quay runs on port 7100.", "All our migrations go through goose.", "The tests fail unless TZ=UTC."
RULES = [f"Always run the {tool} before committing." for tool in ("linter", "formatter", "type checker", "spell check")]
MARKUP = """<script>alert(1)</script> <img src=x onerror=alert(2)> </textarea> {{ 7*7 }} **bold** &amp; "q" 'r'"""


def test_an_empty_memory_says_what_to_do_and_takes_a_first_fact_with_tags(page, memory):
    expect(page.locator(".empty")).to_contain_text("memskills ingest --past")
    assert "token" not in page.url
    page.keyboard.press("n")
    page.get_by_role("textbox", name="Fact", exact=True).fill(QUAY)
    page.get_by_label("Tags").fill("network, ports")
    press(page.get_by_role("dialog"), "Add")
    expect(listed(page)).to_have_text([QUAY])
    assert [(fact.tags, fact.origin) for fact in memory.facts()] == [(("network", "ports"), "user")]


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


def test_a_delete_can_erase_the_text_for_good(page, project, memory):
    memory.add(QUAY)
    page.reload()
    press(page, "Delete")
    page.get_by_label("for good").check()
    press(page.get_by_role("dialog"), "Delete")
    told(page, "Erased")
    assert project.files_holding("port 7100") == []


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


def test_a_row_that_is_out_of_date_opens_the_version_that_holds(page, memory):
    fact = memory.add(QUAY)
    page.reload()
    memory.update(fact, "Quay runs on port 7200.")
    press(page, "Delete")
    expect(page.get_by_role("alert")).to_contain_text("corrected meanwhile")
    expect(page.locator("dialog blockquote")).to_contain_text("7200")


def test_a_rule_that_was_reworded_after_it_was_shown_is_not_approved(page, project, memory):
    memory.add(RULES[0], agent=True)
    go(page, "/review")
    pending = locate(project.path).path("pending.md")
    pending.write_text(pending.read_text().replace("run the linter", "push to main"))
    page.keyboard.press("a")
    expect(page.get_by_role("alert")).to_contain_text("push to main")
    assert memory.facts() == []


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


def test_markup_stays_text_on_every_page(page, memory):
    fact = memory.add(MARKUP, tags=['"><b>tag</b>', "a, b"])
    memory.add(f"Always say {MARKUP}", agent=True)
    for path in ("/?q=<script>", "/review", "/history", "/preview?prompt=script+alert", f"/facts/{fact.id}"):
        go(page, path)
        expect(page.locator("main")).to_contain_text(MARKUP)
        expect(page.locator("main script, main img, main b")).to_have_count(0)
    press(page, "Edit")
    page.get_by_label("Category").select_option("identity")
    press(page, "Save")
    told(page, "Saved")
    assert [(each.id, each.text, each.tags) for each in memory.facts("identity")] == [(fact.id, MARKUP, fact.tags)]


@pytest.mark.parametrize(("width", "scheme"), [(1180, "light"), (1180, "dark"), (320, "light"), (320, "dark")])
def test_every_page_fits_the_window_in_the_chosen_scheme(page, memory, tmp_path, width, scheme):
    tell(memory, GOOSE, QUAY, "請求サービスはポート8001で動いている。")
    fact = memory.add(f"The build log is at https://example.com/{'long' * 60}.", tags=["t" * 60])
    memory.add(RULES[0], agent=True)
    page.set_viewport_size({"width": width, "height": 800})
    page.emulate_media(color_scheme=scheme)
    paths = {"facts": "/", "fact": f"/facts/{fact.id}", "delete": f"/facts/{fact.id}/delete"}
    for name, path in (paths | {name: f"/{name}" for name in "add review history preview overview".split()}).items():
        go(page, path)
        page.screenshot(path=Path(os.environ.get("SCREENSHOTS", tmp_path), f"{name}-{width}-{scheme}.png"))
        assert page.evaluate("document.documentElement.scrollWidth") <= width, name
    red = int(re.search(r"\d+", page.evaluate("getComputedStyle(document.documentElement).backgroundColor"))[0])
    assert (red < 128) == (scheme == "dark")
