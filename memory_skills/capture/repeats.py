"""Leaving out messages that the journal already has."""

from collections.abc import Callable, Iterable

from memory_skills.store.journal import Message

Sighting = tuple[str, bool]  # time, and whether that time came from our own clock


def unseen(messages: Iterable[Message], sightings: Callable[[str], list[Sighting]]) -> list[Message]:
    """A message that a hook saw has another time in the transcript, so there the words alone must match.

    Each sighting accounts for one message: someone who says A, B and A again has said A twice.
    """
    fresh: list[Message] = []
    unmatched: dict[str, list[Sighting]] = {}
    handled: set[str] = set()
    for message in messages:
        key = message.key
        if not message.clocked:
            if message.id in handled:
                continue
            handled.add(message.id)
        if key not in unmatched:
            unmatched[key] = sightings(key)
        earlier = unmatched[key]
        exact = [seen for seen in earlier if seen[0] == message.time]
        if matches := exact or [seen for seen in earlier if seen[1] or message.clocked]:
            earlier.remove(matches[0])
        else:
            fresh.append(message)
    return fresh
