"""The hooks as they are written on Windows, run as each agent runs them there. `.ci/run` installs PowerShell 7."""

import json
import os
import shlex
import subprocess

import pytest

from memory_skills.hosts import host_named
from memory_skills.hosts.install import parts
from memory_skills.hosts.install.agents import hook_commands, install
from memory_skills.hosts.install.settings_file import SettingsFile
from memory_skills.store.locating import locate
from tests.driver import ARKA, CHECKOUT, MEMSKILLS, Project, texts
from tests.recording import journal
from tests.shop import commit

pytestmark = pytest.mark.skipif("POWERSHELL" not in os.environ, reason="POWERSHELL names no program")

AWKWARD = "Zoë O'Neil’s (x86) $HOME `100%A & [日本]"
PROMPT = "Who owns the Arka release? Café, Привет."


def powershell(script, data=b"", **options):
    command = [os.environ["POWERSHELL"], "-NoProfile", "-NonInteractive", "-Command", script]
    return subprocess.run(command, input=data, capture_output=True, **options)


def git_bash(script, data):
    return subprocess.run(["bash", "-c", script], input=data, capture_output=True)


def as_gemini(script, data):
    return powershell(f"{script}; if ($LASTEXITCODE -ne 0) {{ exit $LASTEXITCODE }}", data)


def as_cursor(script, data, encoding="utf8"):
    with open(name := os.path.expanduser("~/event.json"), "wb") as file:
        file.write(data)
    read = f"Get-Content -LiteralPath '{name}' -Raw -Encoding {encoding}"
    return powershell(f"$OutputEncoding = [System.Text.Encoding]::UTF8; {read} | & {{ $input | {script} }}")


def as_cursor_in_5_1(script, data):
    return as_cursor(script, data, "1252")


@pytest.fixture
def program(tmp_path, monkeypatch):
    (path := tmp_path / AWKWARD / "memskills").parent.mkdir()
    path.write_text(f'#!/bin/sh\nexec {shlex.join(MEMSKILLS)} "$@"\n')
    path.chmod(0o755)
    monkeypatch.setattr(parts, "program", lambda: [str(path)])
    monkeypatch.setattr(parts, "IS_WINDOWS", True)
    monkeypatch.setenv("POWERSHELL_TELEMETRY_OPTOUT", "1")
    return path


@pytest.mark.parametrize(
    ("host", "event", "shell"),
    [
        ("claude", "UserPromptSubmit", git_bash),
        ("claude", "UserPromptSubmit", powershell),
        ("codex", "UserPromptSubmit", powershell),
        ("gemini", "BeforeAgent", as_gemini),
        ("cursor", "beforeSubmitPrompt", as_cursor),
        ("cursor", "beforeSubmitPrompt", as_cursor_in_5_1),
    ],
)
def test_a_hook_loads_records_every_letter_and_is_harmless_once_gone(program, tmp_path, host, event, shell):
    project = Project.create(tmp_path / "Zoë's shop")
    project.init().add(ARKA)
    install(host, layout := locate(project.path))
    command = hook_commands(host_named(host), layout)[event]
    data = json.dumps(host_named(host).sample_events(project.path, PROMPT)[event], ensure_ascii=False).encode()
    result = shell(command, data)
    assert (result.returncode, result.stderr) == (0, b"") and "Falcon" in str(json.loads(result.stdout))
    assert journal(project) == [("user", PROMPT)]
    project.wait_for_worker()

    program.unlink()
    result = shell(command, data)
    assert (result.returncode, result.stdout) == (0, b"")


