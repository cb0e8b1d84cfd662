"""A program's chat: what it is sent, and how it learns."""

import asyncio
import threading

import pytest

from memory_skills import Memory
from memory_skills.store.locating import locate
from memory_skills.store.store import Store
from tests.driver import tell, texts, wait_until

RULE, QUAY, ASK = "Always answer in French.", "Quay runs on port 7100.", "Which port does Quay run on?"


@pytest.fixture
def large(project, memory):
    """With more facts than a brief holds, so that Quay is not in it."""
    tell(memory, f"Remember that {QUAY}")
    memory.add(RULE, "preferences")
    project.type("".join(f"- Shelf {n} in aisle {n * 7} holds crate {n * 13}.\n" for n in range(120)))
    return memory


def test_the_brief_comes_first_and_no_fact_twice(large):
    chat = large.conversation()
    first, second, third = (chat.load(prompt).text for prompt in ("Hello!", ASK, ASK))
    assert RULE in first and QUAY not in first
    assert QUAY in second and RULE not in second and QUAY not in third
    assert (chat.loaded.count(RULE), chat.loaded.count(QUAY)) == (1, 1)


def test_it_goes_on_under_the_same_name_and_another_starts_anew(large, project):
    assert QUAY in large.conversation("monday").load(ASK).text
    again = project.memory.conversation("monday")
    assert QUAY not in again.load(ASK).text and QUAY in again.loaded
    assert QUAY in large.conversation().load(ASK).text


def test_what_was_corrected_or_forgotten_leaves_the_loaded_text(memory):
    quay, rule, chat = memory.add(QUAY), memory.add(RULE), memory.conversation()
    chat.load(ASK)
    assert QUAY in chat.loaded and RULE in chat.loaded
    memory.update(quay, "Quay runs on port 7200.")
    memory.forget(rule)
    assert "7200" in chat.load(ASK).text
    assert "7200" in chat.loaded and "7100" not in chat.loaded and RULE not in chat.loaded


def test_it_learns_in_the_background_and_consolidates_when_it_closes(memory):
    with memory.conversation() as chat:
        chat.record({"role": "user", "content": f"Remember that {QUAY}"})
        wait_until(lambda: memory.queue().scratch_notes)
        assert texts(memory) == [] and QUAY in memory.conversation().load(ASK).text
    assert texts(memory) == [QUAY] and memory.why(memory.facts()[0]).sources[0].session == chat.session


def test_one_that_is_never_closed_is_consolidated_after_an_idle_spell(memory, monkeypatch):
    monkeypatch.setenv("MEMSKILLS_IDLE_SECONDS", "0.2")
    memory.conversation().record(("user", f"Remember that {QUAY}"))
    wait_until(lambda: texts(memory) == [QUAY])


def test_turns_that_an_ended_process_left_are_learned_when_the_next_conversation_begins(memory):
    memory.record({"role": "user", "content": f"Remember that {QUAY}"})
    memory.conversation().load("Hello!")
    wait_until(lambda: memory.queue().scratch_notes)


def test_the_whole_history_can_be_given_each_time_and_loaded_text_is_not_recorded(large):
    chat = large.conversation()
    history = [{"role": "user", "content": f"{chat.load(ASK).text}\n\n{ASK}"}, {"role": "assistant", "content": "7100"}]
    assert chat.record(history).added == 2
    assert chat.record([*history, {"role": "user", "content": "Thanks."}]).added == 1
    assert large.search_history("Which port") and not large.search_history("French")


@pytest.mark.parametrize("last", [1, 2, 100])
def test_a_second_yes_is_recorded_and_a_call_that_is_tried_again_is_not(memory, last):
    chat, history, added = memory.conversation(), [], 0
    for said in [
        ("ai", "Use goose?"),
        ("user", "yes"),
        ("ai", "And squash commits?"),
        ("user", "yes"),
        ("ai", "Done."),
    ]:
        history.append(said)
        added += chat.record(history[-last:]).added
        assert chat.record(history[-last:]).added == 0
    assert added == 5


def test_a_model_that_fails_loses_no_turn_and_does_not_end_the_app(tmp_path, server, caplog):
    server.script = lambda request: {"text": "Overloaded", "status": 500}
    failing = Memory.for_user(tmp_path, "alice", model="openai/scripted", api_base=f"{server.url}/v1")
    with failing.conversation() as chat:
        chat.record(("user", f"Remember that {QUAY}"))
    assert "Learning failed" in caplog.text and failing.queue().queued_turns == 1
    Memory.for_user(tmp_path, "alice").conversation().close()
    assert texts(failing) == [QUAY]


def test_the_async_form_leaves_the_event_loop_free_while_the_store_is_locked(project, memory):
    is_held, may_go = threading.Event(), threading.Event()

    def hold():
        with Store(locate(project.path)).locked():
            is_held.set()
            assert may_go.wait(60)

    async def chat():
        async with memory.conversation() as conversation:
            await conversation.arecord(("user", f"Remember that {QUAY}"))

    async def both():
        holding = asyncio.create_task(asyncio.to_thread(hold))
        await asyncio.to_thread(is_held.wait)
        chatting = asyncio.create_task(chat())
        await asyncio.sleep(0.5)
        assert not chatting.done()  # and only a loop that runs can let the lock go
        may_go.set()
        await asyncio.gather(holding, chatting)
        return await memory.conversation().aload(ASK)

    assert QUAY in asyncio.run(both()).text
