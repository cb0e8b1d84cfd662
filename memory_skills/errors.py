"""Errors that are shown to the user without a traceback."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memory_skills.store.facts import Fact


class MemskillsError(Exception):
    """Something the user can act on. The message names the cause and the fix."""


class NoMemoryError(MemskillsError):
    """The project has no memory yet."""


class BusyError(MemskillsError):
    """Another process holds a lock."""


class EngineError(MemskillsError):
    """A model call failed, or its reply was unusable."""


class NotFoundError(MemskillsError):
    """No fact or commit has that id."""


class ConflictError(MemskillsError):
    """A fact changed after it was read. `current` is what holds now, or None if it is gone."""

    def __init__(self, message: str, current: "Fact | None" = None) -> None:
        super().__init__(message)
        self.current = current
