"""Sub-bullets stay with their fact."""

NEVER = "Never deploy on Fridays."
NESTED = "- Logs go to Loki.\n- Deploys go out on Tuesdays.\n  - Holidays are skipped.\n    - Easter counts.\n"


def test_sub_bullets_move_with_their_fact_and_back(project, memory):
    project.type(NESTED)
    memory.move(memory.search("Tuesdays")[0], "lessons")
    assert project.skill("lessons").read_text().endswith("-->\n  - Holidays are skipped.\n    - Easter counts.\n")
    assert project.skill("knowledge").read_text().endswith("- Logs go to Loki.\n")
    moved = memory.log(1)[0]
    memory.add(NEVER)
    memory.undo(moved.id)
    assert project.skill("knowledge").read_text().endswith(NESTED)


def test_sub_bullets_of_a_forgotten_fact_are_not_adopted(project, memory):
    project.type(NESTED)
    memory.forget(memory.search("Tuesdays")[0])
    assert project.skill("knowledge").read_text().endswith("Loki.\n- Holidays are skipped.\n  - Easter counts.\n")


def test_sub_bullets_follow_their_fact_to_a_topic_file(project, memory):
    project.type(NESTED + "".join(f"- Host node{n}x sits in rack {n}. (2099-01-01)\n" for n in range(500)))
    memory.consolidate()
    files = project.skill("knowledge").parent.rglob("*.md")
    assert any(NESTED.partition("\n")[2] in path.read_text() for path in files if path.name != "SKILL.md")
