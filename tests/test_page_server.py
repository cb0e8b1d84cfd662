"""The page over plain HTTP: who is answered, and what bad requests get."""

import re
import socket
import sys
from html import unescape

import httpx
import pytest

from tests.page import origin_of, served
from tests.project import texts, wait_until

FACT = "Quay runs on port 7100."


@pytest.fixture
def address(project):
    project.memory.add(FACT)
    with served(project) as printed:
        yield printed


@pytest.fixture
def stranger(address):
    with httpx.Client(base_url=origin_of(address), timeout=60) as client:
        yield client


@pytest.fixture
def owner(address, stranger):
    stranger.get(address)
    stranger.headers["Origin"] = origin_of(address)
    return stranger


def test_only_the_token_opens_it_and_then_the_cookie_does(address, stranger):
    assert re.fullmatch(r"http://127\.0\.0\.1:\d+/\?token=[\w-]{43}", address)
    for path in ("/", "/history", "/static/base.css", "/?token=", "/?token=wrong", "/?token=é"):
        refused = stranger.get(path)
        assert refused.status_code == 403 and "memskills ui" in refused.text and not refused.cookies
    opened = stranger.get(address)
    assert FACT in opened.text and address.partition("token=")[2] not in opened.text
    assert {"httponly", "samesite=strict"} <= set(opened.headers["set-cookie"].lower().split("; "))
    assert "default-src 'none'" in opened.headers["content-security-policy"]
    assert FACT in stranger.get("/").text
    assert FACT in httpx.get(address).text


def test_a_token_ends_with_its_server(project):
    with served(project) as first:
        cookies = httpx.get(first).cookies
    with served(project, "--no-open", "--port", str(httpx.URL(first).port)) as second:
        assert origin_of(second) == origin_of(first)
        assert httpx.get(first, cookies=cookies).status_code == 403
        assert httpx.get(second, cookies=cookies).status_code == 200


def test_another_host_or_origin_is_refused_even_with_the_token(project, address, owner):
    port, form = httpx.URL(address).port, {"text": "Planted."}
    for host in (f"example.com:{port}", f"127.0.0.1.example.com:{port}", "127.0.0.1:1"):
        assert httpx.get(address, headers={"Host": host}).status_code == 403
    assert httpx.get(address, headers={"Host": f"localhost:{port}"}).status_code == 200
    for origin in ("http://example.com", "http://127.0.0.1:1", "null"):
        assert owner.post("/add", data=form, headers={"Origin": origin}).status_code == 403
        assert owner.get(address, headers={"Origin": origin}).status_code == 403
    assert httpx.post(f"{origin_of(address)}/add", data=form, cookies=owner.cookies).status_code == 403
    assert texts(project.memory) == [FACT]
    assert owner.post("/add", data=form).status_code == 303 and "Planted." in texts(project.memory)


@pytest.mark.skipif(sys.platform != "linux", reason="other systems have one loopback address")
def test_it_listens_on_no_other_address(address):
    with socket.socket() as other:
        other.bind(("127.0.0.2", httpx.URL(address).port))  # would fail if the server held every address
        other.listen()


def test_a_taken_port_or_a_missing_memory_is_explained(bare_project):
    assert "memskills init" in bare_project.run("ui", exits=1).stderr
    bare_project.init()
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "--port" in bare_project.run("ui", "--port", taken.getsockname()[1], exits=1).stderr


@pytest.mark.skipif(sys.platform == "win32", reason="the browser is a shell script")
def test_the_address_is_opened_in_the_browser(project, tmp_path, monkeypatch):
    browser, opened = tmp_path / "browser", tmp_path / "opened"
    browser.write_text(f'#!/bin/sh\necho "$1" > "{opened}"\n')
    browser.chmod(0o755)
    monkeypatch.setenv("BROWSER", str(browser))
    with served(project, "--port", "0") as address:
        wait_until(lambda: opened.exists() and opened.read_text().strip() == address)


def test_bad_requests_are_explained_and_change_nothing(project, owner):
    answers = {
        "/nowhere": (404, "no such page"),
        "/facts/nope": (404, "No fact has the id"),
        "/history/--all": (404, "no commit"),
        "/?offset=-1": (400, "whole number"),
        "/?category=gossip": (400, "knowledge"),
        "/?status=odd": (400, "superseded"),
        "/preview?budget=lots": (400, "whole number"),
        "/?q=%00%ff'%22%25": (200, "Nothing matches"),
    }
    for path, (status, words) in answers.items():
        assert (answer := owner.get(path)).status_code == status and words in answer.text, path
    fact = project.memory.facts()[0]
    for path in ("/add", "/review", f"/facts/{fact.id}/edit", f"/facts/{fact.id}/delete"):
        assert owner.post(path, content=b"shown=%7B&\xff").status_code == 400, path
    assert project.memory.facts() == [fact]


def test_forms_work_without_scripts_and_never_lead_to_another_site(project, owner):
    path = f"/facts/{project.memory.facts()[0].id}/edit"
    shown = unescape(re.search(r'name="shown" value="(.*?)"', owner.get(path).text)[1])
    saved = owner.post(path, data={"shown": shown, "text": "Quay runs on port 7200.", "back": "//example.com"})
    assert saved.headers["location"] == "/" and texts(project.memory) == ["Quay runs on port 7200."]
    assert "Saved." in owner.get("/").text and "Saved." not in owner.get("/").text
