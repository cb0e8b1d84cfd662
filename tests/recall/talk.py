"""A conversation that is recorded, and not yet learned from."""

from tests.driver import message


def talk(memory, *turns):
    """The user and the agent in turn."""
    roles = ("user", "assistant")
    memory.record([message(text, 1 + n / 1000, roles[n % 2], "talk") for n, text in enumerate(turns)])
