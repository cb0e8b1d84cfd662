"""Bad usage, a missing memory, and one of a newer format."""

import pytest

from memory_skills import Memory, MemskillsError, __version__
from tests.driver import ARKA, tell


def test_version_and_usage_errors(bare_project):
    assert __version__ in bare_project.run("--version").stdout
    assert "knowledge" in bare_project.run("add", "x", "--category", "gossip", exits=2).stderr
    assert "memskills init" in bare_project.run("status", exits=1).stderr
    bare_project.init()
    assert "No fact has the id" in bare_project.run("why", "nope", exits=1).stderr


def test_open_only_opens(bare_project):
    with pytest.raises(MemskillsError, match="memskills init"):
        Memory.open(bare_project.path)


def test_a_newer_format_is_refused_and_left_untouched(project):
    tell(project.memory, ARKA)
    (project.state / "format").write_text("2\n")
    before = {path: path.read_bytes() for path in project.path.rglob("*") if path.is_file()}
    for command in (["list"], ["add", "A fact."], ["init"]):
        assert "Upgrade memskills" in project.run(*command, exits=1).stderr
    assert "Upgrade memskills" in project.hook("SessionStart")["systemMessage"]
    project.turn("Priya owns the search indexer.")
    assert {path: path.read_bytes() for path in project.path.rglob("*") if path.is_file()} == before
