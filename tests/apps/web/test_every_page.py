"""What holds on every page: a person's text stays text, and it fits the window."""

import os
import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.browser import go, press, told
from tests.driver import tell

pytestmark = pytest.mark.browser

QUAY = "Quay runs on port 7100."
GOOSE = "All our migrations go through goose."
RULES = [f"Always run the {tool} before committing." for tool in ("linter", "formatter", "type checker", "spell check")]
MARKUP = """<script>alert(1)</script> <img src=x onerror=alert(2)> </textarea> {{ 7*7 }} **bold** &amp; "q" 'r'"""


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
