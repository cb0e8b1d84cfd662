"""Which pairs of commands teach something."""

import json

import pytest

from memory_skills.capture.commands import CommandWatch
from tests.driver import texts
from tests.recording import fire, journal

NOT_FOUND = "bash: line 1: pytest: command not found"


def lessons_after(project, *runs):
    """Each run is a command, its output and its exit code, as a transcript has them."""
    rows = ['{"type": "session", "id": "s"}']
    for number, (command, output, code) in enumerate(runs):
        call = {"id": str(number), "name": "exec", "arguments": {"command": command}}
        result = {"role": "toolResult", "toolCallId": str(number), "content": output, "details": {"exitCode": code}}
        rows += [
            json.dumps({"type": "message", "message": each})
            for each in ({"role": "assistant", "content": [call]}, result)
        ]
    project.memory.ingest("\n".join(rows).encode())
    return [text for role, text in journal(project) if role == "fixed"]


@pytest.mark.parametrize("host", ["claude", "opencode", "openclaw", "gemini"])
def test_a_command_that_was_not_found_behind_a_pipe_becomes_a_lesson(project, host):
    for command, output in [("pytest -q 2>&1 | tail -5", NOT_FOUND), ("uv run pytest -q 2>&1 | tail -5", "3 passed")]:
        tool = {
            "tool_input": {"command": command},
            "tool_response": {"stdout": output, "llmContent": f"Output: {output}"},
        }
        payload = {
            "claude": {"hook_event_name": "PostToolUse", "tool_name": "Bash", **tool},
            "gemini": {"hook_event_name": "AfterTool", "tool_name": "run_shell_command", **tool},
        }.get(host, {"event": "command", "text": command, "output": output, "exit": 0})
        fire(project, host, **payload)
    project.run("consolidate")
    (lesson,) = texts(project.memory, category="lessons")
    assert "command not found" in lesson and "`uv run pytest -q 2>&1 | tail -5` worked" in lesson


@pytest.mark.parametrize(
    ("first", "output", "second", "then", "is_lesson"),
    [
        ("pytest || true", NOT_FOUND, "uv run pytest", "3 passed", True),
        ('pytest 2>&1; echo "exit $?"', NOT_FOUND, "uv run pytest", "3 passed", True),
        ("python -m pytest | head", "python: No module named pytest", "python3 -m pytest | head", "ok", True),
        ("pytest | tail -1", "2 failed, 1 passed", "TZ=UTC pytest | tail -1", "3 passed, 0 failed", True),
        ("pytest | tail", NOT_FOUND, "uv run pytest | tail", "bash: uv: command not found", False),
        ("pytest | tail -1", "2 failed", "pytest | tail -3", "3 passed", False),
        ("pytest | tail -1", "3 passed", "uv run pytest | tail -1", "3 passed", False),
        ("sh setup.sh", "optional: command not found", "sh setup.sh --all", "done", False),
        ("docker logs web | tail", "ERROR no database", "docker logs web --since=1m | tail", "ready", False),
        ("grep -r found . | head", NOT_FOUND, "grep -ri found . | head", "", False),
    ],
)
def test_where_a_pipe_hides_the_exit_code_the_output_decides(project, first, output, second, then, is_lesson):
    assert bool(lessons_after(project, (first, output, 0), (second, then, 0))) == is_lesson


@pytest.mark.parametrize(
    ("failed", "worked", "is_lesson"),
    [
        ("ruff check", "ruff check --fix", False),
        ("ruff check --fix", "ruff check --fix --unsafe-fixes", False),
        ("ruff format --check .", "ruff format .", False),
        ("prettier --check .", "prettier --write .", False),
        ("npm run lint", "npm run lint:fix", False),
        ("npm run lint", "npm run format", False),
        ("npm run format:check", "npm run format", False),
        ("make lint", "make lint-fix", False),
        ("npx jest", "npx jest -u", False),
        ("pytest", "pytest --snapshot-update", False),
        ("go test ./...", "UPDATE_GOLDEN=1 go test ./...", False),
        ("rubocop", "rubocop -A", False),
        ("git commit -m wip", "git commit -m wip --no-verify", False),
        ("ruff check --fix", "uv run ruff check --fix", True),
        ("black --check .", "uv run black --check .", True),
        ("git push", "git push -u origin main", True),
        ("apt-get install jq", "apt-get install jq --fix-missing", True),
    ],
)
def test_changing_the_code_or_what_is_expected_of_it_mends_no_command(project, failed, worked, is_lesson):
    assert bool(lessons_after(project, (failed, "Found 2 errors.", 1), (worked, "", 0))) == is_lesson


def test_once_the_code_is_fixed_another_form_of_the_check_teaches_nothing(project):
    runs = [("ruff check", "Found 2 errors.", 1), ("ruff check --fix", "", 0), ("uv run ruff check", "", 0)]
    assert lessons_after(project, *runs) == []


@pytest.mark.parametrize(
    ("failed", "worked", "is_lesson"),
    [
        ("pytest", "TZ=UTC pytest", True),
        ("pytest", "uv run pytest", True),
        ("python manage.py migrate", "python3 manage.py migrate", True),
        ("npm install", "npm install --legacy-peer-deps", True),
        ("npm test", "pnpm test", True),
        ("make build", "cd backend && make build", True),
        ("pytest", "pytest", False),
        ("pytest", "pytest -q 2>&1 | tail -5", False),
        ("pytest", "pytest tests/test_one.py", False),
        ("pytest", "ls", False),
        ("git push", "git status", False),
        ("grep foo a.py", "grep -i foo a.py", False),
    ],
)
def test_a_lesson_needs_a_command_that_worked_in_another_form(failed, worked, is_lesson):
    watch = CommandWatch("s", [])
    watch.failed(failed, "Exit code 1\nboom")
    assert (watch.worked(worked) is not None) == is_lesson
