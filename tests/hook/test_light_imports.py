"""The hook imports nothing that would slow it down."""

import json
import os
import subprocess
import sys

import pytest

from tests.driver import ARKA, MEMSKILLS, tell


@pytest.mark.parametrize("event", ["SessionStart", "UserPromptSubmit", "Stop", "PostToolUseFailure"])
def test_the_hook_imports_nothing_heavy(project, event):
    tell(project.memory, ARKA)
    with project.skill("lessons").open("a") as file:
        file.write("- A line typed by hand.\n")
    payload = {
        "hook_event_name": event,
        "cwd": str(project.path),
        "prompt": "Arka codename?",
        "tool_name": "Bash",
        "tool_input": {"command": "make"},
    }
    imported = imported_by_the_hook(payload)
    assert "memory_skills.hook" in imported
    assert not imported & {"click", "yaml", "frontmatter", "litellm", "rich", "watchdog"}
    project.end_session()


def imported_by_the_hook(payload):
    command = [sys.executable, "-X", "importtime", *MEMSKILLS[1:], "hook", "claude"]
    report = subprocess.run(command, input=json.dumps(payload), capture_output=True, text=True, env=os.environ).stderr
    return {line.rpartition("|")[2].strip() for line in report.splitlines()}


@pytest.mark.skipif(sys.version_info >= (3, 14), reason="the lean names come from typing there")
def test_a_question_that_weighs_remarks_imports_no_slow_standard_module(project):
    tell(project.memory, ARKA, "I was reading about the Arka codename on the train.")
    project.prompt("What is the Arka codename?")
    payload = {"hook_event_name": "UserPromptSubmit", "cwd": str(project.path), "prompt": "What is the Arka codename?"}
    imported = imported_by_the_hook(payload | {"session_id": "asking"})
    assert "memory_skills.recall.remarks" in imported and not imported & {"typing", "dataclasses", "subprocess"}
    project.end_session()
