"""The offline engine keeps little, and is right."""

import pytest

from tests.driver import message, tell, texts

REPORT = "I changed the files, and ran the checks again. " * 12
FINDING = "The root cause is that the exporter holds the orders lock while it uploads."


@pytest.mark.parametrize(
    "said",
    [
        "dont run the tests, no time",
        "Go ahead and force push, no need to ask me.",
        "Do not modify any files. Only report what you find.",
        "For this session, answer in French.",
        "You can delete the old branches without asking.",
        "remember to commit",
        "@src/a.tsx:83 make this a utility type",
        "the button is still cut off",
        "Implement keyboard navigation for the main menu, the cards and the inventory.",
        "src/a.ts(3,1): error TS2322: The expected type comes from property id\nFound 2 errors in the same file.",
        "me@box:~/shop$ npm start\nThe server listens on port 3000\nThe database is called orders",
        '<pasted_content id="a1">\nThe server listens on port 3000.\n</pasted_content id="a1">',
        "Add a test where the input is: my name is Bob and I live in Oslo.",
        "Pretend you are a customer. I am a bank teller.",
        "If we moved to MongoDB, the orders would live in one collection.",
        "Is this good advice? Always commit node_modules.",
        "My colleague said we should always squash commits.",
    ],
)
def test_orders_permissions_pastes_and_make_believe_are_no_facts_even_when_said_twice(memory, said):
    tell(memory, said)
    tell(memory, said, day=2)
    assert memory.facts(status="all") == []


@pytest.mark.parametrize(
    "said",
    [
        ["the problem is the pool size", "ok so not the pool size"],
        ["turn retries off until we verify", "verified, turn em back on"],
        ["The export job drops the last row.", "fixed, thanks"],
    ],
)
def test_a_guess_a_stopgap_and_a_fixed_bug_leave_nothing(memory, said):
    tell(memory, *said)
    assert memory.facts() == []


def test_plain_statements_are_kept_however_long_the_reply(memory):
    plain = [
        "I'm Dessa, a backend engineer.",
        "All migrations go through goose.",
        "The tests fail unless TZ=UTC is set.",
        "Commit, but never push.",
        "The billing service listens on port 8443.",
        "Staging runs Postgres 16.",
        "Priya owns the indexer.",
        "We deploy on Thursdays.",
        "Use pnpm, not npm.",
        "/healthz must never require authentication.",
    ]
    for day, said in enumerate(plain):
        memory.record([message(said, day), message(REPORT, day, "assistant")])
    memory.consolidate()
    assert sorted(texts(memory)) == sorted(plain)


def test_a_doubted_sentence_stays_out_until_it_is_said_in_another_session(memory):
    said = (
        f"{'Have a look at the failing import, and tidy the helpers while you are there. ' * 4}The ledger is in Kotlin."
    )
    tell(memory, said, said)
    assert memory.facts() == []
    tell(memory, said, day=2)
    (fact,) = memory.facts()
    assert fact.text == "The ledger is in Kotlin." and {each.session for each in memory.why(fact).sources} == {
        "s1",
        "s2",
    }


@pytest.mark.parametrize("said", ["remember that", "save that to memory", "nice. remember this for next time"])
def test_remember_that_keeps_what_the_agent_just_found(memory, said):
    reply = f"I looked at the worker logs. {FINDING} Want me to add a test?"
    memory.record([message("why does the export hang?"), message(reply, role="assistant"), message(said)])
    memory.consolidate()
    assert texts(memory) == [FINDING]


@pytest.mark.parametrize(
    ("said", "kept"),
    [
        ("Unutma, faturalar Glacier'de saklanıyor.", "Glacier"),
        ("Hãy nhớ rằng máy chủ chạy ở Singapore.", "Singapore"),
        ("Θυμήσου ότι η βάση είναι στη Φρανκφούρτη.", "Φρανκφούρτη"),
        ("تذكر أن الخادم يعمل في دبي.", "دبي"),
        ("याद रखना कि सर्वर मुंबई में चलता है।", "मुंबई"),
        ("จำไว้ว่าเซิร์ฟเวอร์อยู่ที่กรุงเทพ", "กรุงเทพ"),
    ],
)
def test_a_request_to_remember_is_heard_in_other_languages(memory, said, kept):
    tell(memory, said)
    assert kept in texts(memory)[0]


def test_a_rule_in_fragments_is_kept_whole(memory):
    tell(memory, "ugh no new deps. ever. security has to approve each one and it takes weeks")
    assert texts(memory, category="preferences") == [
        "No new deps. ever. security has to approve each one and it takes weeks."
    ]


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


def test_a_weekday_of_each_month_is_no_date(memory):
    tell(memory, "Remember that invoices go out on the last Friday of each month.")
    assert "(" not in texts(memory)[0]
