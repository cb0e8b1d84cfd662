"""One action changes one thing, and all but a purge can be taken back."""

import asyncio
from itertools import count

import pytest
from mcp import Client

from memory_skills import ConflictError, MemskillsError
from memory_skills.apps.mcp_server import build_server
from memory_skills.consolidate import take_notes
from memory_skills.store.store import Store
from tests.driver import Project, context_of, message, pending, tell, texts
from tests.test_properties import crashes, unrelated

QUAY, MOVED, ASK = "Quay runs on port 7100.", "Quay now runs on port 7200.", "Which port does Quay run on?"
ALWAYS, NEVER = "Always deploy on Fridays.", "Never deploy on Fridays."


def note(memory, *contents):
    """Said, and in scratch."""
    memory.record([message(content, 1 + place / 100, session="s") for place, content in enumerate(contents)])
    take_notes(Store(memory._layout))


def test_rejecting_a_rule_leaves_its_opposite_in_scratch_to_be_learned(memory):
    proposal = memory.add(ALWAYS, agent=True)
    note(memory, NEVER)
    memory.reject(proposal)
    memory.consolidate()
    assert texts(memory) == [NEVER] and memory.log()[1].changes == [("Reject", ALWAYS)]


@pytest.mark.parametrize(
    ("gone", "neighbour"),
    [(ALWAYS, NEVER), ("Adult tickets are sold at the door.", "Child tickets are sold at the door."), (QUAY, MOVED)],
)
@pytest.mark.parametrize("is_noted", [False, True])
def test_forgetting_a_fact_spares_what_only_resembles_it(memory, gone, neighbour, is_noted):
    fact = memory.add(gone)
    said = [f"Remember that {neighbour}", f"Remember that {gone}"]
    note(memory, *said) if is_noted else memory.record([message(each) for each in said])
    memory.forget(fact.id)
    memory.consolidate()
    assert texts(memory) == [neighbour]


@pytest.mark.parametrize("is_noted", [False, True])
def test_a_purge_spares_a_waiting_turn_about_the_same_person(project, memory, is_noted):
    fact = memory.add("Timur's phone number is 0171 5550134.")
    said = ["Remember that Timur owns the Arka release.", "Ring 5550134 if the build breaks."]
    note(memory, *said) if is_noted else memory.record([message(each) for each in said])
    memory.purge(fact)
    memory.consolidate()
    assert texts(memory) == ["Timur owns the Arka release."] and project.files_holding("5550134") == []


def test_a_purge_of_an_old_version_or_a_proposal_spares_what_holds(memory):
    old = memory.add(QUAY)
    memory.add(MOVED)
    proposal = memory.add("Quay now runs on port 7300.", agent=True)
    memory.purge(proposal.id)
    assert texts(memory, status="all") == [MOVED, QUAY]
    assert "later version" in memory.purge(old.id).elsewhere[0] and texts(memory, status="all") == [MOVED]


