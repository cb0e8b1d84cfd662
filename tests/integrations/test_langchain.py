import asyncio

import pytest
from langchain.agents import create_agent
from langchain.agents.middleware import ModelRetryMiddleware, PIIMiddleware, SummarizationMiddleware
from langchain.messages import SystemMessage
from langchain_openai import ChatOpenAI
from langgraph.checkpoint.memory import InMemorySaver
from openai import APIError

from memory_skills import Memory, MemskillsError
from memory_skills.integrations.langchain import MemskillsMiddleware
from tests.driver import texts
from tests.integrations.chats import ASKED, TOLD, answer_with, forecast, journal_of, last_request, wait_for_notes

pytestmark = pytest.mark.frameworks
each_form = pytest.mark.parametrize("is_async", [False, True], ids=["sync", "async"])
FAILURE = {"status": 500, "text": "down"}


def scripted():
    return ChatOpenAI(model="scripted", streaming=True, max_retries=0)


def agent_with(*middleware, **more):
    options = {"system_prompt": "Be brief.", "checkpointer": InMemorySaver()} | more
    return create_agent(scripted(), [forecast], middleware=middleware, **options)


def say(agent, content, user="alice", thread="one", is_async=False):
    given = {"messages": [{"role": "user", "content": content}]}, {"configurable": {"thread_id": thread}}
    context = {"user_id": user}
    return asyncio.run(agent.ainvoke(*given, context=context)) if is_async else agent.invoke(*given, context=context)


@each_form
def test_told_in_one_thread_known_in_the_next_and_unknown_to_another_user(root, server, is_async):
    agent = agent_with(MemskillsMiddleware(root))
    say(agent, TOLD, is_async=is_async)
    wait_for_notes(Memory.for_user(root, "alice"))
    state = say(agent, ASKED, thread="two", is_async=is_async)
    system = server.requests[-1]["messages"][0]["content"]
    assert system.startswith("Be brief.") and "warfarin" in system and "warfarin" not in str(state)
    say(agent, ASKED, user="bob", thread="three", is_async=is_async)
    assert "warfarin" not in last_request(server)


@each_form
def test_each_turn_is_recorded_once_without_tools_or_notes_and_every_call_has_the_notes(root, server, is_async):
    memory, agent = Memory.for_user(root, "alice"), agent_with(MemskillsMiddleware(root))
    memory.add("I take warfarin.")
    answer_with(server, "Hello.", {"tool": "forecast", "input": {}, "text": "Let me look."}, "Stay in.")
    say(agent, [{"type": "text", "text": "Good morning."}], is_async=is_async)
    say(agent, "How is the weather?", is_async=is_async)
    said = [("user", "Good morning."), ("assistant", "Hello."), ("user", "How is the weather?")]
    assert journal_of(memory) == [*said, ("assistant", "Stay in.")] and "Zanzibar" in last_request(server)
    assert [str(request).count("warfarin") for request in server.requests] == [1, 1, 1]


def test_a_history_that_the_app_keeps_itself_is_recorded_once(root, server):
    agent, history = agent_with(MemskillsMiddleware(root), checkpointer=None), []
    answer_with(server, "First.", "Second.", "Third.")
    for prompt in ("One.", "Two.", "Three."):
        history.append(("user", prompt))
        reply = agent.invoke({"messages": history}, context={"user_id": 7})["messages"][-1]
        history.append(("assistant", reply.text))
    assert journal_of(Memory.for_user(root, 7)) == history


def test_a_summary_and_what_a_guardrail_masks_are_not_recorded(root, server):
    summaries = SummarizationMiddleware(scripted(), trigger=("messages", 3), keep=("messages", 1))
    agent = agent_with(MemskillsMiddleware(root), PIIMiddleware("email"), summaries)
    answer_with(server, "Noted.", "They like Zanzibar.", "Bye.")
    say(agent, "Write to ann@example.com today.")
    say(agent, "Thank you.")
    journal = journal_of(Memory.for_user(root, "alice"))
    assert "Zanzibar" in last_request(server) and len(journal) == 4
    assert "Zanzibar" not in str(journal) and "ann@" not in str(journal)


def test_a_forbidden_answer_stays_out_when_the_model_call_is_tried_again(root, server):
    middleware = MemskillsMiddleware(root, never_record=["salary"])
    agent = agent_with(ModelRetryMiddleware(initial_delay=0), middleware)
    answer_with(server, "What is your salary?", FAILURE, "Thanks.")
    say(agent, "I need a loan.")
    say(agent, "About 91000 a year.")
    assert len(server.requests) == 3 and "91000" not in str(journal_of(middleware.memory_of("alice")))


def test_the_prompt_is_learned_though_the_model_fails(root, server):
    answer_with(server, FAILURE)
    with pytest.raises(APIError):
        say(agent_with(MemskillsMiddleware(root)), TOLD)
    Memory.for_user(root, "alice").consolidate()
    assert "warfarin" in texts(Memory.for_user(root, "alice"))[0]


def test_a_system_prompt_in_blocks_keeps_them_and_the_user_may_come_from_a_function(root, server):
    Memory.for_user(root, "ALICE").add("I take warfarin.")
    middleware = MemskillsMiddleware(root, user_id=lambda runtime: runtime.context["user_id"].upper())
    say(agent_with(middleware, system_prompt=SystemMessage([{"type": "text", "text": "Be brief."}])), ASKED)
    own, notes = server.requests[-1]["messages"][0]["content"]
    assert own["text"] == "Be brief." and "warfarin" in notes["text"]


@pytest.mark.parametrize("context", [None, {}, {"user_id": None}, {"user_id": ""}])
def test_a_run_without_a_user_is_an_error(root, server, context):
    with pytest.raises(MemskillsError, match="user"):
        agent_with(MemskillsMiddleware(root), checkpointer=None).invoke({"messages": [TOLD]}, context=context)
    assert not root.exists() and not server.requests


def test_with_a_broken_memory_the_user_is_answered_and_the_loss_is_logged(root, caplog):
    root.write_text("not a folder")
    assert say(agent_with(MemskillsMiddleware(root)), TOLD)["messages"][-1].text == "OK."
    assert "could not be loaded" in caplog.text and "was not recorded" in caplog.text and str(root) in caplog.text
