"""The skill files as people edit them."""

import pytest

from memory_skills import MemskillsError
from memory_skills.store.markdown import MarkdownFile
from tests.driver import ARKA, tell, texts

HEADER = '---\nname: memory-knowledge\ndescription: "Facts. Read before work on: nothing yet."\n---\n'
FACTS = ["Quay runs on port 7100.", "Oona owns the café ledger."]
CLEAN = f"{HEADER}- {FACTS[0]}\n- {FACTS[1]}\n"
AS_SAVED = {
    "bom": CLEAN.encode("utf-8-sig"),
    "crlf": CLEAN.replace("\n", "\r\n").encode(),
    "utf-16": CLEAN.replace("\n", "\r\n").encode("utf-16"),
    "utf-16 without a mark": CLEAN.encode("utf-16-le"),
    "cr": CLEAN.replace("\n", "\r").encode(),
    "pasted from a document": f"{HEADER}• {FACTS[0]}\n-\xa0{FACTS[1]}\n".encode(),
    "blank line before the front matter": f"\n{CLEAN}".replace("name:", "tags:\n- mine\nname:").encode(),
    "cp1252": CLEAN.encode("cp1252"),
    "other markers": f"{HEADER}* {FACTS[0]}\n+\t{FACTS[1]}  \n".encode(),
    "numbered": f"{HEADER}1. {FACTS[0]}\n2) {FACTS[1]}\n".encode(),
    "wrapped": f"{HEADER}- Quay runs\n  on port 7100.\n- Oona owns\nthe café ledger.\n".encode(),
    "no final newline": CLEAN.rstrip().encode(),
    "no front matter": CLEAN.removeprefix(HEADER).encode(),
    "prose, table, rule, comment and fence": (
        f"{HEADER}My notes.\n\n- {FACTS[0]}\nA paragraph.\n\n| a | b |\n|---|---|\n\n* * *\n<!--\n- hidden\n-->\n"
        f"```yaml\n- not: a fact\n```\n- {FACTS[1]}\n\nThe end.\n~~~\n- never closed"
    ).encode(),
}


@pytest.mark.parametrize("form", AS_SAVED)
def test_a_file_as_people_save_it_gives_the_same_facts_and_survives_a_rewrite(project, form):
    saved = AS_SAVED[form]
    project.skill("knowledge").write_bytes(saved)
    memory = project.memory
    assert sorted(texts(memory)) == sorted(FACTS)

    added = memory.add("Billing is written in Kotlin.", "knowledge")
    assert len(memory.facts()) == 3
    memory.forget(added.id)

    def body(data):
        return MarkdownFile(data).text.rpartition('."')[2].rstrip("\n")

    rewritten = project.skill("knowledge").read_bytes()
    assert body(rewritten) == body(saved) and rewritten[:8] == saved[:8]


def test_a_typed_bullet_is_loaded_by_the_very_next_prompt(project):
    with project.skill("lessons").open("a") as file:
        file.write("- The Zephyr tests need a running emulator.\n")
    assert "emulator" in project.prompt("Run the Zephyr tests")
    project.run("consolidate")
    assert "zephyr" in project.skill("lessons").read_text("utf-8").splitlines()[2]


def test_deleting_a_line_forgets_it_and_the_next_start_names_it(project):
    tell(project.memory, ARKA)
    path = project.skill("knowledge")
    path.write_text("".join(line for line in path.read_text().splitlines(True) if "Falcon" not in line))

    assert "Falcon" not in project.prompt("What is the Arka codename?")
    assert "Falcon" in project.hook("SessionStart", "two")["systemMessage"]
    project.wait_for_worker()
    project.run("undo")
    assert "Falcon" in project.prompt("What is the Arka codename?", "three")


def test_a_fact_moved_or_reworded_by_hand_keeps_its_id(project):
    fact = project.memory.add("Quay runs on port 7100.", "knowledge")
    project.skill("knowledge").write_text(HEADER)
    with project.skill("lessons").open("a") as file:
        file.write(fact.bullet.replace("7100", "7200") + "\n")
    assert [(f.id, f.category, f.text) for f in project.memory.facts()] == [
        (fact.id, "lessons", "Quay runs on port 7200.")
    ]
    assert "Forget" not in project.memory.log()[0].body


