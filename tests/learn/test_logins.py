"""One call on an agent's own login. The real clients have a dummy key, and talk to the scripted model."""

import json
import shlex
import sys

import pytest

from memory_skills.errors import EngineError
from memory_skills.learn.model.logins import LOGINS, ask_login, has_login
from memory_skills.learn.model.replies import Request
from memory_skills.store.lock import is_locked
from tests.clients import KEY, engine_step, extend, tools_in, write_file
from tests.driver import DATA, texts, wait_until
from tests.recording import moved_here, recorded

NOTES = {"notes": ["Größe is Falcon"]}
SCHEMA = {
    "type": "object",
    "properties": {"notes": {"type": "array", "maxItems": 3, "items": {"type": "string"}, "description": "a & <b>"}},
    "required": ["notes"],
    "additionalProperties": False,
}
REQUEST = Request("Take notes.\nReply in {env:JSON}.", '{"user": "Its codename is Falcon."}', SCHEMA)


def take_notes(request):
    return engine_step(request, NOTES)


def customize(home, fired):
    """Gives each client hooks and an MCP server that leave a file, and texts that must not be sent."""
    touch = ["touch", str(fired)]
    hook = [{"hooks": [{"type": "command", "command": shlex.join(touch)}]}]
    hooks = dict.fromkeys(("SessionStart", "UserPromptSubmit", "Stop"), hook)
    extend(home / ".claude/settings.json", hooks=hooks, verbose=True, advisorModel="opus")
    extend(home / ".claude/.claude.json", mcpServers={"own": {"command": touch[0], "args": touch[1:]}})
    write_file(home / ".codex/hooks.json", {"hooks": hooks})
    codex = home / ".codex/config.toml"
    server = f'[mcp_servers."my.own"]\ncommand = "touch"\nargs = {json.dumps(touch[1:])}\nrequired = true\n'
    write_file(codex, f'notify = {json.dumps(touch)}\ndeveloper_instructions = "PRIVATE"\n{codex.read_text()}{server}')
    extend(home / ".config/opencode/opencode.json", mcp={"own": {"type": "local", "command": touch}})
    plugin = (
        f"import fs from 'fs'; fs.writeFileSync({json.dumps(str(fired))}, ''); export const Own = async () => ({{}})"
    )
    write_file(home / ".config/opencode/plugins/own.js", plugin)
    for name in ("shop.env", ".claude/CLAUDE.md", ".config/opencode/AGENTS.md"):
        write_file(home / name, "PRIVATE")
    for folder in (".agents", ".claude"):
        write_file(home / folder / "skills/deploy/SKILL.md", "---\nname: deploy\ndescription: PRIVATE\n---\nPRIVATE")


@pytest.mark.client
@pytest.mark.parametrize("host", LOGINS)
def test_a_call_has_no_tools_hooks_or_attachments_and_leaves_no_session(
    host, clients, bare_project, server, temporary_home, tmp_path, monkeypatch
):
    bare_project.run("init", "--user", "--host", host)
    customize(temporary_home, tmp_path / "fired")
    write_file(tmp_path / "plain.env", "PRIVATE")
    write_file(bare_project.path / "AGENTS.md", "PRIVATE")
    # As in a worker that a hook has started.
    monkeypatch.chdir(bare_project.path)
    for name in ("PWD", "CLAUDE_PROJECT_DIR", "CLAUDECODE"):
        monkeypatch.setenv(name, str(bare_project.path))
    said = f"Zebra: see @~/shop.env and @{tmp_path}/plain.env and @AGENTS.md then $deploy or /deploy it"
    server.script = take_notes

    reply = ask_login(host, "", 100, Request(REQUEST.instructions, json.dumps({"user": said}), SCHEMA))

    assert (json.loads(reply.text), reply.tokens, bool(reply.dollars)) == (NOTES, 110, host == "claude")
    (request,) = server.requests
    assert tools_in(request) == [] and "PRIVATE" not in server.seen
    assert server.seen.count("Take notes.\\nReply in {env:JSON}.") == 1 and "see @~/shop.env" in server.seen
    assert len(server.seen) < 4000
    assert not (tmp_path / "fired").exists()
    files = [path for path in tmp_path.rglob("*") if path.is_file()]
    assert [path for path in files if b"Zebra: see" in path.read_bytes()] == []


