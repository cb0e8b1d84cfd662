"""Which engine learns from which session. A model's libraries are imported only if one is chosen."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from functools import partial

from memory_skills.errors import EngineError
from memory_skills.hosts import LOGINS
from memory_skills.learn.engine import Engine
from memory_skills.learn.model.usage import is_capped
from memory_skills.learn.offline.engine import OfflineEngine
from memory_skills.recall.recaps import Sitting
from memory_skills.store.layout import Layout
from memory_skills.store.reports import leave_warnings
from memory_skills.store.settings import AUTO, OFFLINE, Settings


class Engines:
    def __init__(self, layout: Layout, settings: Settings, resting: Collection[str] = ()) -> None:
        """`resting` names the engines that failed lately, and are left alone."""
        self.offline = OfflineEngine()
        self.failures: dict[str, EngineError] = {}
        self.has_passed_over = False
        self._layout, self._settings, self._resting = layout, settings, resting

    def serving(self, sitting: Sitting) -> Engine:
        layout, settings = self._layout, self._settings
        if settings.model == OFFLINE or is_capped(layout, settings):
            return self.offline
        from memory_skills.learn.model.engine import ModelEngine
        from memory_skills.learn.model.litellm_call import ask_litellm
        from memory_skills.learn.model.logins import ask_login, obstacle_to

        if settings.model == AUTO:
            # Only the agent that heard a session may read it again.
            if obstacle := obstacle_to(sitting.host, sitting.model):
                if sitting.session and sitting.host in LOGINS:
                    leave_warnings(layout, [f"A session was learned offline. {obstacle}"])
                return self.offline
            name = f"{sitting.host} {sitting.model.partition('/')[0]}".strip()
            call = partial(ask_login, sitting.host, sitting.model, settings.timeout)
        elif settings.model == "claude-cli":
            name, call = settings.model, partial(ask_login, "claude", "", settings.timeout)
        else:
            name, call = settings.model, partial(ask_litellm, settings)
        return ModelEngine(name, layout, call)

    def is_ready(self, engine: Engine) -> bool:
        self.has_passed_over |= engine.name in self._resting
        return engine.name not in self._resting and engine.name not in self.failures

    @contextmanager
    def trying(self, engine: Engine) -> Iterator[None]:
        """One agent's spent quota must not hold up what was said to another."""
        try:
            yield
        except EngineError as error:
            self.failures[engine.name] = error

    def raise_failure(self) -> None:
        if self.failures:
            raise EngineError(" ".join(map(str, self.failures.values())))
