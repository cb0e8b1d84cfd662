"""A LangChain agent with a memory for each user. Each line of input is a message."""

import argparse
import sys
import uuid
from dataclasses import dataclass

from langchain.agents import create_agent
from langchain.messages import HumanMessage
from langgraph.checkpoint.memory import InMemorySaver

from memory_skills.integrations.langchain import MemskillsMiddleware


@dataclass
class Context:
    user_id: str


def talk(model: str, user_id: str) -> None:
    memories = MemskillsMiddleware("memories")
    agent = create_agent(model, middleware=[memories], context_schema=Context, checkpointer=InMemorySaver())
    thread_id = uuid.uuid4().hex
    for prompt in filter(None, map(str.strip, sys.stdin)):
        state = agent.invoke(
            {"messages": [HumanMessage(prompt)]}, {"configurable": {"thread_id": thread_id}}, context=Context(user_id)
        )
        print(state["messages"][-1].text, flush=True)
    # A server need not do this: it consolidates when the user has been idle.
    memories.memory_of(user_id).consolidate()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", help="as create_agent takes it, such as openai:gpt-4o-mini")
    parser.add_argument("user_id")
    talk(**vars(parser.parse_args()))