def test_a_windows_path_is_one_program_and_nothing_is_newer_than_5_1(monkeypatch):
    paths = [f"C:/Users/{AWKWARD}/memskills.exe", "C:/py/memskills.exe", "//server/a share/memskills.exe"]
    commands = []
    for path in paths:
        monkeypatch.setattr(parts, "program", lambda path=path: [path])
        commands.append(parts.powershell_command("codex"))
        assert parts.is_hook_command(commands[-1], "codex") and shlex.split(commands[-1])[0] == path
    script = """$env:COMMANDS | ConvertFrom-Json | ForEach-Object {
        $tree = [scriptblock]::Create($_).Ast
        @{ program = $tree.EndBlock.Statements[0].PipelineElements[0].GetCommandName()
           kinds = @($tree.FindAll({ $true }, $true) | ForEach-Object { $_.GetType().Name }) }
    } | ConvertTo-Json -EscapeHandling EscapeNonAscii"""
    parsed = json.loads(powershell(script, env=os.environ | {"COMMANDS": json.dumps(commands)}).stdout)
    assert [each["program"] for each in parsed] == paths
    old = "ScriptBlock NamedBlock Pipeline Command StringConstantExpression ExitStatement CommandExpression"
    assert {kind.removesuffix("Ast") for each in parsed for kind in each["kinds"]} == {
        *old.split(),
        "ConstantExpression",
    }


@pytest.mark.parametrize("host", ["gemini", "cursor"])
def test_doctor_finds_a_hook_that_only_sh_can_run_and_mends_it(program, project, tmp_path, monkeypatch, host):
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin" / "pwsh").write_text(f'#!/bin/sh\nexec {shlex.quote(os.environ["POWERSHELL"])} "$@"\n')
    (tmp_path / "bin" / "pwsh").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"), prepend=os.pathsep)
    with monkeypatch.context() as earlier:
        earlier.setattr(parts, "IS_WINDOWS", False)
        install(host, locate(project.path))
    report = project.memory.doctor(fix=True)
    assert any("ParserError" in each or "hook failed" in each for each in report.fixed)
    assert not [problem for problem in report.problems["hooks"] if "hook failed" in problem or "nothing" in problem]
    assert "||" not in str(SettingsFile(host_named(host).hooks(parts.Place(project.path))[0].path).read())


def test_the_merge_driver_runs_from_such_a_path(program, bare_project):
    bare_project.run("init", "--share", "--host", "claude")
    bare_project.git("config", "merge.memskills.driver", parts.merge_command())
    commit(bare_project)
    facts = {"one": "Quay runs on port 7100.", "two": "The kiln is called Smaug."}
    for branch, fact in facts.items():
        bare_project.git("checkout", "-qb", branch, "main")
        bare_project.memory.add(fact, "knowledge")
        bare_project.memory.consolidate()
        commit(bare_project)
    assert "O'" in bare_project.git("config", "merge.memskills.driver")
    merge = "git -c user.name=Test -c user.email=test@example.com merge --no-edit one"
    assert powershell(merge, cwd=bare_project.path).returncode == 0
    assert sorted(texts(bare_project.memory)) == list(facts.values())


def test_the_plugins_hooks_run_in_both_shells(program, project, monkeypatch):
    """At the start, `''#` is a needless argument to sh, and hides the `||` from PowerShell as a comment."""
    project.memory.add(ARKA)
    hooks = json.loads((CHECKOUT / "plugin/hooks/hooks.json").read_bytes())["hooks"]
    events = {groups[0]["hooks"][0]["command"]: event for event, groups in reversed(hooks.items())}
    assert sorted(events.values()) == ["SessionStart", "UserPromptSubmit"]
    monkeypatch.setenv("PATH", f"{program.parent}{os.pathsep}{os.defpath}")
    for command, event in events.items():
        payload = host_named("claude").sample_events(project.path, PROMPT)[event]
        for shell in (git_bash, powershell):
            data = json.dumps(payload | {"session_id": event + shell.__name__}).encode()
            assert b"Falcon" in shell(command, data).stdout
        code = powershell(
            "[scriptblock]::Create($env:CODE).Ast.EndBlock.Statements.Extent.Text", env=os.environ | {"CODE": command}
        )
        assert b"--plugin" in code.stdout and b"||" not in code.stdout
    project.wait_for_worker()
    program.unlink()
    assert b"not on PATH" in git_bash(hooks["SessionStart"][0]["hooks"][0]["command"], b"").stdout
