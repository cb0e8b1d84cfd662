"""The real OpenCode 2, with the shim and the database that it shares with version 1."""

import json
import os
import shutil
import socket

import pytest

from tests.clients import write_file
from tests.driver import ARKA, RULE, texts, wait_until
from tests.recording import journal, recorded

pytestmark = pytest.mark.client
BILLING = "The billing service listens on port 48213."


def test_both_versions_share_one_shim_and_one_database(bare_project, clients):
    bare_project.run("init", "--host", "opencode")
    clients.ask("opencode", ARKA)
    assert "Falcon" in clients.ask("opencode2", BILLING)
    said = [("user", ARKA), ("assistant", "OK."), ("user", BILLING), ("assistant", "OK.")]
    bare_project.wait_for_worker()
    assert journal(bare_project) == said
    session = recorded(bare_project)[-1].session
    exported = clients.call("opencode2", "session", "export", "--standalone", session)
    assert bare_project.memory.ingest(exported.encode()).repeated == 2

    for folder in (bare_project.state, bare_project.path / ".agents"):
        shutil.rmtree(folder)
    bare_project.run("ingest", "--past")
    assert journal(bare_project) == said


def test_through_its_server_a_command_a_subagent_and_a_compaction(bare_project, clients):
    bare_project.run("init", "--host", "opencode")
    write_file(bare_project.path / ".opencode/commands/ship.md", "I am a release manager.\n\n$ARGUMENTS\n")
    task = {"tool": "subagent", "input": {"agent": "general", "description": "Look", "prompt": ARKA}}
    steps = iter([task, {"text": "Seen."}])
    clients.server.script = lambda request: next(steps, {"text": "Done."}) if request.get("tools") else {"text": "A"}

    def post(route, **body):
        return clients.call("opencode2", "api", "post", f"/api/session{route}", "--data", json.dumps(body))

    # Its usual port may be that of the developer's own server.
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    clients.call("opencode2", "service", "set", "port", str(port))
    try:
        session = json.loads(post("", location={"directory": str(bare_project.path)}))["data"]["id"]
        post(f"/{session}/command", name="ship", text=BILLING)
        wait_until(lambda: ("assistant", "Done.") in journal(bare_project))
        assert "release manager" in clients.server.seen and "Seen." in clients.server.seen
        assert journal(bare_project) == [("user", BILLING), ("assistant", "Done.")]

        bare_project.memory.add(RULE)
        clients.server.replies("## Objective\n- Ship.")
        post(f"/{session}/compact")
        wait_until(lambda: "## Objective" in clients.call("opencode2", "session", "export", session))
        clients.call("opencode2", "run", "--session", session, "Go on.")
        assert RULE in json.dumps(clients.server.requests[-1])
    finally:
        clients.call("opencode2", "service", "stop")
    bare_project.wait_for_worker()
    assert bare_project.json("ingest", "--past")["added"] == 0


def test_doctor_finds_a_shim_that_does_not_load_and_says_why_auto_is_offline(
    bare_project, clients, monkeypatch, tmp_path
):
    (tmp_path / "opencode").symlink_to(shutil.which("opencode2") or pytest.skip("opencode2 is not installed"))
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    bare_project.run("init", "--host", "opencode", "--model", "auto")
    shim = bare_project.path / ".opencode/plugins/memskills.js"
    shim.write_text(f'throw new Error("The plugin API has changed");\n{shim.read_text()}')
    clients.ask("opencode2", ARKA)
    found = bare_project.memory.doctor().problems
    assert "called no hook" in found["hooks"][0] and "saving the call as a session" in found["engine"][0]


def test_it_starts_the_mcp_server_that_init_names(bare_project, clients):
    bare_project.run("init", "--host", "opencode", "--mcp")
    code = f"return await tools.memskills.save_memory({json.dumps({'content': BILLING})})"

    def step_for(request):
        """The first calls may come before the server has started."""
        is_over = texts(bare_project.memory) or len(clients.server.requests) > 30 or not request.get("tools")
        return {"text": "Done."} if is_over else {"tool": "execute", "input": {"code": code}, "sleep": 1}

    clients.server.script = step_for
    clients.ask("opencode2", "Go on.")
    assert texts(bare_project.memory) == [BILLING]
