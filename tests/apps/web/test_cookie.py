"""Where the browser sends the cookie that opens the page."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect

from memory_skills.apps.web.templating import render
from tests.browser import listed
from tests.page import origin_of

pytestmark = pytest.mark.browser

QUAY = "Quay runs on port 7100."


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
