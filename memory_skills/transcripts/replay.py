"""From the events in a transcript to the messages that the hooks would have recorded."""

from collections.abc import Iterable, Iterator

from memory_skills.capture.commands import CommandWatch
from memory_skills.capture.discretion import Discretion
from memory_skills.capture.messages import AGENT, USER, Message, spoken
from memory_skills.hosts import COMMAND_FAILED, PROMPT, REPLY, Event


def replay(events: Iterable[Event]) -> Iterator[Message]:
    """Each prompt, each failed or mended command, and each turn's last reply."""
    watch, discretion = CommandWatch("", []), Discretion()
    reply: Message | None = None
    for event in events:
        if event.kind == REPLY:
            reply = spoken(event.session, AGENT, discretion.filter(event.text), event.time) or reply
            continue
        if event.kind == PROMPT:
            discretion.hear(event.text)
            yield from filter(None, [reply, spoken(event.session, USER, event.text, event.time)])
        else:
            watch.session, command = event.session, discretion.filter(event.text)
            if event.kind == COMMAND_FAILED:
                yield from filter(None, [watch.failed(command, discretion.filter(event.output), event.time)])
            else:
                yield from filter(None, [watch.worked(command, event.time)])
        reply = None
    yield from filter(None, [reply])
