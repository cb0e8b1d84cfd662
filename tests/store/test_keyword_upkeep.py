"""Keywords catch up with the facts, in older files and in shared ones."""

from memory_skills.store.description import listed_keywords


def test_a_deep_consolidation_takes_out_guessed_tags_and_keeps_typed_ones(project):
    project.type("- We test on heron-stg. <!-- abc123 bird -->\n- Quay is ours. <!-- abc124 harbour -->\n")
    project.memory.consolidate(deep=True)
    assert {fact.id: fact.tags for fact in project.memory.facts()} == {"abc123": (), "abc124": ("harbour",)}
    assert project.memory.search("bird")[0].id == "abc123"


def test_a_shared_file_that_gained_three_facts_one_by_one_has_their_keywords(project):
    project.run("init", "--share", "--host", "claude")
    for text in ("Quay listens on port 8443.", "Priya owns the invoice exporter.", "Staging runs on Kubernetes."):
        project.memory.add(text, "knowledge")
        project.run("consolidate")
    assert {"quay", "priya", "kubernetes"} <= set(listed_keywords(project.skill("knowledge")))
