"""The page over plain HTTP: who is answered, and what bad requests get."""

import re
import socket
import sys
from html import unescape
from pathlib import Path
from urllib.parse import unquote

import httpx
import pytest

from tests.driver import texts, wait_until
from tests.page import home_of, origin_of, served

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
    stranger.base_url = home_of(stranger.get(address))
    stranger.headers["Origin"] = origin_of(address)
    return stranger


def test_only_the_token_opens_it_and_then_the_path_and_the_cookie_do_together(address, stranger):
    assert re.fullmatch(r"http://127\.0\.0\.1:\d+/\?token=[\w-]{43}", address)
    for path in ("/", "/history", "/?token=", "/?token=wrong", "/?token=é", "/~wrong/", "/é"):
        refused = stranger.get(path)
        assert refused.status_code == 403 and "memskills ui" in refused.text and not refused.cookies
    opened, token = stranger.get(address), address.partition("token=")[2]
    assert FACT in opened.text and token not in opened.text + opened.headers["set-cookie"]
    assert "httponly" in opened.headers["set-cookie"].lower()
    assert "default-src 'none'" in opened.headers["content-security-policy"]
    assert FACT in stranger.get(home_of(opened)).text
    assert FACT in httpx.get(address).text
    cookie = {"Cookie": opened.headers["set-cookie"].partition(";")[0]}
    for refused in (httpx.get(home_of(opened)), httpx.get(origin_of(address), headers=cookie)):
        assert refused.status_code == 403 and httpx.URL(home_of(opened)).path[:-1] not in refused.text


def test_a_token_ends_with_its_server(project):
    with served(project) as first:
        opened = httpx.get(first)
    with served(project, "--no-open", "--port", str(httpx.URL(first).port)) as second:
        assert origin_of(second) == origin_of(first)
        assert httpx.get(first).status_code == 403
        assert httpx.get(home_of(opened), cookies=opened.cookies).status_code == 403
        assert httpx.get(second).status_code == 200


def test_another_host_or_origin_is_refused_even_with_the_token(project, address, owner):
    port, form = httpx.URL(address).port, {"text": "Planted."}
    for host in (f"example.com:{port}", f"127.0.0.1.example.com:{port}", "127.0.0.1:1"):
        assert httpx.get(address, headers={"Host": host}).status_code == 403
    assert httpx.get(address, headers={"Host": f"localhost:{port}"}).status_code == 200
    for origin in ("http://example.com", "http://127.0.0.1:1", "null"):
        assert owner.post("/add", data=form, headers={"Origin": origin}).status_code == 403
        assert owner.get(address, headers={"Origin": origin}).status_code == 403
    assert httpx.post(f"{owner.base_url}add", data=form, cookies=owner.cookies).status_code == 403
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
def test_the_browser_gets_the_address_in_a_private_file_and_not_on_its_command_line(project, tmp_path, monkeypatch):
    browser, opened = tmp_path / "browser", tmp_path / "opened"
    browser.write_text(f'#!/bin/sh\necho "$@" > "{opened}"\n')
    browser.chmod(0o755)
    monkeypatch.setenv("BROWSER", str(browser))
    with served(project, "--port", "0") as address:
        wait_until(lambda: opened.exists() and opened.read_text())
        assert address.partition("token=")[2] not in opened.read_text()
        file = Path(unquote(opened.read_text().strip().removeprefix("file://")))
        assert address in file.read_text() and not file.stat().st_mode & 0o077
    assert not file.exists()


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
    for path in ("/add", "/review", "/selection", f"/facts/{fact.id}/edit", f"/facts/{fact.id}/delete"):
        assert owner.post(path, content=b"shown=%7B&\xff").status_code == 400, path
    assert project.memory.facts() == [fact]


def test_forms_work_without_scripts_and_never_lead_to_another_site(project, owner):
    path = f"/facts/{project.memory.facts()[0].id}/edit"
    shown = unescape(re.search(r'name="shown" value="(.*?)"', owner.get(path).text)[1])
    saved = owner.post(path, data={"shown": shown, "text": "Quay runs on port 7200.", "back": "//example.com"})
    assert saved.headers["location"] == owner.base_url.path and texts(project.memory) == ["Quay runs on port 7200."]
    assert "Saved." in owner.get("/").text and "Saved." not in owner.get("/").text
