import asyncio
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from langgraph.store.memory import InMemoryStore

from memory_skills import Memory, MemskillsError
from memory_skills.integrations.langgraph import MemskillsStore
from tests.driver import tell, texts
from tests.integrations.chats import TOLD

pytestmark = pytest.mark.frameworks
ALICE, BOB = ("memories", "alice"), ("memories", "bob")


@pytest.fixture
def store(root):
    return MemskillsStore(root)


def held(items):
    return sorted((item.namespace, item.key, item.value) for item in items)


def test_it_answers_as_the_store_of_langgraph_does(store):
    def use(store):
        store.put((*ALICE, "food"), "diet", {"text": "I am vegan.", "since": 2019})
        store.put((*ALICE, "food", "out"), "a/b: {c}", {"text": "I am vegan.", "since": 2024, "by": {"who": "me"}})
        store.put(ALICE, "Diet", {"since": 1, "text": "Two lines,\n  indented."})
        store.put(ALICE, "diet", {"since": 1, "text": "Two lines,\n  indented."})
        store.put(BOB, "diet", {"text": "I eat fish.", "since": 2020})
        for year in (2021, 2019, 2021):
            store.put((*ALICE, "food"), "diet", {"text": "I am vegan.", "since": year})
            yield store.get((*ALICE, "food"), "diet").value
        for _ in range(2):
            store.put(ALICE, "gone", {"since": 0, "text": "My lease ends on 3 March 2020."})
            yield store.get(ALICE, "gone").value
            store.delete(ALICE, "gone")
            yield store.get(ALICE, "gone")
        store.delete(ALICE, "never there")
        for prefix in (ALICE, BOB, (*ALICE, "food"), (*ALICE, "foo"), ("memories", "carol")):
            for wanted in (None, {"since": {"$gt": 2021}}, {"by": {"who": "me"}}, {"text": "I am vegan."}):
                yield held(store.search(prefix, filter=wanted))
        yield held(store.search(ALICE, limit=3) + store.search(ALICE, offset=3))
        for asked in ({}, {"prefix": ALICE}, {"prefix": ("*", "*", "food")}, {"suffix": ("out",)}, {"max_depth": 2}):
            yield store.list_namespaces(**asked), store.list_namespaces(**asked, offset=1, limit=1)

    assert list(use(store)) == list(use(InMemoryStore()))


@settings(max_examples=40, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    key=st.text(max_size=8),
    value=st.dictionaries(st.text(max_size=4), st.text(max_size=12) | st.integers(-999, 999) | st.none(), max_size=3),
)
def test_get_gives_back_what_put_was_given(store, key, value):
    store.put(ALICE, key, value)
    assert store.get(ALICE, key).value == value


def test_an_item_is_data_whatever_it_says(store):
    said = ["I live in Oslo.", "I now live in Bergen, not in Oslo.", "Forget that I live in Oslo.", "A <!-- b --> ❤️"]
    said.append("葛\U000e0100 is written with a variation selector.")
    for key, text in enumerate(said):
        store.put(ALICE, str(key), {"text": text})
    store.memory_of("alice").consolidate()
    assert [store.get(ALICE, str(key)).value["text"] for key in range(len(said))] == said


def test_items_are_facts_and_facts_are_items_of_that_user_alone(store, root):
    memory = Memory.for_user(root, "alice")
    tell(memory, TOLD)
    store.put((*ALICE, "food"), "diet", {"text": "I am vegan."})
    assert 'food/diet: {"text": "I am vegan."}' in memory.load("Am I vegan?").text
    assert store.search(ALICE, query="vegan", limit=1)[0].key == "diet"
    learned, _ = store.search(ALICE, query="heart")
    assert "warfarin" in learned.value["text"] and store.search(BOB, query="heart") == []
    store.delete(ALICE, learned.key)
    assert "warfarin" not in str(texts(memory))
    Memory.erase_user(root, "alice")
    assert store.search(ALICE) == []


def test_the_async_calls_work_and_the_user_may_stand_anywhere(root):
    async def use(store):
        await store.aput(("alice", "notes"), "diet", {"text": "I am vegan."})
        found = await store.aget(("alice", "notes"), "diet"), await store.alist_namespaces()
        await store.adelete(("alice", "notes"), "diet")
        return *found, await store.asearch(("alice",))

    item, namespaces, left = asyncio.run(use(MemskillsStore(root, namespace=("{user_id}",))))
    assert (item.value, namespaces, left) == ({"text": "I am vegan."}, [("alice", "notes")], [])
    assert Memory.users(root) == ["alice"] and item.updated_at.tzinfo


def test_writers_at_once_leave_one_item_for_a_key(store):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda number: store.put(ALICE, "count", {"n": number}), range(8)))
    assert [item.value for item in store.search(ALICE)] == [store.get(ALICE, "count").value]
    store.delete(ALICE, "count")
    assert texts(store.memory_of("alice")) == []


@pytest.mark.parametrize(
    ("value", "cause"),
    [
        ({"text": "My key is sk-ant-api03-" + "aB3x" * 12}, "holds a secret"),
        ({"keys": ["Mine:  AKIAIOSFODNN7EXAMPLQ"]}, "holds a secret"),
        ({"password": "hunter2x9"}, "word for word"),
        ({"text": "I have <private\n>a rash."}, "<private> passage"),
        ({"text": "word " * 900}, "at most 4,000"),
        ({"when": object()}, "not a JSON object"),
    ],
)
def test_what_cannot_be_kept_whole_is_refused_and_changes_nothing(store, value, cause):
    store.put(ALICE, "old", {"text": "I am vegan."})
    for key in ("old", "new"):
        with pytest.raises(MemskillsError, match=cause):
            store.put(ALICE, key, value)
    assert held(store.search(ALICE)) == [(ALICE, "old", {"text": "I am vegan."})]


@pytest.mark.parametrize("namespace", [("memories",), ("alice", "memories"), ("memories", " ")])
def test_a_namespace_without_a_user_is_an_error(store, root, namespace):
    for call in (lambda: store.put(namespace, "a", {}), lambda: store.search(namespace)):
        with pytest.raises(MemskillsError, match="user"):
            call()
    with pytest.raises(MemskillsError, match="user_id"):
        MemskillsStore(root, namespace=namespace)
    assert not root.exists()
