"""Nothing personal reaches a team unless it was shared by name."""

import re

import pytest

from memory_skills import MemskillsError
from tests.driver import texts
from tests.store.team.clones import PERSONAL, PRIYA, QUAY, commit, exchange, id_of, staged

RULE = "Never push to main."


def test_the_first_share_holds_only_current_facts_about_the_project(project, memory):
    for text in (*PERSONAL, "The launch is on 3 November.", "The launch moved to 14 November."):
        memory.add(text, "knowledge")
    project.type("\nA private thought.\n")
    project.skill("knowledge").with_name("SKILL.md~").write_text(PERSONAL[0])
    assert "14 November" in project.run("init", "--share", "--host", "claude").stdout
    shared = staged(project).lower()
    assert "14 november" in shared
    assert [word for word in ("salary", "okonkwo", "sick", "мигрень", " 3 november", "thought") if word in shared] == []
    assert len(texts(memory)) == 5 and project.files_holding("A private thought.")


@pytest.mark.parametrize(("keys", "shared"), [("y\n", [QUAY, PRIYA]), ("9\n2\n", [QUAY]), ("n\n", [])])
def test_a_person_at_a_terminal_sees_the_list_first(project, memory, keys, shared):
    memory.add(QUAY), memory.add(PRIYA)
    screen = project.at_a_terminal(["init", "--share", "--host", "claude", "--model", "offline"], keys)
    assert screen.index(PRIYA) < screen.index("Share these?")
    memory.consolidate()
    assert [text for text in (QUAY, PRIYA) if text in staged(project)] == shared and len(texts(memory)) == 2


def test_consolidate_at_a_terminal_asks_too(ann):
    ann.memory.add(PRIYA)
    assert PRIYA in ann.at_a_terminal(["consolidate"], "n\n") and PRIYA not in staged(ann)


def test_a_rule_is_shared_singly_and_its_folder_stays_private(ann, bob):
    ann.memory.add("Always answer in Spanish.")
    ann.run("share", ann.memory.add(RULE).id)
    exchange(ann, bob)
    assert texts(bob.memory, category="preferences") == [RULE] and "preferences" not in ann.git("ls-files")
    bob.memory.update(id_of(bob, RULE), "Never push to main or release.")
    exchange(bob, ann)
    assert "Never push to main or release." in texts(ann.memory, category="preferences") and RULE not in texts(
        ann.memory
    )


def test_a_fact_is_taken_back_from_the_team_and_shared_again(ann, bob):
    ann.run("share", "--off", id_of(ann, PRIYA))
    exchange(ann, bob, ann)
    assert texts(bob.memory) == [QUAY] and PRIYA in texts(ann.memory)
    corrected = ann.memory.update(id_of(ann, PRIYA), "Tomas owns the search frontend.")
    exchange(ann, bob)
    assert texts(bob.memory, status="all") == [QUAY] and not ann.memory.is_shared(corrected)
    ann.memory.share(corrected)
    exchange(ann, bob)
    assert corrected.text in texts(bob.memory)


def test_a_version_that_the_team_never_had_stays_private(ann, bob):
    ann.memory.add("Quay now runs on port 7200."), ann.memory.add("Quay now runs on port 7300.")
    exchange(ann, bob)
    assert "port 7200" not in ann.git("log", "-p") and len(bob.memory.why(bob.memory.search("7300")[0]).chain) == 2


def test_a_shared_fact_is_pinned_retagged_and_moved_in_place(ann, bob):
    key = id_of(bob, PRIYA)
    bob.memory.pin(key), bob.memory.update(key, PRIYA, tags=["owner"])
    assert bob.git("status", "--porcelain") == "" and bob.memory.why(key).fact.is_pinned
    bob.memory.consolidate()
    assert bob.git("diff", "--numstat").split()[:2] == ["1", "1"]
    with pytest.raises(MemskillsError, match="shared files by now"):
        bob.memory.undo()
    bob.memory.move(key, "lessons")
    exchange(bob, ann)
    fact = ann.memory.why(key).fact
    assert (fact.is_pinned, fact.tags, fact.category) == (True, ("owner",), "lessons")
    ann.memory.pin(key, pinned=False)
    exchange(ann, bob, ann)
    assert not bob.memory.why(key).fact.is_pinned and texts(bob.memory, status="superseded") == []


@pytest.mark.parametrize("is_published", [False, True])
def test_a_shared_fact_that_was_forgotten_is_restored_for_all(ann, bob, is_published):
    bob.memory.forget(key := id_of(bob, PRIYA))
    is_published and exchange(bob, ann)
    bob.memory.restore(key)
    exchange(bob, ann, bob)
    assert sorted(texts(ann.memory)) == sorted(texts(bob.memory)) == [PRIYA, QUAY]


def test_sub_bullets_stay_private_or_go_with_their_bullet(project, memory):
    rules = "- Never do these in production:\n  - Run the seed script.\n    - Not even once.\n  - Drop a table.\n"
    project.type(f"- My medical situation:\n  - Take 50mg every morning.\n{rules}- {QUAY}\n\n## Salaries\n- Ana: 120\n")
    assert "Never do these in production: Run the seed" in memory.load("Can we run the seed script?").text
    project.run("init", "--share", "--host", "claude")
    assert re.sub(r" <!--.*", "", project.skill("knowledge").read_text()).endswith(f"\n\n{rules}- {QUAY}\n")
    commit(project)
    memory.move(memory.search("never do these in production")[0], "lessons")
    memory.consolidate()
    assert re.sub(r"(?: \(2\S+)? <!--.*", "", project.skill("lessons").read_text()).endswith(rules)
