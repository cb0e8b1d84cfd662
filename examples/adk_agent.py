"""A Google ADK agent with a memory for each user. Each line of input is a message."""

import argparse
import asyncio
import sys

from google.adk.agents import LlmAgent
from google.adk.agents.context import Context
from google.adk.runners import Runner
from google.adk.sessions import InMemorySessionService
from google.adk.tools.preload_memory_tool import PreloadMemoryTool
from google.genai.types import Content, Part

from memory_skills.integrations.adk import MemskillsMemoryService


async def remember(callback_context: Context) -> None:
    await callback_context.add_session_to_memory()


async def talk(model: str, user_id: str) -> None:
    memories, sessions = MemskillsMemoryService("memories"), InMemorySessionService()
    agent = LlmAgent(name="assistant", model=model, tools=[PreloadMemoryTool()], after_agent_callback=remember)
    runner = Runner(app_name="chat", agent=agent, session_service=sessions, memory_service=memories)
    session = await sessions.create_session(app_name="chat", user_id=user_id)
    for prompt in filter(None, map(str.strip, sys.stdin)):
        message = Content(role="user", parts=[Part(text=prompt)])
        async for event in runner.run_async(user_id=user_id, session_id=session.id, new_message=message):
            if event.is_final_response() and event.content and event.content.parts:
                print(event.content.parts[-1].text, flush=True)
    # A server need not do this: it consolidates when the user has been idle.
    await asyncio.to_thread(memories.memory_of("chat", user_id).consolidate)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", help="as LlmAgent takes it, such as gemini-2.5-flash")
    parser.add_argument("user_id")
    asyncio.run(talk(**vars(parser.parse_args())))
