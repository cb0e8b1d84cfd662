"""Every host's real client against a scripted model."""

import json
import os
import shutil
import sys
from pathlib import Path

import pytest

from tests.clients import SHELLS, host_of, shell
from tests.driver import ARKA, CHECKOUT, Project, texts
from tests.recording import recorded

pytestmark = pytest.mark.client
CODENAME = "What is the codename of the Arka release?"
BILLING = "The billing service listens on port 48213."
UNSANDBOXED = {"codex": ["--sandbox", "danger-full-access"]}
MODELS = {"codex": "scripted/scripted", "opencode": "scripted/m", "opencode2": "scripted/m", "openclaw": "scripted/m"}


def origins_in(project):
    """Claude Code's transcripts do not say which route a session took."""
    return {(message.host, "" if message.host == "claude" else message.model) for message in recorded(project)}


def start_over_from_the_past(project):
    project.wait_for_worker()
    assert project.json("ingest", "--past")["added"] == 0
    for folder in (project.state, project.path / ".agents"):
        shutil.rmtree(folder)
    project.run("ingest", "--past")


@pytest.fixture
def memskills_on_path(clients, monkeypatch):
    monkeypatch.setenv("PATH", f"{os.environ['PATH']}{os.pathsep}{Path(sys.executable).parent}")


@pytest.mark.parametrize("host", list(SHELLS)[1:])
def test_what_one_run_learns_reaches_the_next_run_and_another_client(host, bare_project, clients, tmp_path):
    bare_project.run("init", "--host", host_of(host), "--host", "claude")
    (bare_project.path / "check.sh").write_text('[ "$TZ" = UTC ] || { echo "FAILED: TZ must be UTC" >&2; exit 1; }\n')
    clients.script(shell(host, "sh check.sh"), shell(host, "TZ=UTC sh check.sh"))
    assert "48213" not in clients.ask(host, f"Run the checks. {ARKA}", *UNSANDBOXED.get(host, []))

    clients.script()
    assert "Falcon" in clients.ask("claude", BILLING)
    bare_project.wait_for_worker()
    # Too much for the brief, so the answer can only come with the prompt.
    with bare_project.skill("preferences").open("a") as file:
        file.writelines(f"- Always name fixture number {number} after a bird of prey.\n" for number in range(80))
    seen = clients.ask(host, f"{CODENAME} And which port does billing use?")
    assert "Falcon" in seen and "48213" in seen and "bird of prey" in seen

    bare_project.run("consolidate")
    assert "`TZ=UTC sh check.sh` worked" in texts(bare_project.memory, category="lessons")[0]
    assert (host_of(host), MODELS.get(host, "")) in (origins := origins_in(bare_project)) and len(origins) == 2
    # The client's own records hold nothing that the hooks missed, and are enough to learn the same from.
    start_over_from_the_past(bare_project)
    bare_project.run("consolidate")
    assert all(word in " ".join(texts(bare_project.memory)) for word in ("Falcon", "48213", "TZ=UTC"))
    assert origins_in(bare_project) == origins


@pytest.mark.parametrize("host", SHELLS)
def test_a_failure_behind_a_pipe_is_a_lesson_and_a_fix_of_the_code_is_none(host, bare_project, clients):
    bare_project.run("init", "--host", host_of(host))
    (bare_project.path / "lint.sh").write_text('[ "$1" = --fix ] || { echo "a.py:1: unused import"; exit 1; }\n')
    commands = (
        "zsh9 lint.sh --fix 2>&1 | tail -5",
        "sh lint.sh --fix 2>&1 | tail -5",
        "sh lint.sh",
        "sh lint.sh --fix",
    )
    clients.script(*(shell(host, command) for command in commands))
    options = {"gemini": ["--yolo"]} | UNSANDBOXED
    clients.ask(host, "Run the checks.", *options.get(host, []))
    for _ in ("from the hooks", "from the transcript"):
        (lesson,) = [message.content for message in recorded(bare_project) if message.role == "fixed"]
        assert "zsh9: command not found" in lesson and f"`{commands[1]}` worked" in lesson
        start_over_from_the_past(bare_project)


@pytest.mark.parametrize("has_shim", [True, False])
def test_of_an_opencode_command_only_the_arguments_are_the_users(bare_project, clients, has_shim):
    bare_project.run("init", "--host", "opencode" if has_shim else "claude")
    command = bare_project.path / ".opencode" / "commands" / "ship.md"
    command.parent.mkdir(parents=True)
    command.write_text(
        "---\ndescription: Ship\n---\nI am a release manager.\n\n$ARGUMENTS\n\nNever skip !`echo the tag`."
    )
    assert "release manager" in clients.ask("opencode", BILLING, "--command", "ship")
    clients.ask("opencode", ARKA, "--command", "init")
    if has_shim:
        clients.ask("opencode", "The parser is new.", "--command", "review")
        command.unlink()
        start_over_from_the_past(bare_project)
    else:
        bare_project.run("ingest", "--past")
    said = {message.content for message in recorded(bare_project) if message.role == "user"}
    assert said == {BILLING, ARKA} | ({"The parser is new."} if has_shim else set())


