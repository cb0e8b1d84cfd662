"""One person's machines keep the same memory through a remote, which gets only what was sent by name."""

import random
import subprocess
import time

from memory_skills.store.files import signature
from memory_skills.store.layout import user_layout
from memory_skills.store.settings import save_settings
from tests.driver import MEMSKILLS, Project, message, tell, texts, wait_until
from tests.store.team.clones import MONDAYS, PERSONAL, QUAY, objects_in, settle


def test_both_machines_keep_what_either_learned_corrected_and_forgot(machines, remote):
    laptop, desktop = machines
    tell(laptop.memory, "Invoices are sent on Mondays.", "Grep for the word xylophone.")
    laptop.memory.add("Quay now runs on port 7200.")
    laptop.memory.record([message("Remember that the kiln is called Smaug.")])
    doomed = desktop.memory.add("Priya owns the search frontend.")
    with desktop.skill("knowledge").open("a") as file:
        file.write("\nSome prose of mine.\n")
    settle(laptop, desktop)
    laptop.memory.forget(doomed.id)
    settle(laptop, desktop)
    for project in machines:
        assert sorted(texts(project.memory)) == ["Invoices are sent on Mondays.", "Quay now runs on port 7200."]
        assert "Some prose of mine." in project.skill("knowledge").read_text("utf-8")
        assert project.json("sync")["project"] == {"url": remote, "received": 0, "sent": 0}
    sent = subprocess.run(["git", "cat-file", "--batch-all-objects", "--batch"], cwd=remote, capture_output=True).stdout
    assert b"Mondays" in sent and b"xylophone" not in sent and b"Smaug" not in sent


def test_two_corrections_of_one_fact_go_to_review(machines):
    for project, port in zip(machines, (7200, 7300), strict=True):
        project.memory.add(f"Quay now runs on port {port}.")
    settle(*machines)
    laptop, desktop = (project.memory for project in machines)
    assert texts(laptop) == [] and len(desktop.facts(status="pending")) == 2
    desktop.approve([fact for fact in desktop.facts(status="pending") if "7300" in fact.text])
    settle(*machines)
    assert texts(laptop) == ["Quay now runs on port 7300."] and laptop.facts(status="pending") == []


def test_a_purged_fact_does_not_come_back_and_is_forgotten_elsewhere(machines):
    laptop, desktop = machines
    assert "remote.git" in laptop.run("forget", laptop.memory.facts()[0].id, "--purge").stdout
    settle(laptop, desktop)
    assert texts(laptop.memory) == texts(desktop.memory) == []


def test_offline_or_rejected_it_says_so_and_loses_nothing(machines, remote, tmp_path):
    laptop, desktop = machines
    laptop.memory.add("Invoices are sent on Mondays.")
    hook = tmp_path / "remote.git/hooks/pre-receive"
    hook.write_text("#!/bin/sh\necho closed for the night; exit 1\n")
    hook.chmod(0o755)
    assert "closed for the night" in laptop.run("sync", exits=1).stderr
    hook.unlink()
    assert "Cannot reach" in laptop.run("sync", tmp_path / "nowhere.git", exits=1).stderr
    settle(laptop, desktop)
    assert len(texts(desktop.memory)) == 2


def test_the_user_store_goes_to_the_remote_named_for_it(tmp_path, remote, monkeypatch):
    for name in ("laptop", "desktop"):
        monkeypatch.setenv("MEMSKILLS_HOME", str(tmp_path / f"{name}-home"))
        project = Project.create(tmp_path / name)
        project.run("init", "--user", "--host", "claude")
        project.run("add", f"I speak {len(name)} languages.", "--category", "identity")
        project.run("sync", "--user", remote)
    assert [fact.scope for fact in project.memory.facts()] == ["user", "user"]


def test_three_machines_making_random_changes_end_alike(tmp_path, remote):
    chance = random.Random(5)
    memories = [Project.create(tmp_path / name).init() for name in "abc"]
    alive = set()
    for step in range(36):
        memory = chance.choice(memories)
        if chance.random() < 0.4:
            memory.sync(remote)
        elif chance.random() < 0.3 and memory.facts():
            alive.discard(memory.forget(chance.choice(memory.facts()).id).text)
        else:
            alive.add(memory.add(f"Host node{step}x sits in rack {step}.", "knowledge").text)
    for memory in memories * 2:
        memory.sync(remote)
    assert [sorted(texts(memory)) for memory in memories] == [sorted(alive)] * 3


def test_undo_does_not_take_away_what_sync_brought(machines):
    assert "sync" in machines[1].run("undo", exits=1).stderr
    settle(*machines)
    machines[0].memory.add("Invoices are sent on Mondays.")
    machines[0].memory.undo()
    assert texts(machines[0].memory) == [QUAY]


def test_a_sync_that_is_killed_at_any_moment_loses_nothing(machines):
    laptop, desktop = machines
    for number in range(6):
        for project in machines:
            project.memory.add(f"Host {project.path.name}{number}x sits in rack {number}.", "knowledge")
        desktop.memory.sync()
        with subprocess.Popen([*MEMSKILLS, "sync"], cwd=laptop.path) as process:
            # The fetch is where its work on the store begins.
            before = signature(fetched := laptop.state / "history/.git/refs/sync/fetched")
            wait_until(lambda: signature(fetched) != before or process.poll() is not None)  # noqa: B023
            time.sleep(0.02 * number)
            process.kill()
    settle(laptop, desktop)
    assert sorted(texts(laptop.memory)) == sorted(texts(desktop.memory)) and len(texts(laptop.memory)) == 13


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
