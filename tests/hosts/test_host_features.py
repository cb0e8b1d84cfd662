"""What only one host has."""

import json

from tests.clients import write_file
from tests.driver import ARKA, context_of, tell
from tests.recording import journal


def test_a_command_mended_in_claude_codes_powershell_tool_is_a_lesson(project):
    project.run("init", "--host", "claude")
    hooks = json.loads((project.path / ".claude/settings.local.json").read_bytes())["hooks"]
    project.prompt("Run the tests.")
    for event, command, result in (
        ("PostToolUseFailure", "pytest", {"error": "Exit code 1\nModuleNotFoundError: No module named 'shop'"}),
        ("PostToolUse", "uv run pytest", {"tool_response": {"stdout": "3 passed", "stderr": ""}}),
    ):
        assert "PowerShell" in hooks[event][0]["matcher"].split("|")
        project.hook(event, tool_name="PowerShell", tool_input={"command": command}, tool_use_id=command, **result)
    project.hook("Stop", last_assistant_message="They pass.")
    project.end_session()
    assert "`uv run pytest` worked" in str(journal(project))


def test_claude_codes_memory_is_imported_from_where_its_settings_put_it(project, temporary_home):
    write_file(temporary_home / "notes/MEMORY.md", "- Quay runs on port 7100.\n")
    write_file(temporary_home / "notes/kiln.md", "- The kiln is called Smaug.\n")
    write_file(temporary_home / "diary/monday.md", "- Oona owes me a bicycle.\n")
    write_file(temporary_home / ".claude/settings.json", {"autoMemoryDirectory": "~/notes"})
    write_file(project.path / ".claude/rules/arka.md", f"- {ARKA}\n")
    write_file(project.path / ".claude/settings.json", {"autoMemoryDirectory": "~/diary"})
    project.run("import", "--all")
    assert project.memory.search("Falcon") and not project.memory.search("bicycle Smaug Quay")

    (project.path / ".claude/settings.json").unlink()
    project.run("import", "--all")
    assert project.memory.search("Smaug") and "7100" in project.memory.load("Which port does Quay run on?").text
    assert "7100" not in context_of(project.hook("UserPromptSubmit", prompt="Which port does Quay run on?"))


def test_cursors_prompt_hook_loads_and_counts_nothing_as_sent(project):
    tell(project.memory, ARKA)
    event = {"hook_event_name": "beforeSubmitPrompt", "conversation_id": "c", "workspace_roots": [str(project.path)]}
    for turn in ("first", "second"):
        sent = json.dumps(event | {"generation_id": turn, "prompt": "What is the codename of the Arka release?"})
        reply = json.loads(project.run("hook", "cursor", stdin=sent).stdout)
        assert reply["continue"] is True and "Falcon" in reply["additional_context"]


def test_codexs_session_end_gets_no_more_time_than_it_allows(bare_project):
    file = bare_project.path / ".codex/hooks.json"
    bare_project.run("init", "--host", "codex")
    fresh = file.read_text()
    timeouts = {event: groups[0]["hooks"][0]["timeout"] for event, groups in json.loads(fresh)["hooks"].items()}
    assert timeouts.pop("SessionEnd") == 3 and set(timeouts.values()) == {10}
    file.write_text(fresh.replace('"timeout": 3', '"timeout": 10'))
    bare_project.run("init", "--host", "codex")
    assert file.read_text() == fresh
