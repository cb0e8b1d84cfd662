"""A program written against a release keeps working. `data/public.json` may only grow."""

import json
import subprocess

import pytest

import memory_skills
from memory_skills import Memory, MemskillsError
from tests.driver import DATA, message
from tests.surface import calls, flags

RELEASED = json.loads((DATA / "public.json").read_text("utf-8"))
QUAY = "Quay runs on port 7100."


def test_released_names_and_flags_still_exist():
    assert all(getattr(memory_skills, name) for name in RELEASED["names"])
    for command, released in RELEASED["flags"].items():
        assert set(released.split()) <= set(flags()[command]), command


@pytest.mark.parametrize("name", RELEASED["calls"])
def test_a_released_call_takes_the_same_arguments(name):
    released, now = RELEASED["calls"][name].split(), calls()[name]
    positional = released[: released.index("*")] if "*" in released else released
    assert now[: len(positional)] == positional and set(released) <= set(now)
    assert [part for part in now if part not in released and "=" not in part and part != "*"] == []


def test_results_have_their_released_fields(project, memory, tmp_path):
    subprocess.run(["git", "init", "-q", "--bare", tmp_path / "remote"], check=True)
    (tmp_path / "notes.md").write_text("# Notes\n\nInvoices are sent on Mondays.\n")
    fact = memory.add(QUAY)
    results = {
        "Memory": memory,
        "Fact": fact,
        "record": memory.record([message("Priya owns the indexer.")]),
        "past_turns": memory.past_turns(),
        "import_files": memory.import_files(tmp_path / "notes.md")[0],
        "consolidate": memory.consolidate(),
        "Context": memory.brief(),
        "reason": memory.brief().reasons[0],
        "browse": memory.browse(),
        "why": memory.why(fact),
        "source": memory.why(fact).sources[0],
        "log": memory.log()[0],
        "queue": memory.queue(),
        "status": memory.status(),
        "doctor": memory.doctor(),
        "sync": memory.sync(str(tmp_path / "remote")),
        "purge": memory.purge(memory.forget(fact)),
    }
    for name, fields in RELEASED["fields"].items():
        assert [field for field in fields.split() if not hasattr(results[name], field)] == [], name
    assert set(RELEASED["fields"]["Fact"].split()) <= project.json("list")[0].keys()


def test_a_lone_path_tag_or_fact_is_not_taken_apart(project, memory, monkeypatch):
    monkeypatch.chdir(project.path)
    for name in ("notes.md", "diary.md"):
        (project.path / name).write_text("# Notes\n\nInvoices are sent on Mondays.\n")
    assert [outcome.path for outcome in memory.import_files("notes.md")] == [str(project.path / "notes.md")]
    fact = memory.add(QUAY, tags="network")
    assert fact.tags == ("network",) and memory.facts(as_of=fact.date) == [fact]
    rules = [memory.add(f"Always run the {tool} first.", agent=True) for tool in ("linter", "formatter")]
    with pytest.raises(MemskillsError, match=r"\.fact"):
        memory.approve(memory.pending())
    assert [memory.approve(rules[0])[0].status, memory.reject([rules[1].id])[0].status] == ["active", "forgotten"]


def test_nothing_is_created_by_a_dry_run_or_in_a_mistyped_folder(bare_project):
    bare_project.run("ingest", "--past", "--dry-run")
    with pytest.raises(MemskillsError, match="not a folder"):
        Memory.open(bare_project.path / "typo", create=True)
    assert [path.name for path in bare_project.path.iterdir()] == [".git"] and not bare_project.state.exists()
