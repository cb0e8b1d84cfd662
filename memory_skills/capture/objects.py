"""Messages given as objects: `{"session", "time", "role", "content", "name"}`."""

from collections import defaultdict
from collections.abc import Mapping

from memory_skills.capture.discretion import Discretion
from memory_skills.capture.messages import AGENT, MAX_MESSAGE_CHARS, USER, Message, parse_time, spoken, text_of
from memory_skills.errors import MemskillsError

_ROLES = {"user": USER, "human": USER, "assistant": AGENT, "agent": AGENT, "model": AGENT, "ai": AGENT}
_UNRECORDED_ROLES = ("system", "developer", "tool", "function")


class ObjectReader:
    def __init__(self) -> None:
        self._sessions: defaultdict[str, Discretion] = defaultdict(Discretion)

    def read(self, row: object) -> Message | None:
        """None for a message that is not to be recorded."""
        if not isinstance(row, Mapping):
            raise MemskillsError('expected an object such as {"role": "user", "content": "..."}')
        given = str(row.get("role", "")).strip().lower()
        if given in _UNRECORDED_ROLES or (row.get("content") is None and "tool_calls" in row):
            return None
        if given not in _ROLES:
            raise MemskillsError('"role" must be "user" or "assistant"')
        role, text, time = _ROLES[given], _content(row.get("content")), parse_time(row.get("time"))
        session = "default" if row.get("session") is None else str(row["session"])
        if role == USER:
            self._sessions[session].hear(text)
        else:
            text = self._sessions[session].filter(text)
        return spoken(session, role, text, time, str(row.get("name") or ""))


def _content(value: object) -> str:
    if not isinstance(value, str | list):
        raise MemskillsError('"content" must be text')
    text = text_of(value)
    if len(text) > MAX_MESSAGE_CHARS:
        raise MemskillsError(
            f"a message is at most {MAX_MESSAGE_CHARS:,} characters, and this has {len(text):,}; split it"
        )
    return text
