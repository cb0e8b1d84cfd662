"""What keeps an old memory good: the brief's order, tidying, plain corrections, overviews, recaps and guidance."""

from datetime import UTC, date, datetime

import pytest

from memory_skills.text.dates import end_date
from tests.driver import context_of, message, tell, texts

BILLING, QUAY = "The billing service listens on port 8443.", "Quay runs on port 7100."


def type_bullets(project, category, lines):
    with project.skill(category).open("a", encoding="utf-8") as file:
        file.writelines(f"- {line}\n" for line in lines)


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


@pytest.mark.parametrize(
    ("text", "end"),
    [
        ("Code freeze until January 5th.", "2027-01-05"),
        ("I'm off from 20 to 31 December.", "2026-12-31"),
        ("Away until next Friday (2026-12-11).", "2026-12-11"),
        ("Я в отпуске до 3 марта.", "2027-03-03"),
        ("12月18日まで休みです。", "2026-12-18"),
        ("The launch moved to 14 December.", ""),
        ("It does not start until 3 March.", ""),
        ("Retry until 5 attempts have failed.", ""),
    ],
)
def test_end_dates(text, end):
    assert end_date(text, "2026-12-01") == end


def test_deep_merges_corrects_and_unifies_names_and_can_be_previewed_and_undone(project, memory):
    lines = [
        "Deploys go out on Tuesdays. (2026-01-01)",
        "Our deploys always go out on Tuesdays. (2026-01-02)",
        "Quay runs on port 7100. (2026-01-03)",
        "Quay runs on port 7200. (2026-01-04)",
        "Backups of pg run at night. (2026-01-05)",
        "Tollgate, also called paywall2, is written in Rust. (2026-01-06)",
        "Marta owns paywall2. (2026-01-07)",
        "Martin owns the mobile app. (2026-01-08)",
    ]
    type_bullets(project, "knowledge", lines)
    memory.consolidate()
    before = project.skill("knowledge").read_bytes()
    previewed = project.json("consolidate", "--deep", "--dry-run")
    assert project.skill("knowledge").read_bytes() == before
    assert project.json("consolidate", "--deep")["changes"] == previewed["changes"]
    assert (
        sorted(texts(memory, status="superseded")) == ["Deploys go out on Tuesdays.", QUAY] and len(memory.facts()) == 6
    )
    assert "Backups" in memory.search("Postgres")[0].text and "Marta owns paywall2." in [
        f.text for f in memory.search("Tollgate")
    ]
    assert memory.consolidate(deep=True).changes == []
    assert texts(memory, as_of=date(2026, 1, 3))[0] == QUAY
    memory.undo()
    assert project.skill("knowledge").read_bytes() == before


def test_add_corrects_and_forgets_in_plain_words(project, memory):
    tell(memory, BILLING, "We use Redis for the job queue.")
    assert "replaces" in project.run("add", "that's wrong, it's port 9000").stdout
    assert "Forgot" in project.run("add", "forget what I said about Redis").stdout
    assert texts(memory) == ["The billing service listens on port 9000."]
    assert "nothing was forgotten" in project.run("add", "forget what I said about Kafka", exits=1).stderr


def test_in_the_chat_the_turn_before_says_what_is_corrected(project, memory):
    tell(memory, BILLING, QUAY)
    project.turn("Which port does Quay use?", "Quay is on 7100.")
    project.turn("No, that's wrong, it's port 9000.")
    project.end_session()
    assert sorted(texts(memory)) == ["Quay runs on port 9000.", BILLING]


@pytest.mark.parametrize("said", ["That's wrong, it's port 9000.", "Forget what I said about the port."])
def test_an_unclear_target_goes_to_review_and_deletes_nothing(project, memory, said):
    tell(memory, BILLING, QUAY)
    tell(memory, said, day=2)
    assert sorted(texts(memory)) == [QUAY, BILLING]
    pending = project.json("review")
    assert len(pending) == 2
    project.run("review", "--approve", next(row["id"] for row in pending if "Quay" in row["text"]))
    assert sorted(texts(memory)) == ["Quay runs on port 9000."] * ("9000" in said) + [BILLING]
    assert len(project.json("review")) == ("9000" not in said)


def test_overviews_and_two_hops(project, memory):
    billing = [BILLING, "Billing retries three times.", "Refunds in billing need a second pair of eyes."]
    others = [
        f"{name} owns the {thing}."
        for name, thing in (("Ada", "docs site"), ("Bo", "search service"), ("Cy", "mobile app"))
    ]
    type_bullets(
        project, "knowledge", [*billing, *others, "Postbote sends the invoices.", "Postbote is Oyelaran's baby."]
    )
    type_bullets(project, "identity", ["Ines is a data engineer."])
    type_bullets(project, "preferences", ["Keep replies short."])
    loaded = memory.load("What do you know about billing?").text
    assert all(fact in loaded for fact in billing) and "mobile" not in loaded
    loaded = memory.load("what do you know about me?").text
    assert "Ines" in loaded and "short" in loaded and "billing" not in loaded


def test_the_brief_ends_with_where_the_last_session_on_this_branch_left_off(project, memory):
    project.git("commit", "-qm", "Begin", "--allow-empty")
    project.turn(
        "Migrate the exporter to the streaming API.", "The reader is converted. Next I will port the zeppelin writer."
    )
    project.end_session()
    lines = context_of(project.hook("SessionStart", "two")).splitlines()
    assert [line.partition(":")[0] for line in lines[-4:-1]] == ["- goal", "- state", "- next"] and "zeppelin" in lines[
        -2
    ]
    assert memory.facts() == [] and memory.search("zeppelin writer")[0].category == "recap"
    assert "exporter" in memory.load("Where did we leave off?").text
    project.git("switch", "-qc", "other")
    assert "\n- " not in context_of(project.hook("SessionStart", "three"))
    for day in range(400, 407):
        memory.record([message(f"Let's fix the flaky test in module{day}.", day)])
    memory.consolidate()
    assert len(memory.search("recap")) == 5


def test_a_project_says_what_to_remember_and_what_never_to_record(project, memory):
    guidance = "## Remember\n- benchmark results\n\n## Never record\n- salaries, patient names\n"
    (project.path / ".agents" / "memskills.md").write_text(guidance)
    project.turn(f"Timur's salary is 91234 euros. {QUAY}")
    project.turn("Just got the benchmark result, 412 ms.")
    project.end_session()
    assert QUAY in texts(memory) and "412" in " ".join(texts(memory)) and not project.files_holding("91234")
    assert "never to record" in project.run("add", "--agent", "The patient's name is Bo.", exits=1).stderr
