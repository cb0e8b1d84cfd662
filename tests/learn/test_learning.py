import pytest

from memory_skills.capture.commands import CommandWatch
from tests.driver import ARKA, message, tell, texts

PORTS = [
    f"The billing service {verb} port {port}."
    for verb, port in (("listens on", 8001), ("moved to", 8002), ("now listens on", 8003))
]


def test_facts_are_sorted_into_the_four_categories(memory):
    tell(
        memory,
        "I'm Ines, the data platform lead at Corvid Labs.",
        "The billing service listens on port 8443.",
        "Last month a cache stampede took the site down because every key expired at once.",
        "Always ask me before you add a dependency.",
    )
    assert [fact.category for fact in reversed(memory.facts())] == ["identity", "knowledge", "lessons", "preferences"]


def test_questions_requests_and_passing_talk_are_not_facts(memory):
    tell(
        memory,
        "Why is the build red?",
        "Rename this variable to total.",
        "what if we rewrote it all in Zig",
        "brb, getting coffee",
    )
    assert memory.facts() == []


def test_a_pronoun_is_replaced_by_its_name(memory):
    tell(memory, ARKA)
    assert all("Arka" in text for text in texts(memory))


def test_correcting_one_part_of_a_message_leaves_the_rest(memory):
    tell(memory, ARKA)
    tell(memory, "The Arka release slipped to 2 December.", day=2)
    tell(memory, "Priya now owns the Arka release.", day=3)
    current = " ".join(texts(memory))
    assert "Falcon" in current and "2 December" in current and "Priya" in current
    assert "14 November" not in current and "Timur" not in current


@pytest.mark.parametrize("order", [(0, 1, 2), (2, 0, 1), (1, 2, 0), (2, 1, 0)])
@pytest.mark.parametrize("at_once", [True, False])
def test_only_the_last_of_three_values_is_current_in_whatever_order_they_arrive(memory, order, at_once):
    for place in order:
        memory.record([message(PORTS[place], day=place + 1)])
        if not at_once:
            memory.consolidate()
    memory.consolidate()
    assert texts(memory) == [PORTS[2]]
    assert texts(memory, status="superseded") == [PORTS[1], PORTS[0]]


def test_going_back_to_an_old_value_makes_it_current_again(memory):
    tell(memory, PORTS[0], PORTS[1], PORTS[0])
    assert texts(memory) == [PORTS[0]]


def test_switching_from_tabs_to_spaces_leaves_one_fact_and_keeps_the_old_in_history(memory):
    memory.record([message("I prefer tabs.")])
    memory.consolidate()
    tell(memory, "I have switched to spaces.", day=2)
    assert texts(memory) == ["I have switched to spaces."]
    assert any("I prefer tabs." in commit.patch for commit in memory.log(patch=True))


@pytest.mark.parametrize(
    "both",
    [
        ("Service A uses Postgres.", "Service A also uses Redis for queues."),
        ("Nadia owns the billing service.", "Nadir owns the search service."),
        ("The staging database runs on port 5433.", "The production database runs on port 5432."),
        ("Cluster east-1 has 12 nodes.", "Cluster east-2 has 20 nodes."),
    ],
)
def test_sharing_a_subject_is_no_contradiction(memory, both):
    tell(memory, both[0])
    tell(memory, both[1], day=2)
    assert sorted(texts(memory)) == sorted(both)


def test_a_repeated_fact_is_merged_and_consolidating_twice_changes_nothing(memory):
    tell(memory, PORTS[0])
    tell(memory, PORTS[0].lower(), day=2)
    commits = memory.log()
    assert memory.consolidate().summary == "nothing new"
    assert (texts(memory), memory.log()) == ([PORTS[0]], commits)
    assert len(memory.why(memory.facts()[0].id).sources) == 2


def test_an_explicit_request_to_remember_is_always_kept(memory):
    tell(memory, "Remember that purple elephants dance at dawn", "lol the kettle is singing. Remember this.")
    assert sorted(texts(memory)) == ["The kettle is singing.", "purple elephants dance at dawn."]


def test_a_relative_date_is_pinned_to_the_day_it_was_said(memory):
    tell(memory, "Remember that the audit starts next Friday.")
    assert texts(memory) == ["The audit starts next Friday (2026-03-06)."]


def test_a_short_answer_is_kept_with_its_question(memory):
    memory.record([message("Who approves changes to the payments schema?", role="assistant")])
    memory.consolidate()
    tell(memory, "Ruxandra does")
    assert texts(memory) == ["Who approves changes to the payments schema? Ruxandra does."]


def test_the_agents_guess_about_the_user_is_no_fact(memory):
    memory.record([message("Fix the test."), message("You are a senior Rust engineer at Acme.", role="assistant")])
    memory.consolidate()
    assert memory.facts() == []


def test_asking_to_forget_one_fact_of_ten_leaves_the_other_nine(memory):
    kept = [
        memory.add(f"The {name} service is written in Go.")
        for name in "auth mail cart feed maps chat ads docs jobs".split()
    ]
    memory.add("The session cache is Redis.")
    memory.record([{"role": "user", "content": "Please forget what I said about Redis."}])
    memory.consolidate()
    assert set(memory.facts()) == set(kept)
    assert "cache is Redis" not in memory.load("Is the session cache Redis?").text


def test_a_dry_run_shows_the_change_and_stores_nothing(memory):
    memory.record([message(PORTS[0])])
    assert memory.consolidate(dry_run=True).changes == [f"Learn: {PORTS[0]}"]
    assert (memory.facts(), memory.status().queued_turns) == ([], 1)


@pytest.mark.parametrize(
    ("failed", "worked", "is_lesson"),
    [
        ("pytest", "TZ=UTC pytest", True),
        ("pytest", "uv run pytest", True),
        ("python manage.py migrate", "python3 manage.py migrate", True),
        ("npm install", "npm install --legacy-peer-deps", True),
        ("npm test", "pnpm test", True),
        ("make build", "cd backend && make build", True),
        ("pytest", "pytest", False),
        ("pytest", "pytest -q 2>&1 | tail -5", False),
        ("pytest", "pytest tests/test_one.py", False),
        ("pytest", "ls", False),
        ("git push", "git status", False),
        ("grep foo a.py", "grep -i foo a.py", False),
    ],
)
def test_a_lesson_needs_a_command_that_worked_in_another_form(failed, worked, is_lesson):
    watch = CommandWatch("s", [])
    watch.failed(failed, "Exit code 1\nboom")
    assert (watch.worked(worked) is not None) == is_lesson