def test_claude_code_keeps_a_commands_arguments_and_a_path_but_not_a_scripts_template(bare_project, clients):
    bare_project.run("init", "--host", "claude")
    (bare_project.path / ".claude" / "commands").mkdir()
    (bare_project.path / ".claude" / "commands" / "ship.md").write_text("I am a release manager. $ARGUMENTS")
    path = "/healthz must never require authentication."
    for prompt in (f"/ship {BILLING}", path, "You are a triager. I live in Oslo. Respond only with JSON."):
        clients.ask("claude", prompt)
    clients.variables["CLAUDE_CODE_ENTRYPOINT"] = "sdk-py"
    assert "48213" in clients.ask("claude", ARKA)
    for _ in ("from the hooks", "from the transcripts"):
        assert {message.content for message in recorded(bare_project) if message.role == "user"} == {BILLING, path}
        start_over_from_the_past(bare_project)


def test_a_codex_session_resumed_with_another_model_names_each_turns_own(bare_project, clients):
    bare_project.run("init", "--host", "codex")
    clients.ask("codex", ARKA)
    clients.server.replies("Noted.")
    clients.ask("codex", BILLING, "-m", "small", "resume", recorded(bare_project)[0].session)
    expected = ["scripted/scripted"] * 2 + ["scripted/small"] * 2
    assert [message.model for message in recorded(bare_project)] == expected
    start_over_from_the_past(bare_project)
    assert [message.model for message in recorded(bare_project)] == expected


def test_user_level_hooks_serve_a_project_without_touching_it(bare_project, clients, tmp_path):
    Project.create(tmp_path / "elsewhere").run("init", "--user", "--host", "claude", "--host", "codex")
    clients.ask("claude", ARKA)
    assert "Falcon" in clients.ask("codex", CODENAME)
    assert [path.name for path in bare_project.path.iterdir()] == [".git"]


@pytest.mark.parametrize("host", ["claude", "codex"])
def test_the_plugin_remembers_and_beside_init_speaks_once(host, bare_project, clients, memskills_on_path):
    clients.call(host, "plugin", "marketplace", "add", str(CHECKOUT))
    clients.call(host, "plugin", "install" if host == "claude" else "add", "memskills@memskills")
    clients.ask(host, ARKA)
    assert "codename is Falcon" in clients.ask(host, CODENAME)

    bare_project.wait_for_worker()
    bare_project.run("init", "--host", host)
    clients.ask(host, BILLING)
    assert json.dumps(clients.server.requests[-1]).count("codename is Falcon") == 1
    journal = "".join(path.read_text("utf-8") for path in (bare_project.state / "journal").iterdir())
    assert journal.count(BILLING) == 1


def test_claude_code_saves_and_finds_through_mcp(bare_project, clients):
    bare_project.run("init", "--host", "claude", "--mcp")
    clients.script(
        {"tool": "mcp__memskills__save_memory", "input": {"content": BILLING}},
        {"tool": "mcp__memskills__search_memories", "input": {"query": "billing port"}},
    )
    clients.ask("claude", "Go on.")
    assert "48213" in json.dumps(clients.server.requests[-1]["messages"][-1])
    assert texts(bare_project.memory) == [BILLING]


def test_in_codexs_sandbox_the_skill_loads_and_a_refused_write_leads_to_mcp(bare_project, clients, memskills_on_path):
    bare_project.run("init", "--host", "codex", "--mcp", "--pointer")
    (bare_project.path / ".codex" / "hooks.json").unlink()
    bare_project.run("add", ARKA)
    clients.script(
        shell("codex", f"{shutil.which('memskills')} load '{CODENAME}'"),
        shell("codex", f"{shutil.which('memskills')} add --agent '{BILLING}'"),
        {"tool": "save_memory", "namespace": "mcp__memskills", "input": {"content": BILLING}},
    )
    # Otherwise the turn starts before the server has.
    options = ["--sandbox", "workspace-write", "-c", "mcp_servers.memskills.required=true"]
    assert "skills/memskills/SKILL.md" in clients.ask("codex", "Go on.", *options)
    loaded, refused, _ = (json.dumps(item) for item in clients.server.requests[-1]["input"] if "output" in item)
    assert "Falcon" in loaded and "save_memory" in refused
    assert BILLING in texts(bare_project.memory)


@pytest.mark.parametrize("options", [[], ["--user"]])
def test_claude_code_in_a_fresh_worktree_knows_the_main_checkouts_facts(bare_project, clients, tmp_path, options):
    bare_project.git("commit", "-qm", "Begin", "--allow-empty")
    bare_project.run("init", "--host", "claude", *options)
    bare_project.run("add", ARKA)
    bare_project.git("worktree", "add", "-q", str(tmp_path / "linked"))
    assert "Falcon" in clients.ask("claude", CODENAME, folder=tmp_path / "linked")
