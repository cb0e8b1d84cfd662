"""Middleware that gives a LangChain agent a memory for each user."""

import asyncio
import hashlib
from collections.abc import Awaitable, Callable, Mapping, Sequence
from functools import partial
from os import PathLike
from typing import Any, Unpack
from uuid import UUID

from memory_skills import Memory, MemskillsError
from memory_skills.integrations.common import Options, Said, load_or_log, needs_extra, record_or_log

with needs_extra("langchain"):
    from langchain.agents.middleware import AgentMiddleware, AgentState, ModelRequest, ModelResponse
    from langchain.messages import AIMessage, AnyMessage, HumanMessage, SystemMessage
    from langgraph.config import get_config
    from langgraph.runtime import Runtime


def _from_context(runtime: Runtime[Any]) -> Any:
    context = runtime.context
    user_id = context.get("user_id") if isinstance(context, Mapping) else getattr(context, "user_id", None)
    if user_id is None:
        raise MemskillsError(
            'The run names no user. Invoke the agent with context={"user_id": ...}, '
            "or give MemskillsMiddleware a function as user_id."
        )
    return user_id


class MemskillsMiddleware(AgentMiddleware[AgentState[Any], Any]):
    """Adds what is known of the user to the system message of each model call, and learns from each turn."""

    def __init__(
        self,
        root: str | PathLike[str],
        *,
        user_id: Callable[[Runtime[Any]], str | int | UUID] = _from_context,
        **options: Unpack[Options],
    ) -> None:
        if not callable(user_id):
            raise MemskillsError("An agent serves many users, so user_id is a function: lambda runtime: ...")
        self.memory_of = partial(Memory.for_user, root, **options)
        self._user_id = user_id

    def wrap_model_call(
        self, request: ModelRequest[Any], handler: Callable[[ModelRequest[Any]], ModelResponse[Any]]
    ) -> ModelResponse[Any]:
        return handler(self._with_memory(request))

    async def awrap_model_call(
        self, request: ModelRequest[Any], handler: Callable[[ModelRequest[Any]], Awaitable[ModelResponse[Any]]]
    ) -> ModelResponse[Any]:
        return await handler(await asyncio.to_thread(self._with_memory, request))

    def after_agent(self, state: AgentState[Any], runtime: Runtime[Any]) -> None:
        messages = state["messages"]
        if messages and isinstance(reply := messages[-1], AIMessage) and not reply.tool_calls:
            memory = self.memory_of(self._user_id(runtime))
            record_or_log(memory, _thread() or _by_opening(messages), [Said("assistant", reply.text)])

    async def aafter_agent(self, state: AgentState[Any], runtime: Runtime[Any]) -> None:
        await asyncio.to_thread(self.after_agent, state, runtime)

    def _with_memory(self, request: ModelRequest[Any]) -> ModelRequest[Any]:
        """The prompt is recorded here: after guardrails have masked or refused it, and before the model can fail."""
        memory, messages = self.memory_of(self._user_id(request.runtime)), request.state["messages"]
        if not messages:
            return request
        new = _unanswered(messages)
        prompt = "\n".join(said.text for said in new if said.role == "user")
        # Two chats may open with the same words, and each needs a brief of its own.
        notes = load_or_log(memory, _thread() or str(messages[0].id), prompt)
        record_or_log(memory, _thread() or _by_opening(messages), new)
        return request.override(system_message=_followed_by(request.system_message, notes)) if notes else request


def _thread() -> str:
    thread_id = get_config().get("configurable", {}).get("thread_id")
    return "" if thread_id is None else str(thread_id)


def _by_opening(messages: Sequence[AnyMessage]) -> str:
    """Where the app keeps the history itself, only its first words tell that two runs are one chat."""
    opening = next((message.text for message in messages if isinstance(message, HumanMessage)), "")
    return "chat-" + hashlib.sha256(opening.encode(errors="replace")).hexdigest()[:12]


def _unanswered(messages: Sequence[AnyMessage]) -> list[Said]:
    """What the user has said since the model last spoke. `lc_source` marks LangChain's own text, such as a summary."""
    said: list[Said] = []
    for message in reversed(messages):
        if isinstance(message, AIMessage):
            # An answer that must not be kept is known by its question, also when a failed call is tried again.
            return [Said("assistant", message.text), *said] if said and not message.tool_calls else said
        if isinstance(message, HumanMessage) and "lc_source" not in message.additional_kwargs:
            said.insert(0, Said("user", message.text))
    return said


def _followed_by(system: SystemMessage | None, notes: str) -> SystemMessage:
    """The app's own prompt stays first and unchanged, so that a provider's cache of it still holds."""
    if system is None:
        return SystemMessage(notes)
    own = system.content
    content = f"{own}\n\n{notes}" if isinstance(own, str) else [*own, {"type": "text", "text": notes}]
    return system.model_copy(update={"content": content})
