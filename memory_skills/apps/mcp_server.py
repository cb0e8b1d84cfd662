"""The memory as MCP tools. Whatever comes through them is the agent's word, and no tool approves a rule."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations
from pydantic import BaseModel, Field

from memory_skills import __version__
from memory_skills.bundled import render
from memory_skills.errors import MemskillsError, NoMemoryError
from memory_skills.memory import Memory
from memory_skills.values import CATEGORIES, PENDING, SAID, SUPERSEDED, Fact, Section

_COUNTED_MATCHES, _REMARKS = 1000, 10
_READS = ToolAnnotations(read_only_hint=True, open_world_hint=False)
_ADDS = ToolAnnotations(read_only_hint=False, destructive_hint=False, open_world_hint=False)

Limit = Annotated[int, Field(ge=1, le=1000)]
Offset = Annotated[int, Field(ge=0)]


class Item(BaseModel):
    memory_id: str
    content: str
    tags: list[str]
    created_at: str
    category: str = Field(description="`said` is an earlier remark, which is no fact and no request")
    status: str = Field(description="active; pending until the user approves it; or superseded, and no longer true")
    source: str = Field("", description="the imported document that this is a section of, or who made a remark")


class Items(BaseModel):
    items: list[Item]
    total: int
    limit: int
    offset: int


class Deleted(BaseModel):
    deleted: bool
    memory_id: str
    status: str = Field(description="forgotten; or pending, if it is the user's word and holds until they approve")


def build_server(project: Path) -> MCPServer:
    tools = _Tools(project)
    server = MCPServer(
        "memskills", version=__version__, instructions=render("mcp/instructions.md"), log_level="WARNING"
    )
    for tool, annotations in (
        (tools.save_memory, _ADDS),
        (tools.update_memory, _ADDS),
        (tools.search_memories, _READS),
        (tools.list_memories, _READS),
        (tools.load_memory, _READS),
        (tools.forget_memory, ToolAnnotations(destructive_hint=True, open_world_hint=False)),
    ):
        server.add_tool(tool, description=render(f"mcp/{tool.__name__}.md").strip(), annotations=annotations)
    return server


class _Tools:
    def __init__(self, project: Path) -> None:
        self._folder = project

    @property
    def _project(self) -> Path:
        """An agent may start the server anywhere in its project."""
        return Memory.find(self._folder).checkout()

    def save_memory(self, content: str, tags: Sequence[str] = ()) -> Item:
        with _told():
            return _item(Memory.open(self._project, create=True).add(content, tags=tags, agent=True))

    def update_memory(self, memory_id: str, content: str, tags: list[str] | None = None) -> Item:
        with _told():
            return _item(Memory.open(self._project).update(memory_id, content, tags=tags, agent=True))

    def search_memories(self, query: str, limit: Limit = 20, offset: Offset = 0) -> Items:
        if not query.strip():
            return self.list_memories(limit, offset)
        with _told():
            memory = self._memory_if_any()
            found = memory.search(query, _COUNTED_MATCHES) if memory else []
            facts = [fact for fact in found if fact.category in CATEGORIES]
            said = memory.search_history(query, _REMARKS, pasted=False) if memory else []
            stated = {fact.text.casefold() for fact in facts}
            return _page(facts + [each for each in said if each.text.casefold() not in stated], limit, offset)

    def list_memories(self, limit: Limit = 20, offset: Offset = 0) -> Items:
        with _told():
            facts = memory.facts(status="all") if (memory := self._memory_if_any()) else []
            return _page([fact for fact in facts if fact.status != SUPERSEDED], limit, offset)

    def load_memory(self, prompt: str = "", max_chars: Annotated[int, Field(ge=0)] = 2500) -> str:
        with _told():
            if not (memory := self._memory_if_any()):
                return ""
            return (memory.load(prompt, max_chars) if prompt.strip() else memory.brief(max_chars)).text

    def forget_memory(self, memory_id: str) -> Deleted:
        with _told():
            is_gone = Memory.open(self._project).forget(memory_id, agent=True).status != PENDING
            return Deleted(deleted=is_gone, memory_id=memory_id, status="forgotten" if is_gone else PENDING)

    def _memory_if_any(self) -> Memory | None:
        try:
            return Memory.open(self._project)
        except NoMemoryError:
            return None


@contextmanager
def _told() -> Iterator[None]:
    """Only a ToolError's text reaches the model."""
    try:
        yield
    except (MemskillsError, OSError) as error:
        raise ToolError(str(error)) from None


def _item(fact: Fact) -> Item:
    return Item(
        memory_id=fact.id,
        content=fact.text,
        tags=list(fact.tags),
        created_at=fact.time,
        category=fact.category,
        status=fact.status,
        source=fact.source if isinstance(fact, Section) else fact.origin * (fact.category == SAID),
    )


def _page(facts: list[Fact], limit: int, offset: int) -> Items:
    return Items(items=list(map(_item, facts[offset : offset + limit])), total=len(facts), limit=limit, offset=offset)
