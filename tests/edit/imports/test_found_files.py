"""The files that `import` finds below a project's top folder, and who is sent them."""

import json
from pathlib import Path

import pytest

from memory_skills.edit.imports.sources import loading_hosts
from memory_skills.store.locating import locate
from tests.documents import CANARY, GUIDE, write
from tests.driver import context_of
from tests.project.folders import folder, posix_only

WANTED = {"AGENTS.md", "api/AGENTS.md", "web/é app/AGENTS.md", "memory-bank/progress.md"}
OF_OTHERS = ["node_modules/a/AGENTS.md", "api/vendor/b/AGENTS.md", ".venv/c/AGENTS.md", "api/NOT-AGENTS.md"]


def found(project):
    return {Path(row["path"]).relative_to(project.path).as_posix() for row in project.json("import")}


def fill(project, names):
    for name in names:
        write(project, name, GUIDE)


def sent_to(project, host):
    payload = {"hook_event_name": "UserPromptSubmit", "session_id": host, "cwd": str(project.path), "prompt": CANARY}
    return context_of(json.loads(project.run("hook", host, stdin=json.dumps(payload)).stdout or "{}"))


def test_in_a_repository_what_is_ignored_or_vendored_is_passed_over(bare_project):
    fill(bare_project, [*WANTED, *OF_OTHERS, "build/AGENTS.md", "gone/AGENTS.md"])
    write(bare_project, ".gitignore", "build/\nmemory-bank/\n")
    bare_project.git("add", "api", "gone")
    (bare_project.path / "gone/AGENTS.md").unlink()
    assert found(bare_project) == WANTED
    assert "4 imported" in bare_project.run("import", "--all").stdout


def test_without_git_a_huge_folder_is_passed_over_too(tmp_path):
    project = folder(tmp_path / "plain")
    fill(project, [*WANTED, *OF_OTHERS, "samples/7/AGENTS.md"])
    folder(project.path / "samples", *(f"{number}.wav" for number in range(1_000)))
    assert found(project) == WANTED


@posix_only
def test_a_nested_link_to_another_file_is_not_offered(bare_project, tmp_path):
    fill(bare_project, ["api/AGENTS.md", tmp_path / "diary.md"])
    (folder(bare_project.path / "web").path / "AGENTS.md").symlink_to(tmp_path / "diary.md")
    assert found(bare_project) == {"api/AGENTS.md"}


@pytest.mark.parametrize("name", ["api/AGENTS.md", "memory-bank/progress.md"])
def test_it_is_sent_to_a_host_unless_that_includes_it_in_every_session(project, name):
    write(project, name, GUIDE)
    project.run("import", name)
    assert "45 minutes" in sent_to(project, "codex") and "45 minutes" in project.prompt(CANARY)
    write(project, "CLAUDE.md", f"@{name}\n")
    project.run("import", name)
    assert "45 minutes" not in sent_to(project, "claude")


@pytest.mark.parametrize(
    ("name", "header", "is_loaded"),
    [
        ("copilot-instructions.md", "", True),
        ("instructions/a.instructions.md", "", True),
        ("instructions/a.instructions.md", "---\napplyTo: '**'\n---\n", True),
        ("instructions/go/a.instructions.md", '---\napplyTo: "**/*.go"\n---\n', False),
    ],
)
def test_copilots_instructions_are_found_and_it_is_known_which_it_loads(project, name, header, is_loaded):
    path = write(project, f".github/{name}", header + GUIDE)
    assert found(project) == {f".github/{name}"}
    assert loading_hosts(locate(project.path)).get(path) == ("copilot" if is_loaded else None)
