"""From a host's events to the messages of the journal, the same for a hook and for a transcript."""

from collections.abc import Iterable, Iterator

from memory_skills.capture.discretion import Discretion
from memory_skills.hosts import ANSWERS, COMMAND_FAILED, PROMPT, REPLY, Event
from memory_skills.store.journal import AGENT, USER, Message, spoken


def messages_in(event: Event, discretion: Discretion, failures: list[list[str]]) -> list[Message]:
    """`discretion` and `failures` follow the session from one event to the next."""
    if event.kind == PROMPT:
        said = [(USER, discretion.prompt(event.text))]
    elif event.kind == REPLY:
        said = [(AGENT, discretion.reply(event.text))]
    elif event.kind == ANSWERS:
        said = discretion.exchange(event.answers)
    else:
        return _of_command(event, discretion, failures)
    return [message for role, text in said if (message := spoken(event.session, role, text, event.time))]


def _of_command(event: Event, discretion: Discretion, failures: list[list[str]]) -> list[Message]:
    from memory_skills.capture.commands import CommandWatch, hides_failure, ran  # which a prompt's hook does not need

    watch, command = CommandWatch(event.session, failures), discretion.filter(event.text)
    if event.kind == COMMAND_FAILED or hides_failure(event.text, event.output):
        message = watch.failed(command, discretion.filter(event.output), event.time)
    else:
        message = watch.worked(command, event.time) or ran(event.session, command, event.time)
    return [message] if message else []


def replay(events: Iterable[Event], host_name: str) -> Iterator[Message]:
    """Each typed prompt and answer, each command that did something, and each turn's last reply."""
    discretion, failures = Discretion(), list[list[str]]()
    reply: list[Message] = []
    for event in events:
        found = messages_in(event, discretion, failures)
        found = [message for message in found if event.kind != PROMPT or event.is_typed(message.content)]
        messages = [message._replace(host=host_name, model=event.model) for message in found]
        if event.kind == REPLY:
            reply = messages or reply
        else:
            yield from reply + messages if event.kind == PROMPT else messages
            reply = []
    yield from reply
