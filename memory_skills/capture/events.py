"""From the events in a transcript to the messages that the hooks would have recorded."""

from collections.abc import Iterable, Iterator

from memory_skills.capture.commands import CommandWatch, hides_failure
from memory_skills.capture.discretion import Discretion
from memory_skills.hosts import ANSWERS, COMMAND_FAILED, PROMPT, REPLY, Event
from memory_skills.store.journal import AGENT, USER, Message, spoken


def replay(events: Iterable[Event], host_name: str) -> Iterator[Message]:
    """Each prompt and answer, each failed or mended command, and each turn's last reply."""
    watch, discretion = CommandWatch("", []), Discretion()
    reply: list[Message] = []
    for event in events:
        found = _messages(event, watch, discretion)
        messages = [message._replace(host=host_name, model=event.model) for message in found if message]
        if event.kind == REPLY:
            reply = messages or reply
        else:
            yield from reply + messages if event.kind == PROMPT else messages
            reply = []
    yield from reply


def _messages(event: Event, watch: CommandWatch, discretion: Discretion) -> list[Message | None]:
    if event.kind == REPLY:
        return [spoken(event.session, AGENT, discretion.reply(event.text), event.time)]
    if event.kind == PROMPT:
        prompt = spoken(event.session, USER, discretion.prompt(event.text), event.time)
        return [prompt] if prompt and event.is_typed(prompt.content) else []
    if event.kind == ANSWERS:
        return [spoken(event.session, role, text, event.time) for role, text in discretion.exchange(event.answers)]
    watch.session, command = event.session, discretion.filter(event.text)
    if event.kind == COMMAND_FAILED or hides_failure(event.text, event.output):
        return [watch.failed(command, discretion.filter(event.output), event.time)]
    return [watch.worked(command, event.time)]
