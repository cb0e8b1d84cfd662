"""A LlamaIndex agent with a memory for each user. Each line of input is a message."""

import argparse
import asyncio
import sys

from llama_index.core.agent.workflow import FunctionAgent
from llama_index.core.memory import Memory
from llama_index.llms.openai import OpenAI

from memory_skills.integrations.llamaindex import MemskillsBlock


async def talk(model: str, user_id: str) -> None:
    block = MemskillsBlock("memories", user_id)
    memory = Memory.from_defaults(memory_blocks=[block])
    agent = FunctionAgent(llm=OpenAI(model=model))
    for prompt in filter(None, map(str.strip, sys.stdin)):
        print(await agent.run(user_msg=prompt, memory=memory), flush=True)
    # A server need not do this: it consolidates when the user has been idle.
    await asyncio.to_thread(block.memory.consolidate)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", help="one of OpenAI's, such as gpt-4o-mini")
    parser.add_argument("user_id")
    asyncio.run(talk(**vars(parser.parse_args())))
