"""An editor saves an old buffer over a shared file."""

from tests.driver import texts
from tests.store.team.clones import MONDAYS, PERSONAL, PRIYA, QUAY, exchange, staged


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
