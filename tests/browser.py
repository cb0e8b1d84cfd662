"""The page in Chromium: fixtures, and what a person does there."""

import os
import re
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.page import origin_of, served

# Chromium's own services would call out.
_QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def chromium():
    path = os.environ.get("BROWSER_PATH") or shutil.which("chromium")
    assert path, "Install Chromium, or name it in BROWSER_PATH."
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=_QUIET)


@pytest.fixture
def address(project):
    with served(project) as printed:
        yield printed


@pytest.fixture
def page(chromium, address):
    """Fails the test on a script error, an alert, a breach of the content policy or a request to another host."""
    origin, faults = origin_of(address), []
    with chromium.new_context(base_url=origin, viewport={"width": 1180, "height": 800}) as context:
        page = context.new_page()
        page.on("pageerror", faults.append)
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        page.on("request", lambda request: request.url.startswith(origin + "/") or faults.append(request.url))
        page.goto(address)
        yield page
    assert faults == []


def go(page, path):
    page.goto(re.match(r"http://[^/]+/~[\w-]+", page.url)[0] + path)


def listed(page):
    return page.locator(".fact .text")


def press(scope, name):
    scope.locator("a, button").filter(has_text=re.compile(rf"^\s*{name}\s*$"), visible=True).click()


def told(page, text):
    expect(page.locator("#notices")).to_contain_text(text)
