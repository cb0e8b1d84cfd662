"""The manual against the product: every command is in it, its links lead somewhere, and its examples run."""

import re
import shlex
import subprocess
import sys

import pytest

from memory_skills.apps.cli import cli
from memory_skills.store.bullets import FIELDS
from tests.driver import CHECKOUT, tell, texts
from tests.surface import calls

PAGES = [CHECKOUT / "README.md", CHECKOUT / "examples" / "README.md", *sorted(CHECKOUT.glob("docs/*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(CHECKOUT)))


def read(name):
    return (CHECKOUT / name).read_text("utf-8")


def blocks(name, language):
    return re.findall(rf"(?s)```{language}\n(.*?)```", read(name))


def example_of(name):
    return shlex.split(re.search(rf"Example:\n.*memskills ({name}[^>\n]*)", cli.commands[name].help)[1])


@pytest.mark.parametrize("name", sorted(cli.commands))
def test_every_command_has_an_example_and_is_in_the_manual(name):
    assert example_of(name)[0] == name
    row = re.search(rf"(?m)^\| `{name}\b.*", read("docs/commands.md"))
    options = cli.commands[name].params
    flags = [flag for option in options for flag in option.opts if flag.startswith("--") and flag != "--json"]
    assert row and [flag for flag in flags if flag not in row[0]] == []


def test_the_examples_in_the_help_run(project):
    # These serve until they are stopped, or name a file, a remote or a program that is the reader's own.
    elsewhere = {"mcp", "watch", "ui", "sync", "merge-driver", "ingest", "import", "init", "demo", "doctor"}
    project.run("init", "--user", "--host", "claude")
    for number, name in enumerate(sorted(cli.commands.keys() - elsewhere)):
        project.memory.resume()
        fact = project.memory.add(f"Relay {number} listens on port {9000 + number}.")
        if name == "restore":
            project.memory.forget(fact)
        project.run(*(fact.id if word == "k3f9a2x7" else word for word in example_of(name)))


@each_page
def test_every_command_and_flag_that_a_page_names_exists(page):
    code = "\n".join(blocks(page, "sh") + re.findall(r"`([^`\n]+)`", read(page)))
    for name, rest in re.findall(r"(?m)^memskills ([a-z-]+)([^#\n|&]*)", code):
        known = {flag for option in cli.commands[name].params for flag in option.opts}
        assert set(re.findall(r"--[a-z-]+", rest)) <= known, f"memskills {name}{rest}"


@each_page
def test_every_link_leads_to_a_file_and_a_heading(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", read(page)):
        file = page.parent / target if target else page
        assert file.exists(), target
        headings = re.findall(r"(?m)^#+ (.*)", read(file)) if anchor else [""]
        assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


def test_the_file_format_has_every_field_of_a_bullet():
    page = (CHECKOUT / "docs" / "file-format.md").read_text("utf-8")
    not_in_the_comment = {"aside", "source", "heading"}
    assert [key for key in FIELDS.keys() - not_in_the_comment if f"| `{key}` |" not in page] == []


def test_the_readme_lists_every_page():
    assert [page.name for page in PAGES[2:] if f"(docs/{page.name})" not in read("README.md")] == []


def test_the_library_page_has_every_call_as_it_is():
    manual = read("docs/library.md")
    assert [name for name, parts in calls().items() if f"{name}({', '.join(parts)})`" not in manual] == []


def test_the_readme_shows_the_file_that_is_really_written_and_its_commands_run(project):
    def without_ids_and_dates(text):
        return re.sub(r" \(\d{4}-.*", "", text)

    tell(project.memory, re.search(r'Say "(.*?)"', read("README.md"))[1])
    shown = blocks("README.md", "markdown")[0]
    assert without_ids_and_dates(project.skill("knowledge").read_text("utf-8")) == without_ids_and_dates(shown)
    project.run("init", "--host", "claude")
    commands = re.findall(r"`memskills ([^`]*)`", read("README.md").partition("| To |")[2].partition("\n\n")[0])
    outputs = [project.run(*shlex.split(command)).stdout for command in commands]
    assert "Timur" in outputs[0] and "It replaces" in outputs[1]


def test_the_library_example_runs(project, monkeypatch, capsys):
    monkeypatch.chdir(project.path)
    exec(blocks("docs/library.md", "python")[0], {})
    assert "goose" in capsys.readouterr().out and texts(project.memory)


def test_the_chat_agent_remembers_from_one_run_to_the_next(server, tmp_path, monkeypatch):
    monkeypatch.setenv("OPENAI_API_BASE", f"{server.url}/v1")
    monkeypatch.setenv("OPENAI_API_KEY", "dummy")
    command = [sys.executable, CHECKOUT / "examples" / "chat_agent.py", "openai/scripted", tmp_path]
    for prompt in re.findall(r'echo "(.*?)"', read("examples/README.md")):
        server.requests.clear()
        assert subprocess.run(command, input=prompt, capture_output=True, text=True, check=True).stdout == "OK.\n"
    assert "goose" not in prompt and "goose" in server.requests[0]["messages"][-1]["content"]
