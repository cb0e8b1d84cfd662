"""Facts arrive with their files in the real clients, and a fork is not sent its parent's context again."""

import json

import pytest

from memory_skills.recall.code.notes import GONE
from tests.clients import host_of, shell
from tests.recording import recorded
from tests.shop import CODE, TAX, commit

pytestmark = pytest.mark.client
GATEWAY = "gateway.ts must stay free of imports."
PATCH = "apply_patch <<'END'\n*** Begin Patch\n*** Update File: src/billing/tax.py\n@@\n-RATE = 19\n+RATE = 21\n*** End Patch\nEND"  # noqa: E501


def prepare(project, host):
    commit(project, CODE)
    project.run("init", "--host", host_of(host))
    # Too much for the brief, so the facts can only come with their files.
    project.type(f"- {TAX} (2020-01-01)\n- {GATEWAY} (2020-01-01)\n")
    project.type("".join(f"- Warehouse number {number} ships on its own schedule.\n" for number in range(120)))
    project.run("consolidate")


def holding(clients, text):
    return [text in json.dumps(request) for request in clients.server.requests if request.get("tools")]


@pytest.mark.parametrize("host", ["claude", "codex", "gemini", "opencode", "opencode2", "copilot"])
def test_the_request_after_a_file_is_opened_holds_its_fact(host, bare_project, clients):
    prepare(bare_project, host)
    path, through_shell = str(bare_project.path / "src/billing/tax.py"), shell(host, "cat src/billing/gateway.ts")
    opening = {
        "claude": {"tool": "Read", "input": {"file_path": path}},
        "codex": shell(host, PATCH),
        "gemini": {"tool": "read_file", "input": {"file_path": "src/billing/tax.py"}},
        "opencode": {"tool": "read", "input": {"filePath": path}},
        "opencode2": {"tool": "read", "input": {"path": "src/billing/tax.py"}},
        "copilot": {"tool": "view", "input": {"path": path}},
    }
    if host == "codex":
        through_shell["input"] = {"cmd": "sed -n 1,9p gateway.ts", "workdir": str(bare_project.path / "src/billing")}
    clients.script(opening[host], through_shell, through_shell)
    clients.ask(host, "Look around.", *["--sandbox", "danger-full-access"] * (host == "codex"))
    assert holding(clients, TAX) == [False, True, True, True]
    assert holding(clients, GATEWAY) == [False, False, True, True]
    last = json.dumps(clients.server.requests[-1])
    assert last.count(GATEWAY) == 1 and "memskills: loaded" not in last
    bare_project.wait_for_worker()


def test_after_git_rm_claude_code_gets_the_fact_marked(bare_project, clients):
    prepare(bare_project, "claude")
    clients.script(shell("claude", "git rm -q src/billing/tax.py"))
    clients.ask("claude", "Tidy up.")
    bare_project.wait_for_worker()
    clients.script()
    seen = clients.ask("claude", "Which unit do the amounts in tax.py have?")
    assert GONE in seen.partition(TAX)[2].partition("\\n")[0]
    bare_project.wait_for_worker()


@pytest.mark.parametrize("host", ["claude", "codex"])
def test_a_fork_is_not_sent_again_what_its_parent_was(host, bare_project, clients):
    prepare(bare_project, host)
    question = "Which unit do the amounts in tax.py have?"
    clients.ask(host, question)
    parent, briefs = recorded(bare_project)[0].session, json.dumps(clients.server.requests[-1]).count("Warehouse")
    bare_project.wait_for_worker()
    clients.ask(host, question, *(["--resume", parent, "--fork-session"] if host == "claude" else ["fork", parent]))
    last = json.dumps(clients.server.requests[-1])
    assert last.count(TAX) == 1 and last.count("Warehouse") == briefs > 0
    bare_project.wait_for_worker()
