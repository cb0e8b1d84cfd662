import pytest

from memory_skills import Memory
from memory_skills.store.layout import user_layout
from tests.driver import ARKA, Project, tell, texts

WHO = "I'm Ines Valadares, a data engineer."
TABS = "I always prefer tabs for indentation."
ONLY_HERE = [
    ARKA,
    "Always run the tests with make check.",
    "In this repo, never touch the vendor folder.",
    "Always start commit subjects with the ticket, like FRT-412.",
]


@pytest.fixture
def other(project, tmp_path):
    project.run("init", "--user", "--host", "claude")
    other = Project.create(tmp_path / "other")
    other.init()
    return other


def test_the_person_follows_into_every_project_and_the_project_does_not(project, other):
    tell(project.memory, WHO, TABS, *ONLY_HERE)
    assert sorted(texts(other.memory)) == sorted([WHO, TABS]) and "Valadares" in other.memory.brief().text
    assert {row["text"] for row in project.json("list") if row["scope"] == "user"} == {WHO, TABS}
    history = " ".join(commit.body + commit.patch for commit in Memory.open(user_layout().root).log(patch=True))
    assert "Falcon" not in history and "vendor" not in history and "Valadares" in history

    project.memory.undo()
    assert texts(project.memory) == texts(other.memory) == []
    project.memory.undo()
    assert sorted(texts(other.memory)) == sorted([WHO, TABS])


def test_on_a_conflict_the_project_wins_and_only_there(project, other):
    tell(project.memory, TABS)
    tell(other.memory, "In this project always indent with spaces.", day=2)
    for text in (other.memory.brief().text, other.memory.load("How do I want code indented?").text):
        assert "spaces" in text and "tabs" not in text
    assert "tabs" in project.memory.brief().text and "spaces" not in project.memory.brief().text


def test_a_general_correction_and_forgetting_reach_every_project(project, other):
    tell(project.memory, "I prefer tabs.", WHO)
    tell(other.memory, "I have switched to spaces.", day=2)
    assert set(texts(project.memory)) == set(texts(other.memory)) == {"I have switched to spaces.", WHO}
    other.run("forget", other.memory.search("Valadares")[0].id, "--purge")
    assert WHO not in texts(project.memory)
    assert not any(b"Valadares" in path.read_bytes() for path in user_layout().root.rglob("*.md"))


def test_a_fact_moves_between_scopes_and_categories_with_its_id(project, other):
    fact = project.memory.add("The office printer is named Gutenborg.")
    moved = project.json("move", fact.id, "--scope", "user", "--category", "identity")
    assert (moved["id"], moved["scope"]) == (fact.id, "user") and texts(other.memory, category="identity") == [
        fact.text
    ]
    other.run("move", fact.id, "--scope", "project")
    assert texts(project.memory) == [] and [each.scope for each in other.memory.facts()] == ["project"]


def test_init_user_takes_along_what_the_project_knows_of_the_person(project):
    tell(project.memory, WHO, ARKA)
    assert "init --user" in project.run("move", project.memory.facts()[0].id, "--scope", "user", exits=1).stderr
    assert "Moved 1 fact" in project.run("init", "--user", "--host", "claude").stdout
    assert "Valadares" not in project.skill("identity").read_text("utf-8") and WHO in texts(project.memory)
