"""What a program can rely on, read from the package as it is."""

import inspect

from memory_skills import Memory
from memory_skills.apps.cli import cli


def calls():
    """Each method's parameters, as they are written in its definition."""
    methods = inspect.getmembers(Memory, inspect.isroutine)
    return {name: _parameters(method) for name, method in methods if not name.startswith("_")}


def _parameters(method):
    parts = []
    for each in inspect.signature(method).parameters.values():
        if each.kind == each.KEYWORD_ONLY and "*" not in parts:
            parts.append("*")
        if each.default is each.empty:
            parts.append(each.name)
        else:
            parts.append(f"{each.name}={'...' if callable(each.default) else repr(each.default)}")
    return [part for part in parts if part != "self"]


def flags():
    return {
        name: [flag for option in command.params for flag in option.opts if flag.startswith("-")]
        for name, command in cli.commands.items()
    }
