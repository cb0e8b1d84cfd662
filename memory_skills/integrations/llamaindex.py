"""A LlamaIndex memory block that holds one user's memory."""

import asyncio
import uuid
from collections.abc import Iterator, Sequence
from os import PathLike
from typing import Any, Unpack

from pydantic import PrivateAttr

from memory_skills import Memory
from memory_skills.integrations.common import Options, Said, as_messages, load_or_log, needs_extra, record_or_log

with needs_extra("llamaindex"):
    from llama_index.core.base.llms.types import ChatMessage, TextBlock, ToolCallBlock
    from llama_index.core.memory import BaseMemoryBlock

# CodeActAgent and ReActAgent keep their tool calls and results in the history as plain messages.
_CODE, _CODE_RESULT = "<execute>", "Result of executing the code given:"
_THOUGHT, _ANSWER = "Thought:", "\nAnswer:"
_INSERTED = ("<memory>", "<memskills>")  # by other blocks, and by this one


class MemskillsBlock(BaseMemoryBlock[list[ChatMessage]]):
    """Learns each time that it is read, since a short chat never overflows into `aput`."""

    _memory: Memory = PrivateAttr()
    _session: str = PrivateAttr(default_factory=lambda: uuid.uuid4().hex)
    _seen: dict[str, set[Said]] = PrivateAttr(default_factory=dict)  # by session, its history at the last read

    def __init__(
        self,
        root: str | PathLike[str],
        user_id: str | int | uuid.UUID,
        *,
        name: str = "memskills",
        priority: int = 0,
        **options: Unpack[Options],
    ) -> None:
        # What overflows has been recorded already, and would come again without the question that it answers.
        super().__init__(name=name, priority=priority, accept_short_term_memory=False)
        self._memory = Memory.for_user(root, user_id, **options)

    @property
    def memory(self) -> Memory:
        return self._memory

    async def _aget(self, messages: list[ChatMessage] | None = None, **block_kwargs: Any) -> list[ChatMessage]:
        session, history = block_kwargs.get("session_id") or self._session, list(_spoken(messages or []))
        seen = self._seen.get(session, set(_before_last_exchange(history)))
        self._seen[session] = set(history)
        # After a tool call, an agent gives the prompt twice.
        new = [said for said in dict.fromkeys(history) if said not in seen]
        prompt = history[-1].text if history and history[-1].role == "user" else ""
        notes = await asyncio.to_thread(load_or_log, self._memory, session, prompt)
        await asyncio.to_thread(record_or_log, self._memory, session, new)
        # As plain text it would go into a system message, which ReActAgent and CodeActAgent throw away.
        return [ChatMessage(notes, role="user")] if notes else []

    async def _aput(self, messages: list[ChatMessage]) -> None:
        session = messages[0].additional_kwargs.get("session_id") if messages else None
        await self._memory.conversation(session or self._session).arecord(as_messages(_spoken(messages)))


def _spoken(messages: Sequence[ChatMessage]) -> Iterator[Said]:
    for message in messages:
        texts = (block.text for block in message.blocks if isinstance(block, TextBlock))
        text = "\n".join(text for text in texts if not text.lstrip().startswith(_INSERTED))
        if message.role == "user" and not text.startswith(_CODE_RESULT):
            yield Said("user", text)
        elif message.role == "assistant" and not _calls_a_tool(message) and _CODE not in text:
            yield Said("assistant", text.rpartition(_ANSWER)[2].strip() if text.startswith(_THOUGHT) else text)


def _calls_a_tool(message: ChatMessage) -> bool:
    has_block = any(isinstance(block, ToolCallBlock) for block in message.blocks)
    return has_block or bool(message.additional_kwargs.get("tool_calls"))


def _before_last_exchange(history: list[Said]) -> list[Said]:
    """The last prompt comes with the reply before it, which a chat engine stores only after its last read."""
    prompt = max((place for place, said in enumerate(history) if said.role == "user"), default=0)
    reply = max((place for place, said in enumerate(history[:prompt]) if said.role == "assistant"), default=0)
    return [said for said in history[:reply] if said not in history[reply:]]
