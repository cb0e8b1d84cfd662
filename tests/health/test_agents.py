"""Whether each agent's hooks can run: `doctor`, `status` and the page give one answer."""

import json
import os
import time

import pytest

from memory_skills.hosts import host_named
from memory_skills.hosts.install.agents import install
from memory_skills.store.locating import locate
from tests.page import overview


def write(path, settings):
    path.parent.mkdir(parents=True, exist_ok=True)
    if isinstance(settings, dict):
        settings = json.dumps((json.loads(path.read_text()) if path.exists() else {}) | settings)
    path.write_text(settings)


@pytest.mark.parametrize(
    ("host", "file", "settings", "named"),
    [
        ("claude", "settings.json", {"disableAllHooks": True}, "disableAllHooks"),
        ("codex", "config.toml", "[features]\nhooks = false\n", "features.hooks"),
        ("codex", "config.toml", "features = { codex_hooks = false }\n", "features.codex_hooks"),
        ("copilot", "settings.json", {"disableAllHooks": True}, "disableAllHooks"),
        ("gemini", "settings.json", {"hooksConfig": {"enabled": False}}, "hooksConfig.enabled"),
        ("gemini", "settings.json", {"hooksConfig": {"disabled": ["memskills hook gemini"]}}, "hooksConfig.disabled"),
    ],
)
@pytest.mark.parametrize("is_users", [False, True])
def test_a_setting_that_switches_hooks_off_is_named_with_its_file(project, host, file, settings, named, is_users):
    install(host, locate(project.path))
    assert project.memory.status().problems == []
    path = (host_named(host).user_folder() if is_users else project.path / host_named(host).FOLDER) / file
    write(path, settings)
    (problem,) = project.memory.status().problems
    assert named in problem and str(path) in problem


@pytest.mark.parametrize("setting", [{"enabled": False}, {"deny": ["memskills"]}, {"allow": ["other"]}])
def test_openclaw_can_switch_the_plugin_off(project, setting):
    install("openclaw", locate(project.path))
    path = host_named("openclaw").user_folder() / "openclaw.json"
    write(path, {"plugins": json.loads(path.read_text())["plugins"] | setting})
    assert f"plugins.{next(iter(setting))}" in project.memory.status().problems[0]


def test_doctor_and_the_page_see_a_switch_unless_a_nearer_setting_overrules_it(project):
    install("claude", locate(project.path))
    project.prompt("Is it ready?")
    write(host_named("claude").user_folder() / "settings.json", {"disableAllHooks": True})
    assert "disableAllHooks" in project.run("doctor", exits=1).stdout and "disableAllHooks" in overview(project)
    write(project.path / ".claude" / "settings.local.json", {"disableAllHooks": False})
    assert "memskills is working" in overview(project)


def test_hooks_whose_program_is_gone_show_without_being_fired(project):
    install("claude", locate(project.path))
    path = project.path / ".claude" / "settings.local.json"
    path.write_text(path.read_text().replace('"command": "', '"command": "/gone/python '))
    assert "/gone/python, which is gone" in project.memory.status().problems[0]


def test_each_agents_last_call_is_shown_and_a_long_silence_is_not_called_working(project):
    install("codex", locate(project.path))
    project.hook("SessionStart")
    calls = project.memory.status().last_calls
    assert calls["codex"] == "" and f"codex none yet, claude {calls['claude'][:10]}" in project.run("status").stdout
    os.utime(project.cache / "called-claude", (0, time.time() - 9.5 * 86_400))
    page = overview(project)
    assert "No turn was recorded lately" in page and "9 days ago" in page and "approve each memskills hook" in page
