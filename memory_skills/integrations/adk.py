"""A memory service for Google's Agent Development Kit, with a memory for each user of each app."""

import asyncio
from collections.abc import Iterator, Mapping, Sequence
from os import PathLike
from typing import Unpack
from urllib.parse import quote

from memory_skills import Context, Fact, Memory, MemskillsError
from memory_skills.integrations.common import Options, Said, as_messages, needs_extra

with needs_extra("adk"):
    from google.adk.events import Event, get_active_events
    from google.adk.memory.base_memory_service import BaseMemoryService, SearchMemoryResponse
    from google.adk.memory.memory_entry import MemoryEntry
    from google.adk.sessions import Session
    from google.genai.types import Content, Part


class MemskillsMemoryService(BaseMemoryService):
    def __init__(self, root: str | PathLike[str], **options: Unpack[Options]) -> None:
        self._root, self._options = root, options

    def memory_of(self, app_name: str, user_id: str) -> Memory:
        """Under the root, the user's id is `APP/USER`."""
        if not isinstance(user_id, str) or not user_id.strip():
            raise MemskillsError(f"The user id is {user_id!r}. Give the runner and the session the user's own id.")
        return Memory.for_user(self._root, f"{quote(app_name, safe='')}/{user_id}", **self._options)

    async def add_session_to_memory(self, session: Session) -> None:
        await self.add_events_to_memory(
            app_name=session.app_name, user_id=session.user_id, events=session.events, session_id=session.id
        )

    async def add_events_to_memory(
        self,
        *,
        app_name: str,
        user_id: str,
        events: Sequence[Event],
        session_id: str | None = None,
        custom_metadata: Mapping[str, object] | None = None,
    ) -> None:
        """An event that is given again is known by its time."""
        messages = as_messages(_spoken(get_active_events(list(events))))
        await asyncio.to_thread(
            lambda: self.memory_of(app_name, user_id).conversation(session_id or "default").record(messages)
        )

    async def add_memory(
        self,
        *,
        app_name: str,
        user_id: str,
        memories: Sequence[MemoryEntry],
        custom_metadata: Mapping[str, object] | None = None,
    ) -> None:
        """An entry that names an author other than `user` is the agent's word."""
        memory = await asyncio.to_thread(self.memory_of, app_name, user_id)
        for entry in memories:
            await asyncio.to_thread(memory.add, _text_of(entry.content), agent=entry.author not in (None, "user"))

    async def search_memory(self, *, app_name: str, user_id: str, query: str) -> SearchMemoryResponse:
        memories = await asyncio.to_thread(lambda: _recall(self.memory_of(app_name, user_id), query))
        return SearchMemoryResponse(memories=memories)

    async def delete_memory(self, *, app_name: str, user_id: str, memory_id: str | None = None) -> None:
        if memory_id:
            await asyncio.to_thread(lambda: self.memory_of(app_name, user_id).forget(memory_id))


def _spoken(events: Sequence[Event]) -> Iterator[Said]:
    """A tool's result has the role `user` too, but not that author."""
    for event in events:
        if event.content and event.author == "user":
            yield Said("user", _text_of(event.content), event.timestamp)
        elif event.content and event.content.role != "user" and event.is_final_response():
            yield Said("assistant", _text_of(event.content), event.timestamp)


def _text_of(content: Content) -> str:
    return "\n".join(part.text for part in content.parts or () if part.text and not part.thought)


def _recall(memory: Memory, query: str) -> list[MemoryEntry]:
    """What bears on the query, then the brief. ADK keeps neither in the session, so each search has both."""
    contexts = memory.load(query), memory.brief()
    texts = {reason.text for context in contexts for reason in context.reasons}
    facts = [fact for fact in memory.facts() if fact.text in texts]
    lines = dict.fromkeys(line for context in contexts for line in _lines(context))
    return [_entry(line, facts) for line in lines]


def _lines(context: Context) -> Iterator[str]:
    """A line needs the heading above it, unless that only names a skill."""
    heading = ""
    for line in context.text.splitlines():
        if line.startswith("- "):
            yield heading + line[2:]
        else:
            heading = "" if line.startswith("memory-") else f"{line} "


def _entry(line: str, facts: list[Fact]) -> MemoryEntry:
    fact = next((fact for fact in facts if line.startswith(f"{fact.text} ({fact.date}")), None)
    content = Content(role="user", parts=[Part(text=line)])
    return MemoryEntry(content=content, id=fact.id, author=fact.origin) if fact else MemoryEntry(content=content)