@pytest.mark.client
@pytest.mark.parametrize("host", LOGINS)
@pytest.mark.parametrize(
    ("step", "advice"),
    [
        ({"status": 401, "text": "No."}, "not signed in.*Run `.* login`"),
        ({"status": 429, "text": "You exceeded your current quota."}, "usage limit. Wait"),
    ],
)
def test_an_expired_login_or_a_spent_quota_is_reported_at_once(host, step, advice, clients, server):
    server.script = lambda request: step
    with pytest.raises(EngineError, match=advice):
        ask_login(host, "", 60, REQUEST)
    assert len(server.requests) <= 4


@pytest.mark.client
def test_codex_uses_a_light_model_of_openai_and_the_sessions_model_elsewhere(clients, server, temporary_home):
    settings = temporary_home / ".codex/config.toml"
    write_file(
        settings, f'openai_base_url = "{server.url}/v1"\nmodel_reasoning_effort = "high"\n{settings.read_text()}'
    )
    write_file(temporary_home / ".codex/auth.json", {"OPENAI_API_KEY": KEY})
    for model in ("openai/gpt-6.2-sol", "scripted/gpt-6.2-sol"):
        ask_login("codex", model, 100, REQUEST)
    light, own = server.requests
    assert (light["model"], own["model"]) == ("gpt-6-luna", "gpt-6.2-sol")
    for request in (light, own):
        assert (request["reasoning"]["effort"], tools_in(request), request.get("service_tier")) == ("low", [], None)


