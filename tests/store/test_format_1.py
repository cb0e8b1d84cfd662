"""A memory in the first released format keeps opening."""

import json
import shutil

from tests.driver import DATA, Project, texts


def test_a_store_written_in_format_1_opens_whole(tmp_path):
    shutil.copytree(DATA / "format-1" / "skills", tmp_path / "old" / ".agents" / "skills")
    shutil.copytree(DATA / "format-1" / "state", tmp_path / "old" / ".memskills")
    (tmp_path / "old/.memskills/history/dot-git").rename(tmp_path / "old/.memskills/history/.git")
    project = Project(tmp_path / "old")
    expected = json.loads((DATA / "format-1" / "facts.json").read_bytes())

    found = {fact["id"]: fact for fact in project.json("list", "--status", "all")}
    assert all(fact.items() <= found[fact["id"]].items() for fact in expected) and len(found) == len(expected)
    assert project.memory.why(project.memory.search("Falcon")[0].id).sources
    assert project.memory.log()[-1].subject == "Create the memory"
    project.memory.consolidate()
    assert {"Priya owns the search indexer.", "Feature flags are kept in Flagsmith."} <= set(texts(project.memory))
    assert "Redis" not in project.memory.load("Is the session cache Redis?").text
