"""What the hooks know about one running session, between their calls."""

from memory_skills.recall.loader import Session
from memory_skills.recall.page import Context
from memory_skills.store.facts import moment_of
from memory_skills.store.files import read_json, write_json
from memory_skills.store.layout import Layout
from memory_skills.store.status import now
from memory_skills.text.plain import digest

_MAX_SENT = 3000


class SessionState:
    def __init__(self, layout: Layout, name: str) -> None:
        self._name = name
        # The host chooses the name, so it is not used as a path.
        self._path = layout.state / "sessions" / f"{digest(name)}.json"
        saved = read_json(self._path)
        self.sent: list[str] = saved.get("sent", [])
        self.failures: list[list[str]] = saved.get("failures", [])
        self._cleared: float = saved.get("cleared", 0)

    @property
    def view(self) -> Session:
        return Session(self._name, set(self.sent), self._cleared)

    def clear_context(self) -> None:
        self.sent, self._cleared = [], moment_of(now())

    def send(self, context: Context) -> str:
        self.sent = [*self.sent, *context.ids][-_MAX_SENT:]
        return context.text

    def save(self) -> None:
        write_json(self._path, {"sent": self.sent, "failures": self.failures, "cleared": self._cleared}, durable=False)
