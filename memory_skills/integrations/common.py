"""What the adapters share: their options, the error for a missing framework, and a turn that outlives a fault."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple, TypedDict

from memory_skills import Memory

_LOG = logging.getLogger("memskills")
_MAX_MESSAGE_CHARS = 100_000


class Options(TypedDict, total=False):
    """Those of `Memory.for_user`."""

    model: str | None
    api_base: str | None
    remember: Sequence[str]
    never_record: Sequence[str]


class Said(NamedTuple):
    role: str
    text: str
    time: float | None = None


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    try:
        yield
    except ImportError as error:
        raise ImportError(
            f'memory_skills.integrations.{extra} needs its framework ({error}). Run: pip install "memskills[{extra}]"'
        ) from error


def as_messages(said: Iterable[Said]) -> list[dict[str, object]]:
    """One long paste must not have the others refused with it, so it is cut, between two words."""
    return [
        {"role": role, "content": _cut(text) if len(text) > _MAX_MESSAGE_CHARS else text, "time": time}
        for role, text, time in said
        if text.strip()
    ]


def _cut(text: str) -> str:
    return text.strip()[:_MAX_MESSAGE_CHARS].rsplit(maxsplit=1)[0]


def load_or_log(memory: Memory, session: str, prompt: str) -> str:
    """All that the session has been sent. Whatever is wrong with the memory, the user still gets an answer."""
    try:
        chat = memory.conversation(session)
        chat.load(prompt)
    except Exception:
        _LOG.exception("The memory could not be loaded, so session %s goes on without it.", session)
        return ""
    return chat.loaded


def record_or_log(memory: Memory, session: str, said: Iterable[Said]) -> None:
    try:
        if messages := as_messages(said):
            memory.conversation(session).record(messages)
    except Exception:
        _LOG.exception("A turn of session %s was not recorded.", session)
