"""Messages given as objects: `{"session", "time", "role", "content", "name"}`."""

from collections.abc import Mapping, Sequence

from memory_skills.capture.discretion import Discretion
from memory_skills.errors import MemskillsError
from memory_skills.lean import NamedTuple
from memory_skills.store.files import read_json, write_json
from memory_skills.store.journal import AGENT, USER, Message, parse_time, spoken
from memory_skills.store.layout import Layout
from memory_skills.text.cleaning import MAX_MESSAGE_CHARS, text_of
from memory_skills.text.plain import digest

_ROLES = {"user": USER, "human": USER, "assistant": AGENT, "agent": AGENT, "model": AGENT, "ai": AGENT}
_UNRECORDED_ROLES = ("system", "developer", "tool", "function")
_UNNAMED = "default"


class Given(NamedTuple):
    """As it came, secrets and all."""

    session: str
    role: str
    text: str
    time: str
    name: str


def read_object(row: object) -> Given | None:
    """None for a message that is not to be recorded."""
    if not isinstance(row, Mapping):
        raise MemskillsError('expected an object such as {"role": "user", "content": "..."}')
    role = str(row.get("role", "")).strip().lower()
    if role in _UNRECORDED_ROLES or (row.get("content") is None and "tool_calls" in row):
        return None
    if role not in _ROLES:
        raise MemskillsError('"role" must be "user" or "assistant"')
    text, time = _content(row.get("content")), parse_time(row.get("time"))
    session = _UNNAMED if row.get("session") is None else str(row["session"])
    return Given(session, _ROLES[role], text, time, str(row.get("name") or ""))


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
    text = text_of(value)
    if len(text) > MAX_MESSAGE_CHARS:
        raise MemskillsError(
            f"a message is at most {MAX_MESSAGE_CHARS:,} characters, and this has {len(text):,}; split it"
        )
    return text