def test_a_line_cut_in_one_save_and_pasted_in_the_next_is_not_forgotten(project):
    memory = project.memory
    fact = memory.add(FACTS[0], "knowledge")
    project.skill("knowledge").write_text(HEADER)
    assert memory.facts() == []
    with project.skill("lessons").open("a") as file:
        file.write(fact.bullet + "\n")
    assert [(f.id, f.category) for f in memory.facts()] == [(fact.id, "lessons")]
    assert "Quay" not in (project.state / "history" / "forgotten.md").read_text()


def test_an_editor_that_saves_by_moving_the_file_aside_deletes_nothing(project):
    memory, path = project.memory, project.skill("knowledge")
    memory.add(FACTS[0], "knowledge")
    for typed in (FACTS[1], "Billing is written in Kotlin."):
        backup = path.replace(path.with_name("SKILL.md~"))
        assert FACTS[0] in texts(memory)
        path.write_text(f"{backup.read_text('utf-8')}- {typed}\n", "utf-8")
        path.with_name(".SKILL.md.swp").write_text("- Only in the swap file.\n")
        memory.facts()
    assert len(memory.facts()) == 3
    assert [commit.body.partition(":")[0] for commit in memory.log(2)] == ["Write", "Write"]


def test_an_edit_saved_while_the_file_is_being_rewritten_survives(project, monkeypatch):
    unsaved, to_bytes = [FACTS[1]], MarkdownFile.to_bytes

    def save_meanwhile(file):
        with project.skill("knowledge").open("a", encoding="utf-8") as saved:
            saved.write(f"- {unsaved.pop()}\n" if unsaved else "")
        return to_bytes(file)

    monkeypatch.setattr(MarkdownFile, "to_bytes", save_meanwhile)
    project.memory.add(FACTS[0], "knowledge")
    assert sorted(texts(project.memory)) == sorted(FACTS)


def test_a_copied_line_gets_an_id_of_its_own(project):
    fact = project.memory.add("Quay runs on port 7100.", "knowledge")
    with project.skill("knowledge").open("a") as file:
        file.write(fact.bullet.replace("Quay", "Dock") + "\n")
    (copy,) = [other for other in project.memory.facts() if other.id != fact.id]
    project.memory.forget(copy.id)
    assert project.memory.facts() == [fact]


def test_own_front_matter_survives_and_keywords_follow_the_facts(project):
    own = "# mine\nmetadata:\n  owner: 'no'   # keep\n"
    project.skill("knowledge").write_text(HEADER.replace("description", f"{own}description"))
    fact = project.memory.add("Quay runs on Kubernetes.", "knowledge")
    text = project.skill("knowledge").read_text()
    assert own in text and text.count("---") == 2 and "kubernetes, " in text
    project.memory.forget(fact.id)
    assert "kubernetes" not in project.skill("knowledge").read_text()


def test_broken_front_matter_is_left_alone_and_the_new_fact_is_kept(project):
    broken = CLEAN.replace("name:", "tags: [open\nname:")
    project.skill("knowledge").write_text(broken)
    assert "memory-knowledge" in project.run("add", "Billing is written in Kotlin.", "--category", "knowledge").stderr
    assert project.skill("knowledge").read_text() == broken
    assert len(project.memory.facts()) == 3
    with pytest.raises(MemskillsError, match="not valid YAML"):
        project.memory.forget(project.memory.search("Quay")[0].id)


def test_a_reworded_line_is_not_contradicted_by_the_turn_behind_it(project, memory):
    tell(memory, ARKA)
    project.skill("knowledge").write_text(project.skill("knowledge").read_text().replace("Timur owns", "Olga owns"))
    loaded = memory.load("Who owns Arka?").text
    assert "Olga" in loaded and "Timur" not in loaded
    memory.undo()
    assert "Timur" in memory.load("Who owns Arka?").text
    memory.undo()
    memory.purge(memory.search("Olga")[0])
    assert project.files_holding("Timur owns") == []