@pytest.mark.parametrize("scope", ["project", "user"])
def test_a_purge_that_is_killed_at_any_step_is_finished_by_the_next_command(project, memory, scope):
    project.run("init", "--user", "--host", "claude")
    memory.add(QUAY)
    for step in count(0, 2):
        first, second = unrelated(step // 2), unrelated(step // 2 + 50)
        tell(memory, f"Remember that {first}")
        fact = memory.update(memory.search(first)[0], second, scope=scope)
        has_crashed = crashes(lambda: memory.purge(fact.id), step)  # noqa: B023
        if second in texts(project.memory):
            assert step == 0
            memory.purge(fact.id)
        assert texts(memory, status="all") == [QUAY] and first not in project.prompt(first.lower(), f"s{step}")
        assert project.files_holding(first) == project.files_holding(second) == []
        if not has_crashed:
            break
    assert step > 10 and memory.status().problems == []


def test_a_purge_from_the_user_store_reaches_the_project_in_which_it_was_said(project, tmp_path):
    project.run("init", "--user", "--host", "claude")
    tell(project.memory, "I have been allergic to marzipan since childhood.")
    other = Project.create(tmp_path / "other").init()
    other.purge(other.facts()[0])
    assert project.files_holding("marzipan") == [] and project.memory.load("Am I allergic to marzipan?").text == ""


@pytest.mark.parametrize("is_last", [True, False])
def test_what_is_undone_is_not_heard_as_an_earlier_remark(memory, is_last):
    tell(memory, QUAY)
    tell(memory, MOVED, day=2)
    commit = memory.log(1)[0]
    is_last or memory.add("Priya owns the indexer.")
    memory.undo(commit.id)
    for prompt in (ASK, "Did Quay move to port 7200 before?"):
        assert "7100" in memory.load(prompt).text and "port 7200" not in memory.load(prompt).text
    assert [each.id for each in memory.log() if each.is_undone] == [commit.id]
    memory.undo()
    assert MOVED in texts(memory) and [each.subject[:4] for each in memory.log() if each.is_undone] == ["Undo"]


def test_a_forgotten_fact_is_restored_as_it_was(project, memory):
    fact = memory.pin(memory.add(QUAY, "lessons", ["network"]))
    memory.forget(fact)
    assert texts(memory, status="forgotten") == [QUAY]
    project.run("restore", fact.id)
    assert memory.facts() == [fact] and memory.facts(status="forgotten") == [] and memory.why(fact).sources
    assert "already" in project.run("restore", fact.id, exits=1).stderr


def test_a_superseded_fact_is_restored_beside_its_successor_and_is_its_own_from_then_on(project, memory):
    old, new = memory.add(QUAY), memory.add(MOVED)
    assert f"forget {new.id}" in project.run("restore", old.id).stderr
    assert sorted(texts(memory, status="all")) == [MOVED, QUAY]
    memory.purge(new.id)
    assert texts(memory) == [QUAY]


def test_a_rejected_proposal_is_restored_to_review_and_a_purged_fact_never(memory):
    memory.restore(memory.reject(memory.add(ALWAYS, agent=True)))
    assert pending(memory) == [ALWAYS] and texts(memory) == []
    with pytest.raises(MemskillsError, match="purged"):
        memory.restore(memory.purge(memory.add(QUAY)).fact.id)


def test_an_old_buffer_is_told_and_one_step_mends_it(project, memory):
    memory.add(QUAY)
    doomed, secret = memory.add("Oona owns the ledger.", "knowledge"), memory.add(unrelated(1), "knowledge")
    buffer = project.skill("knowledge").read_text()
    memory.add(MOVED), memory.add("Billing is written in Kotlin."), memory.forget(doomed), memory.purge(secret)
    project.skill("knowledge").write_text(buffer + "- The kiln is called Smaug.\n")
    notice = project.hook("UserPromptSubmit", prompt=ASK)["systemMessage"]
    assert MOVED in notice and "Kotlin" in notice and project.files_holding(secret.text) == []
    project.run("restore", *notice.partition("memskills restore ")[2].split()[:2])
    assert sorted(texts(memory)) == ["Billing is written in Kotlin.", MOVED, "The kiln is called Smaug."]
    assert texts(memory, status="superseded") == [QUAY]


def test_an_agent_forgets_its_own_fact_but_only_asks_to_forget_the_users(project, memory):
    rule, own = memory.add(NEVER), memory.add(QUAY, agent=True)

    async def forget(fact):
        async with Client(build_server(project.path)) as client:
            return (await client.call_tool("forget_memory", {"memory_id": fact.id})).structured_content["deleted"]

    assert [asyncio.run(forget(fact)) for fact in (rule, rule, own)] == [False, False, True]
    assert texts(memory) == [NEVER] and pending(memory) == [f"Forget: {NEVER}"]
    memory.approve(memory.facts(status="pending"))
    assert texts(memory) == []


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("The museum's adult admission price is £14.", "Child admission is now £7."),
        ("The rate limit is 100 requests a minute for the API.", "The rate limit for webhooks is now 20 requests."),
        ("Migrations must be reversible.", "People rush and forget that migrations must be reversible."),
        ("The VPN is needed for staging.", "New hires just forget that the VPN is needed for staging."),
        ("The build needs Node 20.", "The build needs Node >= 20."),
        ("The offset is 5.", "The offset is -5."),
        ("We deploy to AWS.", "We no longer deploy to Heroku."),
        ("The app supports French.", "The app no longer supports German."),
        ("The API runs on port 8000.", "That's wrong, the docs server is on port 9000."),
    ],
)
def test_adding_a_neighbour_takes_nothing_away(memory, first, second):
    memory.add(first), memory.add(second)
    assert set(texts(memory)) == {first, second}


def test_what_add_leaves_out_is_named(project):
    assert "<private>" in project.run("add", "Wrap secrets in <private> tags before pasting.").stderr


def test_a_fact_dated_in_the_future_can_be_corrected_today(project, memory):
    project.type(f"- {QUAY} (2099-01-01)\n")
    project.turn(MOVED)
    project.end_session()
    assert texts(memory) == [MOVED] and memory.log(1)[0].agents == ("claude",)


@pytest.mark.parametrize("scope", [None, "user"])
def test_an_approved_rule_keeps_its_scope(project, memory, scope):
    project.run("init", "--user", "--host", "claude")
    (fact,) = memory.approve(memory.add("Always keep answers short, as I prefer.", agent=True, scope=scope))
    assert fact.scope == (scope or "project") and memory.facts() == [fact]


def test_of_two_rival_corrections_approved_at_once_one_holds(memory):
    fact = memory.add(QUAY)
    rivals = [memory.update(fact.id, f"Quay runs on port {port}.", agent=True) for port in (7200, 7300)]
    memory.approve(rivals)
    assert texts(memory) == [rivals[0].text] and memory.pending()[0].would_replace == memory.facts()


@pytest.mark.parametrize("users_came_first", [True, False])
def test_a_proposal_that_contradicts_the_user_shows_that_before_it_replaces_anything(memory, users_came_first):
    users_came_first and memory.add(NEVER)
    proposal = memory.add(ALWAYS, agent=True)
    if not users_came_first:
        memory.add(NEVER)
        with pytest.raises(ConflictError, match=NEVER):
            memory.approve(proposal)
    assert [fact.text for fact in memory.pending()[0].would_replace] == texts(memory) == [NEVER]
    memory.approve(proposal.id)
    assert texts(memory) == [ALWAYS]


def test_a_reworded_proposal_is_the_users_own_and_no_duplicate(memory):
    (fact,) = memory.approve(memory.add(ALWAYS, tags=["weekday"], agent=True), "Always tag releases.")
    assert "weekday" not in fact.tags and [each.quote for each in memory.why(fact).sources] == [fact.text]
    memory.approve(memory.add("Always tag things.", agent=True), "Always tag releases.")
    assert texts(memory, status="all") == [fact.text]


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


@pytest.mark.parametrize(
    "line", [f"- {QUAY} <!-- ask Oona -->", f"- {QUAY} (2026-03-02) <!-- k3f9a2x7 --> <!-- ask Oona -->"]
)
def test_a_persons_comment_stays_a_comment(project, memory, line):
    project.type(f"{line}\n")
    memory.update(memory.update(memory.facts()[0], QUAY, tags=["network"]), MOVED)
    assert project.skill("knowledge").read_text().endswith("--> <!-- ask Oona -->\n")
    assert texts(memory) == [MOVED] and "Oona" not in context_of(project.hook("SessionStart"))
