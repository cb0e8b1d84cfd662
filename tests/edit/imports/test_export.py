"""A memory leaves as one file and comes back whole."""

import json

import pytest

from memory_skills import Memory
from memory_skills.store.layout import user_layout
from memory_skills.store.locating import locate
from tests.documents import CANARY, GUIDE, write
from tests.driver import ARKA, RULE, Project, tell, texts

PROSE = "\n## Harbour\n\nRead this before a release.\n\n```sh\nmake harbour\n\nmake ship\n```\n"
TYPED = "- Crates are blue. (2026-01-02) <!-- abc12345 crates; my_field=7 -->\n  - Lids are red.\n"
PERSONAL = "I am allergic to penicillin."


@pytest.fixture
def full(project):
    memory = project.memory
    tell(memory, ARKA, "The Arka release moved to 2 December.")
    memory.pin(memory.add("Счета уходят по понедельникам.", "lessons"))
    memory.forget(memory.add("The kiln is in Tartu."))
    memory.add(RULE, agent=True)
    project.type(PROSE + TYPED)
    (project.skill("knowledge").parent / "references" / "boats.md").write_text("# Boats\n\nMine.\n\n- Boats float.\n")
    memory.import_files(write(project, "guide.md", GUIDE))
    memory.consolidate()
    return project


@pytest.fixture
def other(tmp_path):
    other = Project.create(tmp_path / "other")
    other.init()
    return other


def everything(project):
    layout = locate(project.path)
    names = [*layout.skill_files(), "pending.md", "forgotten.md"]
    return {name: layout.path(name).read_bytes() for name in names if layout.path(name).exists()}


def test_it_imports_whole_into_an_empty_memory_and_one_undo_reverts_it(full, other):
    empty = everything(other)
    other.run("import", write(other, "backup", full.run("export").stdout))
    assert everything(other) == everything(full)
    dated = [fact for fact in full.memory.facts(status="all") if not fact.is_undated]
    assert len(dated) > 4 and all(other.memory.why(fact.id) == full.memory.why(fact.id) for fact in dated)
    assert "45 minutes" in other.memory.load(CANARY).text
    other.memory.undo()
    assert everything(other) | {"forgotten.md": b""} == empty | {"forgotten.md": b""}
    other.run("import", "backup")
    assert everything(other) | {"forgotten.md": b""} == everything(full) | {"forgotten.md": b""}
    assert texts(other.memory, status="forgotten") == ["The kiln is in Tartu."]
    assert "45 minutes" in other.memory.load(CANARY).text


def test_it_joins_a_memory_that_has_facts_and_twice_changes_nothing(full, other):
    other.memory.add("Parcels leave at noon.")
    other.type("\n## Harbour\n\nOur own remark.\n\n## Later\n\nThe end.\n")
    export = write(other, "memory.json", full.memory.export())
    other.memory.import_files([export, write(other, "mem0.json", json.dumps([{"memory": "The van is green."}]))])
    assert set(texts(other.memory)) == {*texts(full.memory), "Parcels leave at noon.", "The van is green."}
    skill = other.skill("knowledge").read_text("utf-8")
    assert skill.index("Our own remark") < skill.index("make harbour\n\nmake ship") < skill.index("## Later")
    for project in (other, full):
        before = everything(project), project.memory.log(), (project.state / "sources.jsonl").read_bytes()
        assert project.memory.import_files(export)[0].status == "unchanged"
        assert (everything(project), project.memory.log(), (project.state / "sources.jsonl").read_bytes()) == before


def test_an_old_export_undoes_nothing_and_a_newer_one_brings_its_corrections(project, other):
    memory = project.memory
    port, kiln, van = map(memory.add, ["The port is 80.", "The kiln is in Tartu.", "Timur drives the Zastava."])
    other.memory.import_files(old := write(other, "old.json", memory.export()))
    memory.update(port, "The port is 90.")
    memory.forget(kiln)
    memory.purge(van)
    assert memory.import_files(old)[0].status == "unchanged" and texts(memory) == ["The port is 90."]
    other.memory.import_files(write(other, "new.json", memory.export()))
    assert set(texts(other.memory)) - {van.text} == {"The port is 90."}


@pytest.mark.parametrize("command", [("export", "--user"), ("list", "--status", "all", "--json")])
def test_the_user_store_travels_only_by_name_and_keeps_its_scope(project, other, monkeypatch, tmp_path, command):
    Memory.init(user_layout().root.mkdir(parents=True) or user_layout().root)
    project.memory.add(PERSONAL, scope="user")
    plain = project.run("export")
    assert "penicillin" not in plain.stdout and "1 fact of your user store" in plain.stderr
    file = write(other, "memory.json", project.run(*command).stdout)
    monkeypatch.setenv("MEMSKILLS_HOME", str(tmp_path / "another machine"))
    assert "1 fact in your user store" in other.run("import", file).stdout
    assert [(fact.text, fact.scope) for fact in other.memory.facts()] == [(PERSONAL, "user")]
    assert b"penicillin" not in b"".join(everything(other).values()) + other.memory.export()
    other.memory.undo()
    assert texts(other.memory) == []


def test_a_teams_facts_are_in_it_as_they_count_here(project, other):
    for text in ("The ledger listens on port 7410.", "The queue is RabbitMQ.", "The cache is Redis."):
        project.memory.add(text, "knowledge")
    project.run("init", "--share", "--host", "claude")
    project.git("add", "-A")
    project.git("commit", "-m", "Share")
    lines = project.skill("knowledge").read_text("utf-8").replace("7410", "7411").splitlines(keepends=True)
    project.skill("knowledge").write_text("".join(line for line in lines if "queue is" not in line) + PROSE + TYPED)
    project.git("commit", "-am", "A teammate's edits")
    other.memory.import_files(write(other, "memory.json", project.memory.export()))
    assert sorted(texts(other.memory)) == sorted(texts(project.memory)) and len(texts(other.memory)) == 4
    assert "make harbour" in other.skill("knowledge").read_text("utf-8")


def test_an_unchanged_fact_does_not_hide_a_new_one_in_its_list(project, other):
    project.type("\nOur boats:\n- Ada is red.\n")
    other.memory.import_files(write(other, "a.json", project.memory.export()))
    project.type("- Bea is blue.\n")
    other.memory.import_files(write(other, "b.json", project.memory.export()))
    assert other.skill("knowledge").read_text("utf-8").endswith("Our boats:\n- Ada is red.\n- Bea is blue.\n")


def test_a_listing_says_what_it_lacks(full, other):
    listing = write(other, "list.json", full.run("list", "--status", "all", "--json").stdout)
    assert "lacks documents" in other.run("import", listing).stdout
    assert other.memory.why("abc12345").fact.unknown_fields == (("my_field", "7"),)


@pytest.mark.parametrize(
    "damage",
    [
        {"project": {"../../x.md": "- a"}},
        {"project": {"pending.md": 1}},
        {"project": []},
        {"sources": [1]},
        {"memskills_export": 2},
    ],
)
def test_a_damaged_export_is_refused_whole(full, other, damage):
    export = json.dumps(json.loads(full.memory.export()) | damage)
    assert "export" in other.run("import", write(other, "m.json", export), exits=1).stderr and not texts(other.memory)
