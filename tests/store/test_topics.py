import random

import pytest
from skills_ref import validate

from tests.driver import texts

THINGS = "invoice kiln warehouse firmware payroll glacier telescope orchard".split()


def paste(project, text):
    with project.skill("knowledge").open("a", encoding="utf-8") as file:
        file.write(text)


def bullets(count, start=0):
    chance = random.Random(start)
    return [
        f"The {chance.choice(THINGS)} number {n} weighs {chance.randrange(999)} kg."
        for n in range(start, start + count)
    ]


def files(project):
    return {path.name: path.read_text("utf-8") for path in project.skill("knowledge").parent.rglob("*.md")}


def assert_within_limits(project):
    found = files(project)
    assert found["SKILL.md"].count("\n") < 500 and len(found["SKILL.md"].encode()) < 16_000
    assert all(text.count("\n") < 2000 and len(text.encode()) < 50_000 for text in found.values())
    assert validate(project.skill("knowledge").parent) == []


@pytest.mark.parametrize("heading", ["", "## Weights\n"])
def test_10000_pasted_bullets_are_all_still_facts_in_files_within_the_limits(project, heading):
    paste(project, heading + "".join(f"- {text}\n" for text in bullets(10_000)))
    project.memory.consolidate()
    assert sorted(texts(project.memory)) == sorted(bullets(10_000))
    assert_within_limits(project)
    found = files(project)
    listed = found["SKILL.md"] + found.get("topic-index.md", "")
    assert all(f"[{name}]" in listed for name in found.keys() - {"SKILL.md"})


def test_topics_are_named_for_what_they_hold_and_stay_put(project):
    paste(project, "".join(f"- {text}\n" for text in bullets(600)))
    project.memory.consolidate()
    before = files(project)
    assert before.keys() == {"SKILL.md", *(f"{thing}.md" for thing in THINGS)}
    assert "kiln" in before["SKILL.md"].split("---")[1] and "(references/kiln.md)" in before["SKILL.md"]
    project.memory.consolidate()
    assert files(project) == before
    paste(project, "".join(f"- {text}\n" for text in bullets(400, start=600)))
    project.memory.consolidate()
    after = files(project)
    assert after.keys() == before.keys() and all(
        after[f"{name}.md"].startswith(before[f"{name}.md"]) for name in THINGS
    )
    project.memory.forget(project.memory.search("kiln")[0].id)
    assert len(project.memory.facts()) == 999


def test_a_section_moves_whole_and_a_persons_topic_is_respected(project):
    mine = project.skill("knowledge").parent / "references" / "orchard.md"
    mine.parent.mkdir()
    mine.write_text(own := "# My trees\n\nWhat grows where.\n\n- Pears grow by the gate.\n")
    section = "## Release train\n\nRead this first.\n\n```sh\n## not a heading\n```\n" + "".join(
        f"- Wagon {n} leaves at dawn.\n" for n in range(300)
    )
    paste(project, "".join(f"- {text}\n" for text in bullets(400)) + f"\n{section}")
    project.memory.consolidate()
    found = files(project)
    assert section in found["release-train.md"] and found["orchard.md"].startswith(own)
    assert "What grows where." in found["SKILL.md"] and len(project.memory.facts()) == 701
    assert_within_limits(project)


def test_a_long_history_of_corrections_is_split_and_stays_superseded(project):
    path = project.skill("knowledge").parent / "references" / "superseded.md"
    path.parent.mkdir()
    path.write_text("# Old\n\n" + "".join(f"- {text} (2025-01-01, superseded 2025-02-01)\n" for text in bullets(2500)))
    project.memory.consolidate()
    assert project.memory.facts() == [] and len(project.memory.facts(status="superseded")) == 2500
    assert_within_limits(project)
