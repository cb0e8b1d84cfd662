"""The real Copilot CLI, which runs Claude Code's hooks beside its own."""

import json

import pytest

from tests.clients import write_file
from tests.driver import ARKA, RULE, texts
from tests.recording import CODENAME, journal, recorded

pytestmark = pytest.mark.client
BILLING = "The billing service listens on port 48213."


@pytest.mark.parametrize("hosts", [["copilot"], ["claude"], ["claude", "copilot"]], ids="+".join)
def test_a_session_is_recorded_and_told_once_whichever_hooks_it_runs(bare_project, clients, hosts):
    bare_project.run("init", *(word for host in hosts for word in ("--host", host)))
    bare_project.memory.add(RULE)
    # Too much for the brief, so the answer can only come with the prompt.
    bare_project.type(f"- {ARKA} (2020-01-01)\n")
    bare_project.type("".join(f"- Warehouse number {number} ships on its own schedule.\n" for number in range(120)))
    clients.server.replies("It is the one that Timur chose.")
    seen = clients.ask("copilot", CODENAME)
    assert seen.count("codename is Falcon") == seen.count(RULE) == 1
    clients.server.replies("Noted.")
    assert clients.ask("copilot", BILLING, "--continue").count(RULE) == 1

    bare_project.wait_for_worker()
    said = [CODENAME, "It is the one that Timur chose.", BILLING, "Noted."]
    assert [(message.host, message.content) for message in recorded(bare_project)] == [("copilot", s) for s in said]
    assert bare_project.git("status", "--porcelain") == "" and "copilot" not in bare_project.memory.status().silent


def test_what_copilot_says_to_itself_or_a_subagent_is_not_the_users(bare_project, clients):
    bare_project.run("init", "--host", "copilot")
    task = {"agent_type": "general-purpose", "name": "n", "description": "Look", "prompt": BILLING, "mode": "sync"}
    later = {"command": "sleep 1", "description": "Wait", "mode": "async"}
    steps = iter([{"tool": "task", "input": task}, {"text": "Seen."}, {"tool": "bash", "input": later}])
    clients.server.script = lambda request: next(steps, {"text": "Done."})
    seen = clients.ask("copilot", ARKA, "--autopilot", "--max-autopilot-continues", "3")
    assert "system_notification" in seen and "not yet marked the task" in seen
    bare_project.wait_for_worker()
    assert bare_project.json("ingest", "--past")["added"] == 0
    assert set(journal(bare_project)) == {("user", ARKA), ("assistant", "Done.")}


def test_copilot_saves_through_mcp_and_is_not_sent_its_own_instructions(bare_project, clients):
    write_file(bare_project.path / ".github/copilot-instructions.md", f"- {RULE}\n")
    bare_project.run("init", "--host", "copilot", "--mcp")
    assert "copilot-instructions.md" in bare_project.run("import", "--all").stdout
    clients.script({"tool": "memskills-save_memory", "input": {"content": BILLING}})
    clients.ask("copilot", "How do we merge commits?")
    assert json.dumps(clients.server.requests[-1]).count(RULE) == 1
    assert texts(bare_project.memory) == [BILLING]


def test_doctor_finds_that_an_untrusted_folder_ran_no_hook(bare_project, clients):
    bare_project.run("init", "--host", "copilot")
    write_file(clients.home / ".copilot/config.json", {})
    clients.ask("copilot", ARKA)
    assert "called no hook. Trust the folder" in bare_project.run("doctor", exits=1).stdout
    clients.ask("copilot", BILLING, "--trust-folder")
    bare_project.wait_for_worker()
    assert "ok       hooks: copilot" in bare_project.run("doctor").stdout
