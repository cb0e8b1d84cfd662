"""The real agent clients, each with a dummy key and the scripted model. `make test-client` installs them."""

import json
import os
import shutil
import subprocess
import uuid
from pathlib import Path

import pytest

KEY = "dummy-key-for-the-scripted-model"
# How each client names its shell tool, and the tool's argument.
SHELLS = {
    "claude": ("Bash", "command"),
    "codex": ("exec_command", "cmd"),
    "gemini": ("run_shell_command", "command"),
    "opencode": ("bash", "command"),
    "openclaw": ("exec", "command"),
    "copilot": ("bash", "command"),
    "opencode2": ("shell", "command"),
}
_RESULT_MARKS = ('"type": "tool_result"', '"type": "function_call_output"', '"functionResponse": ', '"role": "tool"')


class Clients:
    """Settings go into the temporary home. No virtualenv is on PATH."""

    def __init__(self, project, server, home, monkeypatch):
        self.project, self.server, self.home = project, server, home
        programs = [Path(folder).absolute() for folder in os.environ["CLIENT_PATH"].split(os.pathsep)]
        self.cache = programs[-1].parent / ".cache"
        tools = [Path(shutil.which(name)).parent for name in ("git", "node")]
        monkeypatch.setenv("PATH", os.pathsep.join(map(str, [*programs, *tools, os.defpath])))
        self.variables = {"DO_NOT_TRACK": "1", "LANG": "C.UTF-8", "SHELL": "/bin/bash"}
        for configure in (self._claude, self._codex, self._gemini, self._opencode, self._openclaw, self._copilot):
            self.variables |= configure()
        for name, value in self.variables.items():
            monkeypatch.setenv(name, value)

    def call(self, *command, folder=None):
        if not shutil.which(command[0]):
            pytest.skip(f"{command[0]} is not installed")
        folder = folder or self.project.path
        kept = {name: os.environ[name] for name in ("PATH", "HOME", "MEMSKILLS_HOME")}
        environment = self.variables | kept | {"PWD": str(folder)}
        result = subprocess.run(
            command, cwd=folder, env=environment, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=400
        )
        assert result.returncode == 0, result.stdout + result.stderr
        return result.stdout

    def ask(self, name, prompt, *options, folder=None):
        """Runs one headless session, and returns all that the model was sent in it."""
        command = {
            "claude": ["-p", prompt, *options, "--allowedTools", "Bash", "Skill", "mcp__memskills"],
            "codex": ["exec", "--dangerously-bypass-hook-trust", *options, prompt],
            "gemini": ["-p", prompt, *options, "--allowed-tools", "run_shell_command"],
            "opencode": ["run", *options, prompt],
            "openclaw": ["agent", "--local", "--session-id", str(uuid.uuid4()), *options, "-m", prompt],
            "copilot": ["-p", prompt, *options, "--allow-all-tools"],
            # Otherwise it leaves a server running.
            "opencode2": ["run", "--standalone", *options, prompt],
        }
        self.server.requests.clear()
        self.call(name, *command[name], folder=folder)
        assert self.server.requests
        return self.server.seen

    def script(self, *steps):
        """The model calls these tools, one after each result, and then stops."""

        def step_for(request):
            done = sum(json.dumps(request).count(mark) for mark in _RESULT_MARKS)
            return steps[done] if done < len(steps) and request.get("tools") else {"text": "Done."}

        self.server.script = step_for

    def _write(self, name, content):
        path = self.home / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content if isinstance(content, str) else json.dumps(content, indent=2))

    def _claude(self):
        quiet = ("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "DISABLE_TELEMETRY", "DISABLE_AUTOUPDATER")
        return dict.fromkeys(quiet, "1") | {
            "CLAUDE_CONFIG_DIR": str(self.home / ".claude"),
            "ANTHROPIC_BASE_URL": self.server.url,
            "ANTHROPIC_API_KEY": KEY,
        }

    def _codex(self):
        lines = [
            'model = "scripted"',
            'model_provider = "scripted"',
            "check_for_update_on_startup = false",
            "features = { daemon_updates = false }",
            "analytics = { enabled = false }",
            "[model_providers.scripted]",
            'name = "scripted"',
            f'base_url = "{self.server.url}/v1"',
            'env_key = "SCRIPTED_KEY"',
            'wire_api = "responses"',
            f"[projects.{json.dumps(str(self.project.path))}]",
            'trust_level = "trusted"',
        ]
        self._write(".codex/config.toml", "\n".join(lines) + "\n")
        return {"SCRIPTED_KEY": KEY}

    def _gemini(self):
        settings = {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
            "privacy": {"usageStatisticsEnabled": False},
            "model": {"name": "gemini-2.5-flash"},
        }
        self._write(".gemini/settings.json", settings)
        self._write(".gemini/trustedFolders.json", {str(self.project.path): "TRUST_FOLDER"})
        return {"GEMINI_API_KEY": KEY, "GOOGLE_GEMINI_BASE_URL": self.server.url}

    def _opencode(self):
        options = {"baseURL": f"{self.server.url}/v1", "apiKey": KEY}
        provider = {"npm": "@ai-sdk/openai-compatible", "options": options, "models": {"m": {}}}
        settings = {"model": "scripted/m", "enabled_providers": ["scripted"], "provider": {"scripted": provider}}
        self._write(".config/opencode/opencode.json", settings)
        parts = ("AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD")
        quiet = [f"OPENCODE_DISABLE_{part}" for part in parts]
        return dict.fromkeys(quiet, "1") | {"npm_config_offline": "true"}

    def _openclaw(self):
        provider = {"baseUrl": f"{self.server.url}/v1", "apiKey": KEY, "api": "openai-completions"}
        settings = {
            "update": {"checkOnStart": False},
            "agents": {"defaults": {"workspace": str(self.project.path), "model": {"primary": "scripted/m"}}},
            "models": {"providers": {"scripted": provider | {"models": [{"id": "m", "name": "m"}]}}},
        }
        self._write(".openclaw/openclaw.json", settings)
        return {"OPENCLAW_NO_AUTO_UPDATE": "1"}

    def _copilot(self):
        self._write(".copilot/config.json", {"trustedFolders": [str(self.project.path)]})
        return {
            "COPILOT_PROVIDER_BASE_URL": f"{self.server.url}/v1",
            "COPILOT_MODEL": "scripted",
            "COPILOT_OFFLINE": "true",
            "COPILOT_AUTO_UPDATE": "false",
            # It unpacks 200 MB of itself, which is done once for all tests.
            "COPILOT_PKG_CACHE_HOME": str(self.cache),
        }


def host_of(client):
    return client.removesuffix("2")


def shell(client, command):
    tool, argument = SHELLS[client]
    described = {"description": "Run it"} if client in ("opencode", "copilot") else {}
    return {"tool": tool, "input": {argument: command} | described}


def engine_data(request):
    """What the engine asks through a client. Empty if the request is the agent's own."""
    contents = [message.get("content") for message in request.get("messages") or request["input"]]
    parts = [part for content in contents for part in (content if isinstance(content, list) else [{"text": content}])]
    return next((json.loads(text) for part in parts if (text := part.get("text") or "").startswith('{"')), {})


def engine_step(request, reply):
    """Claude Code takes the reply through a tool, and refuses one that lacks a field."""
    tool = next((tool for tool in request.get("tools") or [] if tool.get("name") == "StructuredOutput"), None)
    return (
        {"tool": tool["name"], "input": _blank(tool["input_schema"]) | reply} if tool else {"text": json.dumps(reply)}
    )


def _blank(schema):
    if schema["type"] == "object":
        return {name: _blank(field) for name, field in schema["properties"].items()}
    return [] if schema["type"] == "array" else ""


def write_file(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text if isinstance(text, str) else json.dumps(text))


def extend(path, **settings):
    write_file(path, (json.loads(path.read_text()) if path.exists() else {}) | settings)


def tools_in(request):
    """Codex also lists tools among the messages."""
    listed = [tool for part in [request, *request.get("input", [])] for tool in part.get("tools") or []]
    # The first is how Claude Code takes a reply, and the second cannot be called.
    return [tool for tool in listed if tool.get("name") not in ("StructuredOutput", "DeferredToolPlaceholder")]
