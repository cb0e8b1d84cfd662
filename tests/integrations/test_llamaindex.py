import asyncio

import pytest
from llama_index.core.agent.workflow import CodeActAgent, FunctionAgent, ReActAgent
from llama_index.core.chat_engine import SimpleChatEngine
from llama_index.core.llms import ChatMessage
from llama_index.core.memory import Memory, StaticMemoryBlock
from llama_index.llms.openai import OpenAI

from memory_skills import MemskillsError
from memory_skills.integrations.llamaindex import MemskillsBlock
from tests.integrations.chats import ASKED, TOLD, answer_with, forecast, journal_of, last_request, wait_for_notes

pytestmark = pytest.mark.frameworks


@pytest.fixture
def block(root):
    return MemskillsBlock(root, "alice")


def scripted():
    return OpenAI(model="gpt-4o-mini", max_retries=0)


def run_code(code: str) -> str:
    return forecast()


def chat(block, *prompts, agent=None, **options):
    async def run():
        memory, chosen = Memory.from_defaults(memory_blocks=[block], **options), agent or FunctionAgent(llm=scripted())
        return [str(await chosen.run(user_msg=prompt, memory=memory)) for prompt in prompts]

    return asyncio.run(run())


def test_told_in_one_short_chat_known_in_the_next_and_unknown_to_another_user(block, root, server):
    chat(block, TOLD)
    wait_for_notes(block.memory)
    chat(MemskillsBlock(root, "alice"), ASKED)
    assert "warfarin" in server.requests[-1]["messages"][0]["content"]
    chat(MemskillsBlock(root, "bob"), ASKED)
    assert "warfarin" not in last_request(server)


@pytest.mark.parametrize("kind", ["functions", "react", "code"])
def test_each_turn_is_recorded_once_without_tools_or_notes(block, server, kind):
    block.memory.add("I take warfarin.")
    agent, opening, call = {
        "functions": (FunctionAgent(llm=scripted(), tools=[forecast]), "", {"tool": "forecast", "input": {}}),
        "react": (
            ReActAgent(llm=scripted(), tools=[forecast]),
            "Thought: I know.\nAnswer: ",
            "Thought: I will look.\nAction: forecast\nAction Input: {}",
        ),
        "code": (CodeActAgent(llm=scripted(), code_execute_fn=run_code), "", "<execute>look()</execute>"),
    }[kind]
    answer_with(server, f"{opening}Hello.", call, f"{opening}Stay in.")
    chat(block, "Good morning.", "How is the weather?", agent=agent)
    said = [("user", "Good morning."), ("assistant", "Hello."), ("user", "How is the weather?")]
    assert journal_of(block.memory) == [*said, ("assistant", "Stay in.")] and "Zanzibar" in last_request(server)
    assert [str(request).count("warfarin") for request in server.requests] == [1, 1, 1]


def test_a_chat_that_overflows_is_recorded_once(block, server):
    prompts = [f"This is what I have to say on day {day} of the trip." for day in range(6)]
    answer_with(server, *(f"Reply {day}." for day in range(6)))
    chat(block, *prompts, token_limit=60, token_flush_size=10)
    assert "day 0" not in str(server.requests[-1]["messages"][1:])
    assert [text for _, text in journal_of(block.memory)] == [
        text for day, prompt in enumerate(prompts) for text in (prompt, f"Reply {day}.")
    ]


def test_a_sync_chat_engine_with_a_new_block_for_each_request_records_each_turn_once(block, root, server):
    answer_with(server, "First.", "Second.")
    history = []
    for prompt in ("One.", "Two.", "Three."):
        memory = Memory.from_defaults("trip", history, memory_blocks=[MemskillsBlock(root, "alice")])
        SimpleChatEngine(scripted(), memory, []).chat(prompt)
        history = memory.get_all()
    assert [text for _, text in journal_of(block.memory)] == ["One.", "First.", "Two.", "Second.", "Three."]


def test_messages_can_be_put_directly_and_inserted_notes_are_not_the_users_words(block):
    block.memory.add("I take warfarin.")
    history = [ChatMessage("Good morning.")]
    blocks = [block, StaticMemoryBlock(static_content="It hails in Zanzibar.")]
    sent = Memory.from_defaults("one", history, memory_blocks=blocks, insert_method="user").get()
    asyncio.run(block.aput([*sent, ChatMessage(TOLD)], session_id="one"))
    assert "warfarin" in sent[0].content and "Zanzibar" in sent[1].content
    assert journal_of(block.memory) == [("user", "Good morning."), ("user", TOLD)]


@pytest.mark.parametrize("user_id", [None, ""])
def test_a_block_without_a_user_is_an_error(root, user_id):
    with pytest.raises(MemskillsError, match="user id"):
        MemskillsBlock(root, user_id)


def test_with_a_broken_memory_the_user_is_answered_and_the_loss_is_logged(block, root, caplog):
    root.write_text("not a folder")
    assert chat(block, TOLD) == ["OK."] and "was not recorded" in caplog.text


def test_a_forbidden_answer_stays_out(root, server):
    block = MemskillsBlock(root, "alice", never_record=["salary"])
    answer_with(server, "What is your salary?")
    chat(block, "I need a loan.", "About 91000 a year.", "Thank you.")
    assert "91000" not in str(journal_of(block.memory)) and "Thank you." in str(journal_of(block.memory))
