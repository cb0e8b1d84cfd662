"""Nothing personal reaches a team or a remote unless it was sent by name."""

import re
import subprocess

import pytest

from memory_skills import MemskillsError
from memory_skills.store.layout import user_layout
from memory_skills.store.settings import save_settings
from tests.driver import Project, tell, texts
from tests.store.test_sync import machines, remote, settle  # noqa: F401
from tests.store.test_team import MONDAYS, PRIYA, QUAY, ann, bob, commit, exchange, id_of  # noqa: F401

# ruff: noqa: F811

RULE = "Never push to main."
PERSONAL = ["My salary is 91,000.", "My therapist is Dr Okonkwo.", "Dana is on sick leave.", "У меня мигрень."]


def staged(project):
    project.git("add", "--all")
    return project.git("diff", "--cached")


def objects_in(repository):
    dump = ["git", "cat-file", "--batch-all-objects", "--batch"]
    subprocess.run(["git", "gc", "-q", "--prune=now"], cwd=repository, check=True)
    return subprocess.run(dump, cwd=repository, capture_output=True, check=True).stdout.decode(errors="replace")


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


def test_a_projects_remote_gets_nothing_of_the_user_store(project, memory, remote):
    memory.add("I have had migraines since 2019.", "identity")
    project.run("init", "--user", "--host", "claude")
    save_settings(user_layout(), remote=remote)  # as an earlier release took it, unasked
    tell(memory, "I'm allergic to marzipan.")
    taste = memory.add("I prefer kebab names.", "preferences", scope="user")
    memory.update(taste.id, "In this repo we use camel names.")
    memory.forget(memory.search("migraines")[0].id, agent=True)
    assert "sync --user" in project.run("sync", remote).stderr
    sent = objects_in(remote)
    assert "camel" in sent and [word for word in ("migraines", "marzipan", "prefer kebab") if word in sent] == []
    assert project.json("sync") == {"project": {"url": remote, "received": 0, "sent": 0}}


def test_sync_shows_what_it_would_first_send_and_shuns_the_codes_remote(project, memory, remote):
    memory.add(PERSONAL[0])
    project.git("remote", "add", "origin", remote)
    assert "init --share" in project.run("sync", remote + "/", exits=1).stderr and objects_in(remote) == ""
    screen = project.at_a_terminal(["sync", "--project", remote], "y\n")
    assert screen.index("salary") < screen.index("Send these")


def test_a_purge_reaches_the_remote_and_the_other_machine(machines, remote):
    laptop, desktop = machines
    fact = laptop.memory.add("The Quillfeather deal closes in Rotterdam.")
    settle(laptop, desktop)
    desktop.memory.add(MONDAYS)
    laptop.memory.purge(fact)
    settle(laptop, desktop)
    assert laptop.files_holding("Quillfeather") == desktop.files_holding("Quillfeather") == []
    assert "quillfeather" not in objects_in(remote).lower()
    assert sorted(texts(laptop.memory)) == sorted(texts(desktop.memory)) == [MONDAYS, QUAY]


def test_undo_and_restore_travel_through_sync(machines):
    laptop, desktop = machines
    fact = laptop.memory.add(MONDAYS)
    settle(laptop, desktop)
    laptop.memory.undo()
    settle(laptop, desktop)
    assert texts(desktop.memory) == [QUAY]
    desktop.memory.restore(fact.id)
    settle(desktop, laptop)
    assert sorted(texts(laptop.memory)) == [MONDAYS, QUAY]


def test_a_remote_that_holds_a_whole_history_is_carried_on(tmp_path, remote):
    project = Project.create(tmp_path / "laptop")
    fact = project.init().add(QUAY)
    subprocess.run(
        ["git", "push", "-q", remote, "HEAD:refs/heads/memskills"], cwd=project.state / "history", check=True
    )
    project.memory.pin(fact)
    project.memory.sync(remote)
    other = Project.create(tmp_path / "desktop").init()
    other.sync(remote)
    assert [each.is_pinned for each in other.facts()] == [True]


def test_an_old_buffer_from_before_sharing_is_taken_out_of_the_teams_file(project, memory):
    memory.add(PERSONAL[0], "knowledge"), memory.add(QUAY)
    buffer = project.skill("knowledge").read_text()
    project.run("init", "--share", "--host", "claude")
    project.skill("knowledge").write_text(buffer)
    assert "salary" in project.run("list").stderr and "salary" not in staged(project) and QUAY in staged(project)


def test_an_old_buffer_over_a_teammates_line_is_told_and_restored(ann, bob):
    buffer = ann.skill("knowledge").read_text()
    fact = bob.memory.add(MONDAYS)
    exchange(bob, ann)
    ann.skill("knowledge").write_text(buffer)
    assert f"memskills restore {fact.id}" in ann.run("list").stderr
    ann.run("restore", fact.id)
    exchange(ann, bob)
    assert texts(ann.memory).count(MONDAYS) == texts(bob.memory).count(MONDAYS) == 1


def test_an_old_buffer_does_not_make_a_private_fact_public(project, memory):
    project.run("init", "--user", "--host", "claude")
    facts = memory.add(QUAY), memory.add(PRIYA)
    buffer = project.skill("knowledge").read_text()
    memory.share(facts[0], shared=False), memory.move(facts[1], scope="user")
    project.skill("knowledge").write_text(buffer)
    assert memory.to_share(["knowledge"]) == [] and sorted(texts(memory)) == [PRIYA, QUAY]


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


def test_a_purge_takes_the_same_sentence_from_another_machine(machines, remote):
    facts = [project.memory.add("Timur lives in Almaty.", "knowledge") for project in machines]
    machines[0].memory.purge(facts[0])
    settle(*machines, *machines)
    assert [project.files_holding(word) for project in machines for word in ("Almaty", "almaty")] == [[]] * 4
    assert "almaty" not in objects_in(remote).lower()


def test_a_move_on_one_machine_and_a_pin_on_another_both_hold(machines):
    laptop, desktop = (project.memory for project in machines)
    laptop.pin(laptop.facts()[0]), desktop.move(desktop.facts()[0], "lessons")
    settle(*machines)
    assert [(fact.is_pinned, fact.category) for fact in laptop.facts() + desktop.facts()] == [(True, "lessons")] * 2
