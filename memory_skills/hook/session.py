"""What the hooks know about one running session, between their calls."""

import time

from memory_skills.capture.discretion import Discretion
from memory_skills.capture.pause import is_paused
from memory_skills.hosts import Event
from memory_skills.recall.context import MAX_SENT, Context, Session
from memory_skills.store.facts import moment_of, now
from memory_skills.store.files import Json, read_json, write_json
from memory_skills.store.layout import Layout

_PUBLIC = (
    "sent",
    "scheduled",
    "failures",
    "offered",
    "offer",
    "offer_prompts",
    "is_brief_due",
    "compactions",
    "branch",
    "asked_forbidden",
    "replied",
    "with_files",
)

_CLOSE_SECONDS = 3


class SessionState:
    def __init__(self, layout: Layout, name: str, host: str) -> None:
        self._name, self._host = name, host
        self._path = layout.session_file(name)
        saved = read_json(self._path)
        self.sent: list[str] = saved.get("sent", [])
        self.failures: list[list[str]] = saved.get("failures", [])
        self.scheduled: list[str] = saved.get("scheduled", [])  # hashes of the prompts that a timer will send
        self.discretion = Discretion(saved, is_paused=is_paused(layout))
        self.offered: list[str] = saved.get("offered", [])  # hashes of the pending facts already shown
        self.offer: list[str] = saved.get("offer", [])  # hashes of those that `approve` would accept
        self.offer_prompts: int = saved.get("offer_prompts", 0)
        self.is_brief_due: bool = saved.get("is_brief_due", False)
        self.asked_forbidden: bool = saved.get("asked_forbidden", False)  # by the last reply
        self.branch: str = saved.get("branch", "")
        self.replied: float = saved.get("replied", 0)  # when, by which a fork knows its parent
        self.with_files: list[str] = saved.get("with_files", [])  # what tools' hooks have sent in this turn
        self.compactions: int = saved.get("compactions", 0)
        self._cleared: float = saved.get("cleared", 0)
        self._saved = repr(self._fields())

    @property
    def view(self) -> Session:
        return Session(self._name, set(self.sent), self._cleared, self._host)

    def clear_context(self) -> None:
        self.sent, self._cleared = [], moment_of(now())

    def note_sent(self, context: Context) -> None:
        self.sent = [*self.sent, *context.ids][-MAX_SENT:]

    def take_back(self) -> None:
        """What came with files may have gone to a subagent, and so is news again."""
        self.sent, self.with_files = [key for key in self.sent if key not in self.with_files], []

    def save(self) -> None:
        if repr(self._fields()) != self._saved:
            write_json(self._path, self._fields(), durable=False)

    def _fields(self) -> Json:
        public = {name: getattr(self, name) for name in _PUBLIC}
        return public | self.discretion.state | {"cleared": self._cleared}


def sent_to_parent(layout: Layout, event: Event) -> list[str]:
    """Codex names the parent. Claude Code only says how long ago it last replied."""
    if event.parent:
        return list(read_json(layout.session_file(event.parent)).get("sent", []))
    if event.since_reply is None:
        return []
    moment = time.time() - event.since_reply
    paths = (path for path in layout.cache.glob("sessions/*.json") if path.stat().st_mtime > moment - _CLOSE_SECONDS)
    states = [state for state in map(read_json, paths) if abs(state.get("replied", 0) - moment) < _CLOSE_SECONDS]
    # Where it may be one of several, only what all of them have.
    return sorted(set.intersection(*(set(state["sent"]) for state in states))) if states else []
