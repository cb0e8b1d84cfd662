"""What `init` writes into each host's settings, and what `uninstall` leaves."""

import json
import os

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memory_skills.hosts import HOSTS
from memory_skills.hosts.install import settings_file
from tests.driver import ARKA, CHECKOUT, Project, context_of, texts

EVERY_HOST = [part for name in HOSTS for part in ("--host", name)]
THEIRS = {
    ".claude/settings.local.json": '{\r\n\t"model": "opus"\r\n}',
    ".codex/hooks.json": '{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "say ✓"}]}]}}\n',
    ".codex/config.toml": '# mine\nmodel = "o3"  # the best\n\n[mcp_servers.other]\ncommand = "x"\n',
    ".gemini/settings.json": '\ufeff{\n  // the look\n  "theme": "dark" // for now\n}\n',
    ".cursor/hooks.json": '{\n "version": 1,\n "hooks": {\n  "sessionEnd": [\n   {"command": "./bye"}\n  ]\n }\n}\n',
    "opencode.json": '{\n  /* a } in here */\n  "share": "disabled",\n}\n',
    "AGENTS.md": "# Rules\n",
    "~/.openclaw/openclaw.json": "{\n  plugins: {load: {paths: ['/mine']}}, // JSON5\n}\n",
}
values = st.recursive(
    st.none() | st.text(max_size=4) | st.integers(2, 9),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from('ab/"'), inner, max_size=3),
    max_leaves=8,
)


def files_of(*folders):
    paths = (path for folder in folders for path in folder.rglob("*") if path.is_file())
    return {
        path: path.read_bytes() for path in paths if {".git", ".agents", "user", "hosts.json"}.isdisjoint(path.parts)
    }


@given(values, values, st.sampled_from([None, 2]))
def test_edited_json_holds_the_wanted_value(before, wanted, indent):
    text = json.dumps(before, indent=indent).replace("\n", " // note\n")
    assert settings_file.parse(settings_file.edited(text, wanted)) == wanted


def test_all_hosts_work_and_uninstall_gives_back_every_byte(bare_project, temporary_home):
    for name, text in THEIRS.items():
        path = temporary_home / name[2:] if name.startswith("~") else bare_project.path / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(text.encode())
    before = files_of(bare_project.path, temporary_home)

    assert len(before) == len(THEIRS)
    assert "approve each" in bare_project.run("init", *EVERY_HOST, "--mcp", "--pointer").stdout
    installed = files_of(bare_project.path, temporary_home)
    assert all(installed[path] != data and b"memskills" in installed[path] for path, data in before.items())
    assert b'"dark", // for now' in installed[bare_project.path / ".gemini/settings.json"]
    assert "nothing changed" in bare_project.run("init", *EVERY_HOST, "--mcp").stdout
    assert bare_project.memory.status().hosts == list(HOSTS)
    bare_project.run("doctor")

    bare_project.run("uninstall")
    assert files_of(bare_project.path, temporary_home) == before


def test_init_finds_the_hosts_and_only_cursor_gets_mcp_unasked(bare_project, temporary_home, monkeypatch):
    monkeypatch.setenv("PATH", os.defpath)
    for name in (".cursor", ".gemini"):
        (temporary_home / name).mkdir()
    bare_project.run("init")
    assert {"cursor", "gemini"} <= set(bare_project.memory.status().hosts)
    assert "memskills" in json.loads((bare_project.path / ".cursor/mcp.json").read_bytes())["mcpServers"]
    settings = json.loads((bare_project.path / ".gemini/settings.json").read_bytes())
    assert "mcpServers" not in settings and settings["hooks"]["BeforeAgent"][0]["hooks"][0]["timeout"] == 10_000
    assert bare_project.git("status", "--porcelain") == ""


@pytest.mark.parametrize("name", [".codex/config.toml", ".gemini/settings.json"])
def test_one_broken_file_stops_init_before_anything_is_written(bare_project, name):
    (bare_project.path / name).parent.mkdir()
    (bare_project.path / name).write_text('{"a": [1,]')
    assert name.partition("/")[2] in bare_project.run("init", *EVERY_HOST, "--mcp", exits=1).stderr
    assert len(files_of(bare_project.path)) == 1


def test_user_level_hooks_stay_until_the_last_project_that_needs_them_leaves(tmp_path, temporary_home):
    first, second = projects = [Project.create(tmp_path / name) for name in ("first", "second")]
    for project in projects:
        (project.path / ".claude").mkdir()
        (project.path / ".claude/settings.local.json").write_text("{}")
        project.git("add", ".")
        project.run("init", "--host", "claude")
        project.memory.add(ARKA)
    first.run("uninstall")
    assert [bool(context_of(project.hook("SessionStart"))) for project in projects] == [False, True]
    second.run("uninstall")
    assert not (temporary_home / ".claude/settings.json").exists()


def test_after_init_user_each_project_has_its_own_memory_which_init_moves_in(tmp_path, temporary_home):
    first, second = (Project.create(tmp_path / name / "api") for name in ("first", "second"))
    first.run("init", "--user", "--host", "claude")
    first.turn(ARKA)
    first.end_session()
    assert "Falcon" in context_of(first.hook("SessionStart", "two"))
    assert "Falcon" not in context_of(second.hook("SessionStart"))
    assert [path.name for path in first.path.iterdir()] == [".git"] and not (first.path / ".git/memskills").exists()

    first.wait_for_worker()
    first.run("init", "--host", "claude")
    assert "Falcon" in first.skill("knowledge").read_text("utf-8") and "Falcon" in " ".join(texts(first.memory))
    first.run("uninstall")
    assert not (temporary_home / ".claude/settings.json").exists()


def test_the_plugin_has_the_drop_in_skill_and_every_hook(bare_project):
    skill = (CHECKOUT / "templates/memskills/SKILL.md").read_bytes()
    assert (CHECKOUT / "plugin/skills/memskills/SKILL.md").read_bytes() == skill
    bare_project.run("init", "--host", "claude")
    paths = (CHECKOUT / "plugin/hooks/hooks.json", bare_project.path / ".claude/settings.local.json")
    assert len({tuple(json.loads(path.read_bytes())["hooks"]) for path in paths}) == 1


def test_uninstall_keeps_later_comments_unhides_the_files_and_passes_over_others_faults(bare_project):
    gemini, codex = bare_project.path / ".gemini/settings.json", bare_project.path / ".codex/config.toml"
    gemini.parent.mkdir()
    gemini.write_text('{\n  "mcpServers": {\n    // "old": {}\n  }\n}\n')
    bare_project.run("init", "--host", "gemini", "--host", "codex", "--mcp")
    codex.write_text(codex.read_text() + '# staging only\n[mcp_servers.db]\ncommand = "x"\n')
    (bare_project.path / ".mcp.json").write_text("{,")
    bare_project.git("add", "--force", ".codex/hooks.json")
    assert "hooks.json is tracked" in bare_project.run("uninstall").stdout
    assert '// "old"' in gemini.read_text() and codex.read_text().startswith("# staging only")
    assert "config.toml" in bare_project.git("status", "--porcelain", "-uall")
