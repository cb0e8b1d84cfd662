"""One call to a model, whichever way it is reached."""

from collections.abc import Callable
from dataclasses import dataclass

from memory_skills.store.files import Json


@dataclass(frozen=True)
class Request:
    instructions: str
    data: str
    schema: Json  # of the reply


@dataclass(frozen=True)
class Reply:
    text: str
    tokens: int  # read and written, as the provider counts them
    dollars: float | None = None  # at list price; None where none is known


Call = Callable[[Request], Reply]
