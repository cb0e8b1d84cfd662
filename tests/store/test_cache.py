"""The private state: what is in cache/ can go, and what an earlier release left loose is gathered there."""

import fnmatch
import json
import re
import shutil
from concurrent.futures import ThreadPoolExecutor

from memory_skills.store.cache import editing_entry, read_entry
from memory_skills.store.locating import locate
from tests.driver import ARKA, CHECKOUT, RULE, context_of, pending, tell, texts


def use_everything(project, tmp_path):
    memory = project.memory
    project.run("init", "--host", "claude", "--share")
    project.hook("SessionStart")
    project.turn(f"Remember this: {ARKA}")
    project.end_session()
    (project.path / "notes.md").write_text("# Notes\n\nInvoices are sent on Mondays.\n")
    memory.import_files(project.path / "notes.md")
    project.hook("PostToolUse", tool_name="Read", tool_input={"file_path": str(project.path / "notes.md")})
    memory.add(RULE, agent=True)
    memory.purge(memory.add("The vault code word is heron."))
    memory.pause()
    memory.resume()
    memory.consolidate()
    project.git("init", "-q", "--bare", str(tmp_path / "remote"))
    memory.sync(str(tmp_path / "remote"))
    project.prompt("What is the Arka codename?", session="two")
    project.run("uninstall", "--project")
    project.wait_for_worker()


def test_the_manual_lists_every_private_file(project, tmp_path):
    use_everything(project, tmp_path)
    manual = (CHECKOUT / "docs" / "file-format.md").read_text("utf-8").partition("## Private state")[2]
    listed = {name.rstrip("/") for name in re.findall(r"`([^`]+)`", " ".join(re.findall(r"(?m)^\|[^|]*", manual)))}
    names = [path.name for folder in (project.state, project.cache) for path in folder.iterdir()]
    assert len(names) > 20
    assert [name for name in names if not any(fnmatch.fnmatch(name, pattern) for pattern in listed)] == []


def test_deleting_the_cache_loses_nothing_even_while_the_memory_is_open(project, memory):
    tell(memory, ARKA)
    memory.add(RULE, agent=True)
    facts, commits = texts(memory), len(memory.log())
    shutil.rmtree(project.cache)
    assert facts and texts(memory) == facts and pending(memory) == [RULE] and len(memory.log()) == commits
    shutil.rmtree(project.cache)
    assert "Falcon" in project.prompt("What is the Arka codename?")
    project.end_session()
    assert memory.status().problems == []


def test_what_an_earlier_release_left_loose_is_gathered(project, memory):
    tell(memory, ARKA)
    assert "Falcon" in project.prompt("What is the Arka codename?")
    project.end_session()
    (project.cache / "sessions").rename(project.state / "sessions")
    shutil.rmtree(project.cache)
    recap = ["old", "main", "2026-03-02T09:00:00+00:00", [["goal", "user", "2026-03-02T09:00:00+00:00", "Port kiosk"]]]
    (project.state / "recaps.json").write_text(json.dumps({"recaps": [recap]}))
    (project.state / "usage.json").write_text(json.dumps({"days": {"2026-03-02": {"calls": 7}}}))
    (project.state / "index-2.sqlite").write_text(ARKA)
    assert "Falcon" not in project.prompt("What is the Arka codename?")  # this session has had it
    assert "Port kiosk" in context_of(project.hook("SessionStart", session="two"))
    project.end_session()
    assert memory.status().calls_by_day == {"2026-03-02": 7}
    assert not {"sessions", "recaps.json", "usage.json", "index-2.sqlite"} & {p.name for p in project.state.iterdir()}


def test_writers_of_the_bookkeeping_do_not_undo_each_other(project):
    layout = locate(project.path)

    def count(name):
        for _ in range(25):
            with editing_entry(layout, name) as entry:
                entry["count"] = entry.get("count", 0) + 1

    with ThreadPoolExecutor() as pool:
        list(pool.map(count, ["one", "one", "other"]))
    assert [read_entry(layout, name)["count"] for name in ("one", "other")] == [50, 25]
