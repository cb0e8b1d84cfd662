"""A LangGraph graph that keeps notes on each user in a store. A line that begins with "Remember" is put there."""

import argparse
import sys
import uuid
from dataclasses import dataclass

from langchain.chat_models import init_chat_model
from langchain.messages import HumanMessage, SystemMessage
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.runtime import Runtime

from memory_skills.integrations.langgraph import MemskillsStore


@dataclass
class Context:
    user_id: str


def talk(model: str, user_id: str) -> None:
    llm = init_chat_model(model)

    def respond(state: MessagesState, runtime: Runtime[Context]) -> MessagesState:
        assert runtime.store
        namespace, prompt = ("memories", runtime.context.user_id), state["messages"][-1].text
        notes = "\n".join(item.value["text"] for item in runtime.store.search(namespace, query=prompt, limit=5))
        if prompt.startswith("Remember"):
            runtime.store.put(namespace, uuid.uuid4().hex[:8], {"text": prompt})
        return {"messages": [llm.invoke([SystemMessage(f"The user has said:\n{notes}"), *state["messages"]])]}

    builder = StateGraph(MessagesState, context_schema=Context).add_node(respond).add_edge(START, "respond")
    graph = builder.compile(store=MemskillsStore("memories"))
    for prompt in filter(None, map(str.strip, sys.stdin)):
        state = graph.invoke(MessagesState(messages=[HumanMessage(prompt)]), context=Context(user_id))
        print(state["messages"][-1].text, flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", help="as init_chat_model takes it, such as openai:gpt-4o-mini")
    parser.add_argument("user_id")
    talk(**vars(parser.parse_args()))