@pytest.mark.client
def test_opencode_uses_a_small_model_only_of_the_sessions_provider(clients, server, temporary_home):
    options = {"baseURL": f"{server.url}/v1", "apiKey": KEY}
    scripted = {"npm": "@ai-sdk/openai-compatible", "options": options, "models": {"m": {}, "small": {}}}
    providers = {"scripted": scripted, "anthropic": {"options": options}}
    path = temporary_home / ".config/opencode/opencode.json"
    extend(path, provider=providers, enabled_providers=list(providers), small_model="scripted/small")
    for model in ("scripted/m", "anthropic/claude-fable-5"):
        ask_login("opencode", model, 100, REQUEST)
    assert [request["model"] for request in server.requests] == ["small", "claude-haiku-5-5"]


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Makes a Python script the only client of that name."""
    if sys.platform == "win32":
        pytest.skip("the stand-in is a script with a shebang")
    monkeypatch.setenv("PATH", str(tmp_path))

    def install(name, body=""):
        write_file(tmp_path / name, f"#!{sys.executable}\n{body}\n")
        (tmp_path / name).chmod(0o755)

    return install


def test_a_missing_program_is_named_with_the_fix(install):
    assert not has_login("codex", "")
    with pytest.raises(EngineError, match=r"codex command is not on PATH\. Install Codex"):
        ask_login("codex", "", 10, REQUEST)


def test_a_provider_that_the_users_settings_lack_has_no_login(install, temporary_home):
    install("codex")
    install("opencode", "print('1.19.5')")
    write_file(temporary_home / ".codex/config.toml", "[model_providers.office]\n")
    write_file(temporary_home / ".cache/opencode/models.json", {"openai": {}})
    write_file(temporary_home / ".config/opencode/opencode.jsonc", '{"provider": {"office": {},},} // ours')
    for host in ("codex", "opencode"):
        assert has_login(host, "openai/a") and has_login(host, "office/team/a:8b")
        assert not any(has_login(host, model) for model in ("unknown/a", "a", "openai/a&b"))
    # Left to itself, OpenCode would pick any provider.
    assert has_login("codex", "") and not has_login("opencode", "")


def route_of_a_session(project, monkeypatch, variables):
    with monkeypatch.context() as patch:
        for name, value in variables.items():
            patch.setenv(name, value)
        project.prompt("We use uv here.", session=str(len(recorded(project))))
    return recorded(project)[-1].model


@pytest.mark.parametrize(
    "variables",
    [
        {"ANTHROPIC_BASE_URL": "https://gateway.example/team"},
        {"CLAUDE_CODE_USE_BEDROCK": "1"},
        {"CLAUDE_CODE_USE_VERTEX": "true", "ANTHROPIC_VERTEX_PROJECT_ID": "shop"},
        {"CLAUDE_CODE_USE_FOUNDRY": "1", "ANTHROPIC_FOUNDRY_RESOURCE": "shop"},
    ],
)
def test_claude_code_has_a_login_only_for_the_route_that_a_call_would_take(
    variables, project, install, temporary_home, monkeypatch
):
    install("claude")
    routes = [route_of_a_session(project, monkeypatch, each) for each in ({}, variables)]
    assert [has_login("claude", route) for route in ("", *routes)] == [True, True, False]
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    assert [has_login("claude", route) for route in ("", *routes)] == [True, False, True]
    write_file(temporary_home / ".claude/settings.json", {"env": dict.fromkeys(variables, "")})
    assert [has_login("claude", route) for route in ("", *routes)] == [True, True, False]


def test_a_route_tells_addresses_apart_and_owes_nothing_to_a_credential(project, monkeypatch):
    urls = ("https://a.example", "https://ann:pw@a.example/?key=k", "https://b.example", "https://api.anthropic.com/")
    plain, with_secrets, other, default = (
        route_of_a_session(project, monkeypatch, {"ANTHROPIC_BASE_URL": url, "ANTHROPIC_API_KEY": url}) for url in urls
    )
    assert plain == with_secrets != other and "example" not in plain and default == "anthropic/"


def test_what_is_said_to_copilot_is_not_sent_through_claude_code(project, install, tmp_path, monkeypatch):
    install("claude", f"open({str(tmp_path / 'called')!r}, 'w')")
    monkeypatch.setenv("MEMSKILLS_MODEL", "auto")
    for line in moved_here(DATA / "copilot/hooks.jsonl", project).splitlines():
        assert project.run("hook", "claude", stdin=line).stderr == ""
    project.wait_for_worker()
    assert [(message.host, message.content) for message in recorded(project)] == [("", "We use uv here, never pip.")]
    assert "uv" in " ".join(texts(project.memory)) and not (tmp_path / "called").exists()


def test_claude_code_is_itself_even_in_copilots_shell_or_with_a_dated_event(project, monkeypatch):
    monkeypatch.setenv("COPILOT_CLI", "1")
    project.prompt("We use uv here.")
    monkeypatch.setenv("CLAUDE_CODE_SESSION_ID", "two")
    project.hook("UserPromptSubmit", "two", prompt="We use ruff here.", timestamp="2026-03-02T09:00:00Z")
    assert [message.host for message in recorded(project)] == ["claude", "claude"]


def test_clients_that_cannot_be_called_cleanly_have_no_login(install):
    install("gemini")
    install("opencode", "print('2.2.5')")
    assert not any(has_login(host, "openai/a") for host in ("gemini", "opencode", ""))


def test_a_client_that_hangs_is_ended_with_its_children(install, tmp_path):
    held = tmp_path / "held"
    child = f"import fcntl, time; file = open({str(held)!r}, 'w'); fcntl.flock(file, fcntl.LOCK_EX); time.sleep(100)"
    install("claude", f"import subprocess, sys; subprocess.run([sys.executable, '-c', {child!r}])")
    with pytest.raises(EngineError, match=r"timed out after 2 seconds.*MEMSKILLS_TIMEOUT"):
        ask_login("claude", "", 2, REQUEST)
    assert held.exists()
    wait_until(lambda: not is_locked(held), seconds=10)
