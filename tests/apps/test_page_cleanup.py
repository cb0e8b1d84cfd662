"""Cleaning up on the page in Chromium: many facts at once, by keyboard, and with true words."""

# ruff: noqa: F811

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect

from memory_skills.apps.web.templating import render
from tests.browser import address, chromium, go, listed, page, press, told  # noqa: F401
from tests.driver import pending, tell, texts
from tests.page import origin_of

pytestmark = pytest.mark.browser

QUAY, GOOSE = "Quay runs on port 7100.", "All our migrations go through goose."
RULES = [f"Always run the {tool} before committing." for tool in ("linter", "formatter", "type checker", "spell check")]


@pytest.fixture
def relays(project, page):
    """In the order of the list."""
    lines = [f"Relay {number} is flaky." for number in range(1, 7)]
    project.type("".join(f"- {line} (2026-01-{20 - place})\n" for place, line in enumerate(lines)))
    page.reload()
    return lines


def in_focus(page):
    return page.locator(".row:focus .text")


def wording(page):
    return page.get_by_role("textbox", name="Fact", exact=True)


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


def test_a_selection_with_a_fact_that_changed_meanwhile_deletes_nothing(page, memory, relays):
    memory.update(memory.facts()[1], "Relay 2 is mended.")
    page.keyboard.type("*d")
    expect(page.get_by_role("alert")).to_contain_text("Relay 2 is mended.")
    assert len(texts(memory)) == 6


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


@pytest.mark.parametrize("retyped", ["Quay runs on port 7300.", "The gateway has moved to 7300.", ""])
def test_a_line_that_was_retyped_without_its_id_is_shown_beside_the_edit(page, project, memory, retyped):
    project.type("- Quay runs its tests on port 7101.\n")
    fact = memory.add(QUAY, "knowledge")
    go(page, f"/facts/{fact.id}")
    press(page, "Edit")
    wording(page).fill("Quay runs on port 7200.")
    skill = project.skill("knowledge")
    skill.write_text(skill.read_text().replace(fact.bullet, retyped and f"- {retyped}"))
    press(page, "Save")
    expect(page.locator(".versions dd")).to_contain_text([QUAY, retyped or "it was deleted", "7200"])
    page.locator("dialog .primary").click()
    expect(page.get_by_role("dialog")).to_be_hidden()
    assert set(texts(memory)) == {"Quay runs its tests on port 7101.", "Quay runs on port 7200."}


def test_a_row_whose_line_was_retyped_is_not_called_gone(page, project, memory):
    fact = memory.add(QUAY, "knowledge")
    page.reload()
    skill = project.skill("knowledge")
    skill.write_text(skill.read_text().replace(fact.bullet, "- Quay runs on port 7300."))
    press(page, "Pin")
    expect(page.get_by_role("alert")).to_contain_text("It now reads “Quay runs on port 7300.”")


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


def test_a_pin_does_not_promise_a_fact_that_has_ended(page, project):
    project.type("- Oona is on leave until 3 March 2020. (2020-02-01)\n")
    page.reload()
    expect(page.locator(".labels")).to_contain_text("ended 3 Mar 2020")
    press(page, "Pin")
    told(page, "it has ended")


def test_the_overview_tries_the_hooks_and_fixes_them(page, project):
    project.run("init", "--host", "claude", "--model", "offline")
    go(page, "/overview")
    expect(page.locator("#health")).to_contain_text("passed their checks")
    expect(page.locator("#health h2")).to_have_text("No agent has called yet")
    project.hook("SessionStart")
    settings = project.path / ".claude" / "settings.local.json"
    settings.write_text(settings.read_text().replace('"command": "', '"command": "true '))
    page.reload()
    expect(page.locator("#health")).to_contain_text("recorded or loaded nothing")
    press(page, "Fix 1 problem")
    expect(page.locator("#health h2")).to_have_text("memskills is working")
    expect(page.locator(".callers")).to_contain_text("Claude Code")


def test_another_port_gets_no_cookie_while_tabs_reloads_and_typed_addresses_work(page, address, memory, tmp_path):
    memory.add(QUAY)
    heard = []

    class Neighbour(BaseHTTPRequestHandler):
        def do_GET(self):
            heard.append(self.headers)
            self.send_error(404)

    with page.context.browser.new_context() as context, ThreadingHTTPServer(("127.0.0.1", 0), Neighbour) as other:
        threading.Thread(target=other.serve_forever, daemon=True).start()
        (tmp_path / "open.html").write_text(render("opening.html", address=address))
        (tab := context.new_page()).goto((tmp_path / "open.html").as_uri())
        tab.wait_for_url("**/~*/")
        tab.reload()
        expect(listed(tab)).to_have_text([QUAY])
        tab.evaluate(f"location = 'http://127.0.0.1:{other.server_port}/history'")
        tab.wait_for_url("**/history")
        tab.go_back()
        expect(listed(tab)).to_have_text([QUAY])
        for typed in (tab.url, origin_of(address), f"{origin_of(address)}/~earlier-run/?q=quay"):
            (second := context.new_page()).goto(typed)
            expect(listed(second)).to_have_text([QUAY])
        other.shutdown()
    assert heard and not any("Cookie" in headers or "~" in str(headers) for headers in heard)
