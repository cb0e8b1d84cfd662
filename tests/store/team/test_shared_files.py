"""Real clones that share their memory through a bare remote."""

import random
import subprocess

import pytest
from skills_ref import validate

from tests.driver import Project, context_of, tell, texts
from tests.store.team.clones import MONDAYS, PRIYA, QUAY, clone, commit, exchange, id_of


def test_only_consolidate_writes_and_one_fact_is_one_line_without_anything_personal(ann):
    commit(ann)
    for said in (
        MONDAYS,
        "I'm Ines, a data engineer.",
        "Never push to main.",
        "Remember that the dump is in /home/ines/dump.",
    ):
        ann.turn(said)
    ann.end_session()
    assert ann.git("status", "--porcelain") == "" and MONDAYS in context_of(ann.hook("SessionStart", "two"))
    ann.run("consolidate")
    assert ann.git("diff", "--numstat").split() == ["1", "0", ".agents/skills/memory-knowledge/SKILL.md"]
    assert ann.git("status", "--porcelain").count("\n") == 1 and len(texts(ann.memory)) == 5
    assert "Ines" in ann.skill("identity").read_text("utf-8") and "session" not in ann.git("diff")
    assert [validate(ann.skill(category).parent) for category in ("knowledge", "lessons")] == [[], []]
    assert MONDAYS in (ann.path / ".claude/skills/memory-knowledge/SKILL.md").read_text("utf-8")


def test_two_clones_learn_correct_and_forget_with_no_conflict(ann, bob):
    ann.memory.add(MONDAYS)
    ann.memory.add("Quay now runs on port 7200.")
    bob.memory.add("The kiln is called Smaug.")
    bob.memory.forget(id_of(bob, PRIYA))
    exchange(ann, bob, ann)
    for project in (ann, bob):
        assert sorted(texts(project.memory)) == [MONDAYS, "Quay now runs on port 7200.", "The kiln is called Smaug."]
        assert (
            texts(project.memory, status="superseded") == [QUAY]
            and "Priya" not in project.skill("knowledge").read_text()
        )


def test_two_different_corrections_go_to_review(ann, bob):
    ann.memory.add("Quay now runs on port 7200.")
    bob.memory.add("Quay now runs on port 7300.")
    exchange(ann, bob, ann)
    pending = {row["text"][-5:-1]: row["id"] for row in bob.json("review")}
    assert pending.keys() == {"7200", "7300"} and "7200" not in ann.memory.load("Which port does Quay use?").text
    bob.run("review", "--approve", pending["7200"])
    exchange(bob, ann)
    assert sorted(texts(ann.memory)) == [PRIYA, "Quay now runs on port 7200."] and ann.json("review") == []


@pytest.mark.parametrize("markers_are_committed", [False, True])
def test_a_merge_without_the_driver_loads_cleanly_and_is_healed(ann, bob, markers_are_committed):
    bob.git("config", "--remove-section", "merge.memskills")
    ann.memory.add(MONDAYS)
    bob.memory.add("The kiln is called Smaug.")
    bob.memory.forget(id_of(bob, PRIYA))
    exchange(ann)
    with pytest.raises(subprocess.CalledProcessError):
        exchange(bob)
    assert "<<<<<<<" in bob.skill("knowledge").read_text()
    if markers_are_committed:
        bob.git("commit", "-qam", "Merge")
    expected = [MONDAYS, QUAY, "The kiln is called Smaug."]
    assert sorted(texts(bob.memory)) == expected
    bob.run("consolidate")
    healed = bob.skill("knowledge").read_text()
    assert (
        "<<<" not in healed
        and "===" not in healed
        and "Priya" not in healed
        and all(map(healed.__contains__, expected))
    )


def test_a_switch_or_a_reset_neither_loses_nor_forgets(ann):
    commit(ann)
    ann.git("switch", "-qc", "feature")
    ann.memory.add(MONDAYS)
    commit(ann)
    for place in (["main"], ["--detach", "main~"], ["feature"], ["main"]):
        ann.git("switch", "-q", *place)
        assert sorted(texts(ann.memory)) == [MONDAYS, QUAY]
    ann.memory.add(PRIYA)
    for _ in range(2):
        ann.memory.consolidate()
        assert PRIYA in ann.git("diff") and MONDAYS not in ann.git("diff")
        ann.git("reset", "-q", "--hard")
    assert not any("Forget" in each.subject + each.body for each in ann.memory.log())


def test_a_line_that_a_teammate_deletes_by_hand_is_gone_for_its_author_too(ann, bob):
    lines = bob.skill("knowledge").read_text().splitlines(keepends=True)
    bob.skill("knowledge").write_text("".join(line for line in lines if "- Priya" not in line))
    bob.git("commit", "-qam", "Priya has left")
    bob.git("push", "-q")
    exchange(ann, ann)
    assert texts(ann.memory) == [QUAY] and "- Priya" not in ann.skill("knowledge").read_text()


