"""Which facts a session starts with, and in what order."""

from datetime import UTC, date, datetime

from tests.driver import lines_of, tell, type_bullets

BILLING = "The billing service listens on port 8443."
QUAY = "Quay runs on port 7100."


def on(day):
    return datetime.fromisoformat(day).replace(tzinfo=UTC)


def test_restated_and_pinned_facts_rise_into_the_brief_without_a_count_in_the_files(project, memory):
    tell(memory, BILLING, QUAY)
    type_bullets(project, "knowledge", [f"Host node{n}x sits in rack {n}. (2026-03-05)" for n in range(100)])
    memory.consolidate()
    assert not any(port in memory.brief(now=on("2026-03-12")).text for port in ("8443", "7100"))
    before = project.skill("knowledge").read_bytes()
    tell(memory, BILLING, day=9)
    assert project.skill("knowledge").read_bytes() == before
    project.run("pin", memory.search("Quay")[0].id)
    assert all(port in memory.brief(now=on("2026-03-12")).text for port in ("8443", "7100"))
    later = memory.brief(now=on("2027-09-01")).text
    assert "7100" in later and "8443" not in later and "8443" in memory.load("Which port does billing use?").text


def test_a_fact_leaves_the_brief_after_its_end_date_and_stays_findable(memory):
    tell(memory, "I'm on leave until 13 March.")
    assert "leave" in memory.brief(now=on("2026-03-13")).text and memory.brief(now=on("2026-03-14")).text == ""
    assert "13 March" in memory.load("When was I on leave?", now=on("2026-06-01")).text and memory.facts()


def test_the_brief_puts_identity_and_rules_first_and_counts_what_did_not_fit(project):
    type_bullets(project, "knowledge", [f"The zone{n} gateway is in rack {n} of the Oslo hall." for n in range(100)])
    project.memory.add("I'm Ines, a data engineer.", "identity")
    project.memory.add("Never push to main.", "preferences")
    project.memory.consolidate()
    lines = lines_of(project.memory.brief(max_chars=1200))
    assert "Ines" in lines[0] and "Never push" in lines[1] and "gateway" in lines[2]
    assert f"{102 - len(lines)} more did not fit" in project.memory.brief(max_chars=1200).text


def test_an_old_fact_sinks_in_the_brief_unless_prompts_still_need_it(project, memory):
    type_bullets(project, "knowledge", ["Quay runs on port 7100. (2024-01-02)", "Oona owns the ledger. (2024-01-01)"])
    type_bullets(project, "knowledge", [f"Host node{n}x sits in rack {n}. (2025-01-01)" for n in range(100)])
    project.prompt("Who owns the ledger?")
    brief = memory.brief(1000, date.today()).text
    assert "Oona" in brief and "Quay" not in brief and "more did not fit" in brief
