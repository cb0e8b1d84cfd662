"""Messages that a program gives: in our own shape, or as OpenAI, Anthropic and LangChain have them."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from memory_skills.capture.discretion import Discretion
from memory_skills.errors import MemskillsError
from memory_skills.lean import NamedTuple
from memory_skills.store.files import Json, read_json, write_json
from memory_skills.store.journal import AGENT, USER, Message, parse_time, spoken
from memory_skills.store.layout import Layout
from memory_skills.text.cleaning import MAX_MESSAGE_CHARS, text_of
from memory_skills.text.plain import digest

_ROLES = dict.fromkeys(("user", "human", "humanmessagechunk"), USER)
_ROLES |= dict.fromkeys(("assistant", "agent", "model", "ai", "aimessagechunk"), AGENT)
# With the items of OpenAI's Responses API, which have a type and no role.
_UNSPOKEN = r"(?:system|developer|tool|function)(?:messagechunk)?|remove|reasoning|compaction|item_reference|mcp_\w+"
_UNSPOKEN += r"|\w+_call(?:_output)?"
_SPOKEN_PARTS = ("text", "input_text", "output_text")  # not a tool's result, thinking, or an attached file
_UNNAMED = "default"


class Given(NamedTuple):
    """As it came, secrets and all."""

    session: str
    role: str
    text: str
    time: str
    name: str


def read_messages(messages: object, session: str | None = None) -> list[Given]:
    """One message, or several. A malformed one is an error. `session` stands in for the messages' own."""
    is_one = isinstance(messages, Mapping) or hasattr(messages, "model_dump") or _is_pair(messages)
    rows = [messages] if is_one or isinstance(messages, str) or not isinstance(messages, Iterable) else messages
    given = []
    for number, row in enumerate(rows, 1):
        try:
            message = read_object(row)
        except MemskillsError as error:
            raise MemskillsError(f"Message {number}: {error}. Nothing was recorded.") from None
        if message:
            given.append(message if session is None else message._replace(session=session))
    return given


def read_object(message: object) -> Given | None:
    """None for a message that is not to be recorded."""
    row = _fields_of(message)
    role = str(row.get("role") or row.get("type")).strip().lower()
    is_only_a_call = row.get("content") is None and not row.keys().isdisjoint(
        ("tool_calls", "function_call", "refusal")
    )
    if is_only_a_call or re.fullmatch(_UNSPOKEN, role):
        return None
    if role not in _ROLES:
        raise MemskillsError('"role" must be "user" or "assistant"')
    text, time = _content(row.get("content")), parse_time(row.get("time"))
    session = _UNNAMED if row.get("session") is None else str(row["session"])
    return Given(session, _ROLES[role], text, time, str(row.get("name") or ""))


def _fields_of(message: Any) -> Json:
    """The SDKs' messages are pydantic models. LangChain also has pairs, and wraps a message that it saves."""
    if _is_pair(message):
        return {"role": message[0], "content": message[1]}
    row = message.model_dump() if hasattr(message, "model_dump") else message
    if not isinstance(row, Mapping):
        raise MemskillsError('expected an object such as {"role": "user", "content": "..."}')
    inner = row.get("data") or row.get("kwargs")
    return {**row, **inner} if "role" not in row and isinstance(inner, Mapping) else dict(row)


def _is_pair(value: object) -> bool:
    return isinstance(value, tuple) and len(value) == 2 and isinstance(value[0], str)


def as_messages(layout: Layout, given: Sequence[Message | Given]) -> list[Message]:
    """Messages from a transcript are ready. The others are read session by session, and keep their order."""
    sessions: dict[str, list[Given]] = {}
    for each in given:
        if isinstance(each, Given):
            sessions.setdefault(each.session, []).append(each)
    read = {name: iter(_continued(layout, name, some)) for name, some in sessions.items()}
    return list(filter(None, (next(read[each.session]) if isinstance(each, Given) else each for each in given)))


def _continued(layout: Layout, session: str, given: list[Given]) -> list[Message | None]:
    """It goes on where the last call left it, since a question and its answer may come apart."""
    path, opening = layout.session_file(session), digest(*given[0])[:4]
    saved = read_json(path)
    before = Discretion(saved).state
    # A conversation that is given again from its start has to come out as it did before.
    is_fresh = not before or (saved.get("opening") == opening and len(given) > 1)
    discretion = Discretion({} if is_fresh else saved)
    heed = {USER: discretion.prompt, AGENT: discretion.reply}
    messages = [spoken(session, each.role, heed[each.role](each.text), each.time, each.name) for each in given]
    state = discretion.state
    if session == _UNNAMED:
        state.pop("is_confided", None)  # this session never ends
    if state != before:
        others = {name: value for name, value in saved.items() if name not in before}
        write_json(path, others | state | ({"opening": opening} if is_fresh else {}), durable=False)
    return messages


def _content(value: object) -> str:
    if not isinstance(value, str | list):
        raise MemskillsError('"content" must be text')
    parts = (
        [part.model_dump() if hasattr(part, "model_dump") else part for part in value]
        if isinstance(value, list)
        else [value]
    )
    text = text_of([part for part in parts if not isinstance(part, dict) or part.get("type", "text") in _SPOKEN_PARTS])
    if len(text) > MAX_MESSAGE_CHARS:
        raise MemskillsError(
            f"a message is at most {MAX_MESSAGE_CHARS:,} characters, and this has {len(text):,}; split it"
        )
    return text