def test_a_pull_that_overwrites_a_private_file_keeps_its_facts(ann):
    bob = clone(ann, "bob")
    tell(bob.memory, MONDAYS)
    exchange(ann)
    bob.git("pull", "-q")
    assert texts(bob.memory) == [MONDAYS]
    bob.run("init", "--share")
    assert sorted(texts(bob.memory)) == [MONDAYS, QUAY] and bob.git("status", "--porcelain") == ""


def test_share_all_tracks_the_person_too(ann):
    ann.memory.add("Never push to main.")
    ann.run("init", "--share-all")
    commit(ann)
    assert "Never push" in ann.git("show", "HEAD:.agents/skills/memory-preferences/SKILL.md")


@pytest.mark.parametrize("seed", [1, 2])
def test_three_clones_making_random_changes_end_with_the_same_facts(ann, seed):
    exchange(ann)
    team, chance = [ann, clone(ann, "bob", "--share"), clone(ann, "cyd", "--share")], random.Random(seed)
    added, retired = {QUAY}, set()
    for step in range(40):
        project, roll = chance.choice(team), chance.random()
        known = sorted(project.memory.facts(), key=lambda fact: fact.text)
        # Long enough that facts move to topic files along the way.
        text = f"Host node{step}x sits in rack {step}. " + f"Its {chance.choice(['fans', 'disks'])} are loud. " * 70
        if roll < 0.3:
            exchange(project)
        elif roll < 0.42 and known:
            retired.add(project.memory.forget(chance.choice(known).id).text)
        elif roll < 0.52 and known:
            retired.add((old := chance.choice(known)).text)
            added.add(project.memory.update(old.id, text).text)
        else:
            added.add(project.memory.add(text, "knowledge").text)
    exchange(*team, *team)
    held = [sorted(texts(each.memory) + texts(each.memory, status="pending")) for each in team]
    assert held == [sorted(added - retired)] * 3
    assert list(ann.skill("knowledge").parent.glob("references/[!s]*.md"))


def test_a_correction_on_a_branch_leaves_mains_files_alone(ann):
    commit(ann)
    ann.git("switch", "-qc", "feature")
    ann.memory.add("Quay now runs on port 7200.")
    commit(ann)
    ann.git("switch", "-q", "main")
    ann.memory.consolidate()
    assert ann.git("status", "--porcelain") == ""


@pytest.mark.parametrize("change", ["forget", "deep"])
def test_undo_brings_back_a_fact_that_the_tracked_files_have_retired(ann, bob, change):
    if change == "forget":
        bob.memory.forget(id_of(bob, PRIYA))
    else:
        bob.memory.add("Priya always owns the search frontend.", "knowledge")
    bob.memory.consolidate(deep=change == "deep")
    assert PRIYA not in texts(bob.memory)
    bob.memory.undo()
    exchange(bob, ann)
    assert PRIYA in texts(ann.memory)


def test_a_line_taken_out_before_the_commit_stays_private(ann):
    commit(ann)
    ann.memory.add(PRIYA)
    ann.memory.consolidate()
    ann.git("checkout", "--", ".agents")
    for _ in range(2):
        commit(ann)
        assert "Priya" not in ann.skill("knowledge").read_text() and PRIYA in texts(ann.memory)


def test_sharing_from_a_worktree_leaves_out_local_prose_and_merges(project, tmp_path):
    project.git("commit", "-qm", "Begin", "--allow-empty")
    with project.skill("knowledge").open("a") as file:
        file.write(f"My checkout is in /home/bob/work.\n\n- {QUAY}\n")
    project.git("worktree", "add", "-qb", "side", str(tmp_path / "side"))
    side = Project(tmp_path / "side")
    side.run("init", "--share", "--host", "claude")
    assert "git add" in side.run("consolidate").stderr
    commit(side)
    project.git("merge", "-q", "side")
    assert texts(project.memory) == [QUAY] and "/home/bob" not in project.git("show")


def test_a_fact_that_two_clones_moved_to_two_topics_survives_the_removal_of_one_line(ann, bob):
    for project, topic in ((ann, "people"), (bob, "search")):
        lines = project.skill("knowledge").read_text().splitlines(keepends=True)
        (project.skill("knowledge").parent / "references").mkdir()
        (project.skill("knowledge").parent / "references" / f"{topic}.md").write_text(lines.pop())
        project.skill("knowledge").write_text("".join(lines))
    exchange(ann, bob, ann, bob, ann)
    assert [sorted(texts(project.memory)) for project in (ann, bob)] == [[PRIYA, QUAY]] * 2
    assert ann.git("grep", "-l", "^- Priya").split() == [".agents/skills/memory-knowledge/references/people.md"]
