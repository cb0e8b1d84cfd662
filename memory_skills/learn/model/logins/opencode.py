"""A light model of the session's own provider, through OpenCode."""

import json
import os
import re
import subprocess
from contextlib import suppress
from functools import cache
from pathlib import Path

from memory_skills.hosts._common import at, folder_from
from memory_skills.hosts.install.settings_file import parse
from memory_skills.hosts.opencode import user_folder
from memory_skills.learn.model.logins.child import LIGHT_MODELS, Child, Printed, light_model
from memory_skills.learn.model.replies import Reply, Request
from memory_skills.store.files import Json, decode, read_bytes, read_json, write_json

_AGENT = "memskills-notes"
# Without a title it would ask for one, from a model that may be another provider's.
_ONE_CALL = ("run", "--pure", "--agent", _AGENT, "--title", "notes", "--variant", "low", "--format", "json")
_SWITCHED_OFF = ("AUTOCOMPACT", "AUTOUPDATE", "CLAUDE_CODE", "EXTERNAL_SKILLS", "PROJECT_CONFIG")
# It tries again for as long as the provider says, which may be hours, and tells only its log.
_LOG, _FAILED_TRY = ("--print-logs", "--log-level", "ERROR"), r'message="stream error".*?error\.error=(.*)'


@cache
def runs_on(program: str) -> bool:
    """Version 2 has no --pure, and keeps its logins in the database that it saves every session to."""
    try:
        version = subprocess.run([program, "--version"], stdin=subprocess.DEVNULL, capture_output=True, timeout=30)
    except (OSError, subprocess.SubprocessError):
        return False
    return version.stdout.startswith(b"1.")


def reaches(provider: str) -> bool:
    settings = _user_settings()
    if not provider:
        return "/" in _last(settings, "model")  # or it would pick a provider by itself
    if any(provider in at(layer, "provider") for layer in settings):
        return True
    built_in = read_json(folder_from("XDG_CACHE_HOME", ".cache") / "opencode" / "models.json")
    return provider in built_in or not built_in


def ask(child: Child, provider: str, model: str, request: Request) -> Reply:
    settings = _user_settings()
    if not provider:
        provider, _, model = _last(settings, "model").partition("/")
    variables = _variables(child, settings, request.instructions)
    model = _light_model(child, settings, provider, variables) or model
    arguments = [*_ONE_CALL, *_LOG, "--model", f"{provider}/{model}"]
    return _reply(child, child.run(arguments, request.data, variables, hopeless=_FAILED_TRY))


def _user_settings() -> list[Json]:
    """Each overrides those before it."""
    names = ("opencode.json", "opencode.jsonc")
    paths = [user_folder() / name for name in ("config.json", *names)]
    paths += [Path(path) for path in [os.environ.get("OPENCODE_CONFIG")] if path]
    folders = [Path.home() / ".opencode", os.environ.get("OPENCODE_CONFIG_DIR")]
    paths += [Path(folder, name) for folder in folders if folder for name in names]
    return [*(_parsed(decode(read_bytes(path))) for path in paths), _inline_settings()]


def _inline_settings() -> Json:
    return _parsed(os.environ.get("OPENCODE_CONFIG_CONTENT", ""))


def _parsed(text: str) -> Json:
    with suppress(ValueError):
        return at(parse(text, is_json5=True))
    return {}


def _last(settings: list[Json], name: str) -> str:
    return next((str(layer[name]) for layer in reversed(settings) if name in layer), "")


def _variables(child: Child, settings: list[Json], instructions: str) -> dict[str, str]:
    prompt = f"{{file:{child.file('instructions.md', instructions)}}}"
    ours = {
        "agent": {_AGENT: {"mode": "primary", "prompt": prompt, "permission": {"*": "deny"}}},
        "mcp": {name: {"enabled": False} for layer in settings for name in at(layer, "mcp")},
        "share": "disabled",
        "snapshot": False,
    }
    return {f"OPENCODE_DISABLE_{part}": "1" for part in _SWITCHED_OFF} | {
        "OPENCODE_CONFIG_CONTENT": json.dumps(_inline_settings() | ours),
        "OPENCODE_CONFIG_DIR": os.environ.get("OPENCODE_CONFIG_DIR") or _empty_settings_folder(child),
        "OPENCODE_DB": ":memory:",
    }


def _empty_settings_folder(child: Child) -> str:
    """It looks here for the user's AGENTS.md, and still reads their settings from the usual place."""
    folder = child.folder / "settings"
    # Unless its plugin library seems to be there, it starts to download it.
    (folder / "node_modules").mkdir(parents=True)
    lock = {"packages": {"": {"dependencies": {"@opencode-ai/plugin": "*"}}}}
    write_json(folder / "package-lock.json", lock, durable=False)
    return str(folder)


def _light_model(child: Child, settings: list[Json], provider: str, variables: dict[str, str]) -> str:
    small_provider, _, small_model = _last(settings, "small_model").partition("/")
    if small_provider == provider:
        return small_model
    if provider not in LIGHT_MODELS:
        return ""
    listed = child.run(["models", provider, "--pure"], variables=variables).output.split()
    return light_model(provider, (name.partition("/")[2] for name in listed))


def _reply(child: Child, printed: Printed) -> Reply:
    events = printed.events()
    steps = [at(event, "part") for event in events if event.get("type") == "step_finish"]
    if not steps or any(event.get("type") == "error" for event in events):
        raise child.failure(_cause(printed))
    text = "".join(at(event, "part").get("text", "") for event in events if event.get("type") == "text")
    tokens = sum(at(step, "tokens").get("total", 0) for step in steps)
    # It gives 0 where it knows no price.
    return Reply(text, tokens, sum(step.get("cost", 0) for step in steps) or None)


def _cause(printed: Printed) -> str:
    for error in (at(event, "error", "data") for event in printed.events()):
        if "statusCode" in error:
            return f"{error['statusCode']} {error.get('message', '')}"
    logged = re.search(_FAILED_TRY, printed.errors) or re.search(r' error="([^"]*)', printed.errors)
    return logged[1] if logged else printed.errors or printed.output
