"""A program's chat: what it is sent, and how it learns."""

import asyncio
import os
import subprocess
import sys
import threading
import time

import pytest

from memory_skills import Memory
from memory_skills.store.journal import Journal
from memory_skills.store.locating import locate
from memory_skills.store.lock import is_locked, locked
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


def journal_of(project):
    return [entry.message.content for entry in Journal(locate(project.path)).read({}) if entry.message]


def test_going_back_to_earlier_words_is_a_correction(memory):
    with memory.conversation() as chat:
        for city in ("Paris", "Rome", "Paris"):
            chat.record([("user", f"I live in {city} now."), ("ai", "OK.")])
            time.sleep(1.01)  # the order of facts goes by whole seconds
    assert texts(memory) == ["I live in Paris now."]


def test_a_history_that_was_cut_or_edited_adds_only_what_is_new(project, memory):
    chat, history = memory.conversation(), [(role, f"Line {n}") for n, role in enumerate(["user", "ai"] * 3)]
    chat.record(history)
    chat.record([*history[:2], *history[4:5], ("ai", "Another try")])
    assert journal_of(project) == [*(text for _, text in history), "Another try"]


@pytest.mark.parametrize("last", [1, 2, 3, 100])
def test_what_was_paused_purged_or_forbidden_does_not_come_back_with_the_history(tmp_path, last):
    memory = Memory.for_user(tmp_path / "app", "alice", never_record="salary")
    chat, history = memory.conversation(), []

    def say(*messages):
        for each in messages:
            history.append(each)
            for _ in range(2):
                chat.record(history[-last:])

    say(("user", "Hello"), ("ai", "What is your salary?"), ("user", "It is 90000 euros."), ("ai", "Thanks."))
    memory.pause()
    say(("user", "Remember that I have asthma."))
    memory.resume()
    say(("ai", "For asthma, keep an inhaler near."), ("user", "Remember that I take lithium daily."))
    memory.consolidate()
    memory.purge(memory.facts()[0])
    say(("ai", "Noted."), ("user", f"Remember that {QUAY}"))
    chat.close()
    assert texts(memory) == [QUAY]
    assert [word for word in ("90000", "asthma", "lithium", "7100") if memory.search_history(word)] == ["7100"]


def test_a_rule_that_is_corrected_meanwhile_is_sent_whatever_the_prompt(memory):
    rule, chat = memory.add(RULE), memory.conversation()
    chat.load("Hello!")
    memory.update(rule, "Always answer in German.")
    assert "German" in chat.load("Tell me a joke.").text and "German" in chat.loaded and RULE not in chat.loaded


def test_two_long_names_are_two_conversations(memory):
    memory.add(RULE)
    assert [RULE in memory.conversation("x" * 300 + end).load("Hello!").text for end in "12"] == [True, True]


def test_a_program_that_ends_right_after_a_turn_has_taken_its_notes(tmp_path, model):
    model.replies({"notes": []}, sleep=0.5)
    program = "import sys; from memory_skills import Memory\n"
    program += "Memory.for_user(sys.argv[1], 'a').conversation().record(('user', 'I take warfarin.'))"
    assert subprocess.run([sys.executable, "-c", program, tmp_path], capture_output=True, check=True).stderr == b""
    status = Memory.for_user(tmp_path, "a").status()
    assert model.requests and (status.queued_turns, status.problems) == (0, [])


def test_a_child_that_inherits_a_lock_does_not_keep_it(tmp_path):
    with locked(tmp_path / "lock", 0):
        inherited = [number for number in range(3, 256) if os.path.exists(f"/dev/fd/{number}")]
        child = subprocess.Popen(["cat"], stdin=subprocess.PIPE, pass_fds=inherited)
    with child:
        assert not is_locked(tmp_path / "lock")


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
