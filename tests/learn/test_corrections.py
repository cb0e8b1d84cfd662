"""Which statements correct, repeat or retract a fact, without a model."""

import pytest

from tests.driver import ARKA, message, tell, texts

BILLING = "The billing service listens on port 8443."
QUAY = "Quay runs on port 7100."
CORRECTED = "Quay now runs on port 7200."
PORTS = [
    f"The billing service {verb} port {port}."
    for verb, port in (("listens on", 8001), ("moved to", 8002), ("now listens on", 8003))
]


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


def test_three_values_make_one_chain(memory):
    said = ["Production runs in eu-west-1.", "Production now runs in eu-north-1.", "Production now runs in us-east-2."]
    for day, text in enumerate(said):
        tell(memory, text, day=day)
    (current,) = memory.facts()
    assert [link.text for link in memory.why(current).chain] == said


@pytest.mark.parametrize("is_typed_whole", [True, False])
def test_a_correction_leaves_the_rest_of_the_sentence(project, memory, is_typed_whole):
    both = "I'm allergic to peanuts and I live in Berlin."
    project.type(f"- {both} (2026-01-01)\n") if is_typed_whole else tell(memory, both)
    tell(memory, "I moved to Lisbon", day=2)
    assert sorted(texts(memory)) == ["I moved to Lisbon.", "I'm allergic to peanuts."]


@pytest.mark.parametrize(
    ("fact", "later"),
    [
        ("keys should expire after 24h.", "gotta run, standup. next up is the cleanup job for expired keys"),
        ("this package uses Python 3.11.", "this package uses Python 3.12"),
        ("The kalomir queue keeps messages for 5 days.", "We raised the shibadru queue to 7 days."),
        ("Timur owns Arka.", "Timur now owns Falcon."),
    ],
)
def test_no_fact_is_retired_on_a_guess(memory, fact, later):
    tell(memory, fact)
    tell(memory, later, day=2)
    assert fact in texts(memory)


@pytest.mark.parametrize(
    "both",
    [
        ("The audit log is enabled in production.", "The audit log is disabled in production."),
        ("Always squash commits before merging.", "Never squash commits before merging."),
        ("Всегда пиши тесты на pytest.", "Никогда не пиши тесты на pytest."),
        ("コメントは必ず日本語で書いてください。", "コメントは日本語で書かないでください。"),
        ("Usa siempre punto y coma.", "Nunca uses punto y coma."),
        ("提交前总是运行测试。", "提交前不要运行测试。"),
    ],
)
def test_of_a_statement_and_its_opposite_the_later_holds(memory, both):
    tell(memory, both[0])
    tell(memory, both[1], day=2)
    assert texts(memory) == [both[1]]


def test_a_fact_dated_in_the_future_can_be_corrected_today(project, memory):
    project.type(f"- {QUAY} (2099-01-01)\n")
    project.turn(CORRECTED)
    project.end_session()
    assert texts(memory) == [CORRECTED] and memory.log(1)[0].agents == ("claude",)
