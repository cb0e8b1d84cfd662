"""The offline engine keeps little, and is right."""

import pytest

from tests.driver import ARKA, message, tell, texts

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


def test_a_weekday_of_each_month_is_no_date(memory):
    tell(memory, "Remember that invoices go out on the last Friday of each month.")
    assert "(" not in texts(memory)[0]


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
        "The billing service listens on port 8443.",
    )
    assert texts(memory) == ["The billing service listens on port 8443."]


def test_a_pronoun_is_replaced_by_its_name(memory):
    tell(memory, ARKA)
    assert {"The Arka release's codename is Falcon.", "Timur owns the Arka release."} <= set(texts(memory))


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
